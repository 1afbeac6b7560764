#pragma once
#include "rows/trial.h"

namespace landfall::stages {
// One text for a value, however an engine spells it. Text that is no value of its kind stays as it is.
std::string respell(std::string_view text, rows::Spelling spelling);
}  // namespace landfall::stages

#pragma once
#include "catalog/conversion.h"

namespace landfall::stages {
// A conversion to GoogleSQL, as one script for `bq query`.
std::string googlesql_script(const catalog::Conversion& conversion);
}  // namespace landfall::stages

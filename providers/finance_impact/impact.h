#pragma once
#include "base/json.h"

namespace finance {
// The findings for the arguments of "assess_impact". Throws if those have another shape.
landfall::Json assess_impact(const landfall::Json& arguments);
}  // namespace finance

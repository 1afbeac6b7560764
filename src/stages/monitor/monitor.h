#pragma once
#include "rows/smoke.h"
#include "stages/plan/plan.h"

namespace landfall::stages {
// Tries out a run that is live. A target that cannot do that makes no check, and fails any that was asked for.
[[nodiscard]] Result<rows::SmokeResult> monitor(const Context& context, const Plan& plan, const rows::SmokeTest& test);
}  // namespace landfall::stages

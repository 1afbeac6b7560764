// Changing a run's plan after its load has begun: only code that differs is installed again, and only tables whose
// definitions differ are loaded again.
#pragma once
#include "stages/plan/plan.h"

namespace landfall::stages {
// `fresh`, which is of the same run and source, with all that it can keep of `earlier`.
// Denies if the source's definitions have changed, or an override has done what cannot be taken back.
[[nodiscard]] Result<Plan> revise_plan(const Context& context, const Plan& earlier, Plan fresh);

// Takes out of staging what `revised` no longer has. The stages from `create_schema` on then build what is missing.
// Safe to repeat. Denies, changing nothing, if the target cannot do that.
[[nodiscard]] Result<> apply_revision(const Context& context, const Plan& earlier, const Plan& revised);
}  // namespace landfall::stages

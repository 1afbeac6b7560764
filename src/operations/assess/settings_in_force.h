#pragma once
#include "operations/operation.h"

namespace landfall::operations {
// The call's settings; or, if those name no source, the latest run's.
[[nodiscard]] Result<Arguments> settings_in_force(const Call& call);
}  // namespace landfall::operations

#pragma once
#include "operations/console/stored_json.h"
#include "operations/operation.h"

namespace landfall::operations {
// Of one of the latest assessment's files. Fails if the estate has not been assessed.
[[nodiscard]] Result<std::string> assessment_file(const Call& call, std::string_view name);
}  // namespace landfall::operations

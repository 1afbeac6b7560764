#pragma once
#include "catalog/application.h"
#include "operations/operation.h"

namespace landfall::operations {
// The code in the folder of --app; nothing if there is none.
[[nodiscard]] Result<catalog::Application> read_application(const Call& call, const Arguments& settings);
// The files and folders that are no application, should they lie in that folder.
std::vector<std::string> not_application(const Call& call, const Arguments& settings);
}  // namespace landfall::operations

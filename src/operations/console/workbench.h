// The workbench: every object's source beside its conversion, and the application's patch, in one file for the Review
// page. It is no evidence. Anybody who may read the estate may have it made again, but only once it is out of date.
#pragma once
#include "operations/console/stored_json.h"
#include "operations/operation.h"

namespace landfall::operations {
// Null if there is none for the settings, overrides, assessment and run as they are now.
[[nodiscard]] Result<StoredDocument> current_workbench(const Call& call);
// `own`, and the settings that the workbench depends on.
std::vector<Parameter> with_workbench_settings(std::vector<Parameter> own);
}  // namespace landfall::operations

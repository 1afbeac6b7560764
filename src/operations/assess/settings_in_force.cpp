#include "operations/assess/settings_in_force.h"

#include "operations/migration.h"
#include "operations/settings.h"

namespace landfall::operations {
Result<Arguments> settings_in_force(const Call& call) {
  if (call.arguments.has(kSource) || !LF_TRY(call.workspace->store().latest_run())) return call.arguments;
  return LF_TRY(Migration::open(call)).settings();
}
}  // namespace landfall::operations

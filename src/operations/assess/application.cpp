#include "operations/assess/application.h"

#include "control/workspace.h"
#include "operations/settings.h"
#include "sources/airflow/application_code.h"

namespace landfall::operations {
// The source's own scripts are no application, should they lie in its folder.
Result<catalog::Application> read_application(const Call& call, const Arguments& settings) {
  if (!settings.has(kApp)) return {};
  const Activity activity(call.caller.progress(), "reading the application", 0, Progress::Unit::kSteps);
  std::vector<std::string> excluded = settings.list(kOverrides);
  excluded.push_back(call.workspace->root());
  if (names_a_path(kSource, settings.text(kSource))) excluded.push_back(settings.text(kSource));
  return sources::read_application_code(settings.text(kApp), excluded);
}
}  // namespace landfall::operations

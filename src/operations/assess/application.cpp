#include "operations/assess/application.h"

#include "control/workspace.h"
#include "operations/settings.h"
#include "sources/airflow/application_code.h"

namespace landfall::operations {
std::vector<std::string> not_application(const Call& call, const Arguments& settings) {
  std::vector<std::string> excluded = settings.list(kOverrides);
  excluded.push_back(call.workspace->root());
  if (names_a_path(kSource, settings.text(kSource))) excluded.push_back(settings.text(kSource));
  return excluded;
}

Result<catalog::Application> read_application(const Call& call, const Arguments& settings) {
  if (!settings.has(kApp)) return {};
  const Activity activity(call.caller.progress(), "reading the application", 0, Progress::Unit::kSteps);
  return sources::read_application_code(settings.text(kApp), not_application(call, settings));
}
}  // namespace landfall::operations

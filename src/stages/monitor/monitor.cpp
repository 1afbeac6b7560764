#include "stages/monitor/monitor.h"

#include "stages/retry.h"

namespace landfall::stages {
Result<rows::SmokeResult> monitor(const Context& context, const Plan& plan, const rows::SmokeTest& test) {
  const auto area = LF_TRY(open_area(context, plan, {rows::Placement::kLive}));
  auto* testable = dynamic_cast<rows::SmokeTestable*>(area.get());
  if (testable == nullptr) {
    if (test.role.empty() && test.queries.empty()) return rows::SmokeResult();
    return rows::SmokeResult{.failures = {"this kind of target takes neither app_role nor smoke_queries"}};
  }
  const Activity activity(context.progress, "trying the live estate out", 0, Progress::Unit::kSteps);
  return retrying(context, context.stop, [&] { return testable->smoke_test(test, context.stop); });
}
}  // namespace landfall::stages

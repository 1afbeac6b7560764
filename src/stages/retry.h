// Getting over lost connections and restarts of either end.
#pragma once
#include <chrono>

#include "base/function_ref.h"
#include "base/pause.h"
#include "rows/target.h"
#include "stages/context.h"

namespace landfall::stages {
// Waits before the next attempt. After the third failure it fails instead, with an error that is not passing.
[[nodiscard]] Result<> back_off(const Context& context, const std::stop_token& stop, int failures, Error error);

// Calls `work` again after a passing fault.
template <class Work>
[[nodiscard]] auto retrying(const Context& context, const std::stop_token& stop, const Work& work) -> decltype(work()) {
  auto result = work();
  for (int failures = 1; !result && result.error().passing; ++failures) {
    LF_TRY(back_off(context, stop, failures, result.error()));
    result = context.target.renew_claim().and_then(work);
  }
  return result;
}

// Calls `work` until all that it did is on the target's disk: a crash there takes back commits that had succeeded.
[[nodiscard]] Result<> durably(rows::StagingArea& area, FunctionRef<Result<>()> work);
}  // namespace landfall::stages

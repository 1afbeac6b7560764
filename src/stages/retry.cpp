#include "stages/retry.h"

#include "base/cancellation.h"
#include "base/quantities.h"

namespace landfall::stages {
Result<> back_off(const Context& context, const std::stop_token& stop, int failures, Error error) {
  constexpr int kMostFailures = 3;
  constexpr int kGrowth = 10;
  LF_TRY(check_stop(stop));
  if (failures == kMostFailures) {
    error.message += " (the third failure in a row)";
    error.passing = false;
    return std::unexpected(std::move(error));
  }
  const std::chrono::duration<double> time = context.first_pause * (failures == 1 ? 1 : kGrowth);
  context.progress.note(std::format("{}; trying again in {}", error.message, time_span(time.count())));
  return pause_for(time, stop);
}

Result<> durably(rows::StagingArea& area, FunctionRef<Result<>()> work) {
  for (std::string life = LF_TRY(area.make_durable());;) {
    LF_TRY(work());
    const std::string earlier = std::exchange(life, LF_TRY(area.make_durable()));
    if (life == earlier) return {};
  }
}
}  // namespace landfall::stages

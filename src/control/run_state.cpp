#include "control/run_state.h"

#include <algorithm>
#include <array>
#include <utility>

namespace landfall::control {
namespace {
bool is_among(RunState state, std::initializer_list<RunState> states) { return std::ranges::contains(states, state); }
}  // namespace

std::string_view to_string(RunState state) { return kStateNames.at(std::to_underlying(state)); }

std::optional<RunState> parse_run_state(std::string_view name) {
  const auto* found = std::ranges::find(kStateNames, name);
  if (found == kStateNames.end()) return std::nullopt;
  return static_cast<RunState>(found - kStateNames.begin());
}

bool is_allowed(RunState from, RunState to) {
  using enum RunState;
  switch (to) {
    case kRequested: return false;
    case kValidating:
      return is_among(from, {kMigrating, kPassed, kReadyForApproval, kApproved, kFailed, kInvestigating, kRemediating});
    case kFailed: return from == kValidating;
    case kRolledBack: return is_among(from, {kCutover, kMonitoring, kComplete});
    case kDiscarded: return is_before_cutover(from) || from == kRolledBack;
    default: return std::to_underlying(to) == std::to_underlying(from) + 1;
  }
}

bool is_before_cutover(RunState state) {
  using enum RunState;
  return !is_finished(state) && !is_among(state, {kCutover, kMonitoring});
}

bool is_finished(RunState state) {
  using enum RunState;
  return is_among(state, {kComplete, kRolledBack, kDiscarded});
}
}  // namespace landfall::control

#pragma once
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

namespace landfall::control {
// The first thirteen are the main line, in order.
enum class RunState : std::uint8_t {
  kRequested,
  kDiscovered,
  kAnalyzed,
  kRiskAssessed,
  kPlanned,
  kMigrating,
  kValidating,
  kPassed,
  kReadyForApproval,
  kApproved,
  kCutover,
  kMonitoring,
  kComplete,
  kFailed,  // verification found a blocker
  kInvestigating,
  kRemediating,
  kRolledBack,
  kDiscarded,
};

inline constexpr auto kStateNames =
    std::to_array<std::string_view>({"REQUESTED", "DISCOVERED", "ANALYZED", "RISK_ASSESSED", "PLANNED", "MIGRATING",
                                     "VALIDATING", "PASSED", "READY_FOR_APPROVAL", "APPROVED", "CUTOVER", "MONITORING",
                                     "COMPLETE", "FAILED", "INVESTIGATING", "REMEDIATING", "ROLLED_BACK", "DISCARDED"});
static_assert(kStateNames.size() == std::to_underlying(RunState::kDiscarded) + 1);

// "READY_FOR_APPROVAL", ...
std::string_view to_string(RunState state);
std::optional<RunState> parse_run_state(std::string_view name);

bool is_allowed(RunState from, RunState to);
// Whether the run may hold staging schemas that have not gone live.
bool is_before_cutover(RunState state);
// Whether nothing remains to be done, so that another run may start.
bool is_finished(RunState state);
}  // namespace landfall::control

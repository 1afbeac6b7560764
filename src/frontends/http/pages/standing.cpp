#include "frontends/http/pages/standing.h"

#include "base/quantities.h"
#include "control/run_state.h"

namespace landfall::console {
namespace {
using control::RunState;

constexpr auto kPhaseNames =
    std::to_array<std::string_view>({"Discover", "Plan", "Load", "Verify", "Approve", "Cut over"});
constexpr int kNoPhase = -1;

struct Stand {
  int phase = kNoPhase;
  std::string label;
  std::string_view tone;
  std::string action;
  std::string_view page;
};

Stand stand_of(std::optional<RunState> state) {
  using enum RunState;
  if (!state) return {kNoPhase, "Assessed", "plain", "Start the migration", "run"};
  switch (*state) {
    case kRequested:
    case kDiscovered: return {0, "Stopped before the load", "mind", "Resume the run", "run"};
    case kAnalyzed:
    case kRiskAssessed:
    case kPlanned: return {1, "Stopped before the load", "mind", "Resume the run", "run"};
    case kMigrating: return {2, "Partly loaded", "mind", "Resume the run", "run"};
    case kValidating:
    case kPassed: return {3, "Not verified", "mind", "Verify the run", "run"};
    case kFailed:
    case kInvestigating:
    case kRemediating: return {3, "Verification failed", "bad", "See the blockers", "verification"};
    case kReadyForApproval: return {4, "Awaits approval", "info", "Decide on the cutover", "approvals"};
    case kApproved: return {5, "Approved", "info", "Cut over", "approvals"};
    case kCutover:
    case kMonitoring: return {5, "Live, not yet checked", "mind", "Finish the cutover", "approvals"};
    case kComplete: return {6, "Live", "good", "See the evidence", "approvals"};
    case kRolledBack: return {kNoPhase, "Rolled back", "bad", "Discard the run", "run"};
    case kDiscarded: return {kNoPhase, "Discarded", "plain", "Start a new run", "run"};
  }
  std::unreachable();
}
}  // namespace

Json phases_of(std::string_view state) {
  const Stand stand = stand_of(control::parse_run_state(state));
  Json phases = Json::array();
  for (int phase = 0; const std::string_view name : kPhaseNames) {
    const std::string_view here = stand.tone == "bad" ? "failed" : "current";
    const std::string_view elsewhere = phase < stand.phase ? "done" : "waiting";
    phases.push_back({{"name", name}, {"mark", phase++ == stand.phase ? here : elsewhere}});
  }
  return phases;
}

Json standing_of(const Json& overview) {
  const Json& run = overview.at("run");
  const std::string state = run.is_null() ? "" : run.at("state").get<std::string>();
  Stand stand = stand_of(control::parse_run_state(state));
  if (overview.at("busy") == true) {
    stand = {stand.phase, "Working", "info", "Watch the run", "run"};
  } else if (run.is_null() && overview.at("assessed") == false) {
    stand = {kNoPhase, "New", "plain", "Assess the estate", "assessment"};
  } else if (state == to_string(RunState::kReadyForApproval) && run.at("open_items") != 0) {
    stand = {stand.phase, "Awaits review", "mind", "Review " + counted(run.at("open_items"), "item"), "review"};
  }
  return {{"label", stand.label},
          {"tone", stand.tone},
          {"action", stand.action},
          {"href", std::format("/estates/{}/{}", overview.at("name").get<std::string>(), stand.page)},
          {"phases", phases_of(state)}};
}
}  // namespace landfall::console

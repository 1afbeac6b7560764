// cutover, rollback and discard: what changes the live schemas, or ends a run.
#include "base/quantities.h"
#include "base/strings.h"
#include "operations/agent/drafts/draft.h"
#include "operations/briefing.h"
#include "operations/gate/checks.h"
#include "operations/run/advice.h"
#include "operations/run_settings.h"
#include "operations/settings.h"
#include "operations/table.h"
#include "operations/target_settings.h"
#include "operations/weekend/hooks.h"
#include "stages/monitor/monitor.h"
#include "targets/registry.h"

namespace landfall::operations {
namespace {
using control::RunState;

constexpr Parameter kAcceptLosses{"accept_losses", ValueType::kFlag, "",
                                  "Go on even though writes made since the cutover go out of service"};

// An approval of format 1 has no statement, and holds only while the estate lists no approvers.
Result<> check_stored_approval(const Migration& migration, const GateEvidence& gate,
                               const control::Approval& approval) {
  LF_TRY(check_approval(approval, gate.coverage(), control::now()));
  const control::Governance& governance = *migration.call().governance;
  if (approval.consent.statement.empty() && governance.approvers.empty()) return {};
  LF_TRY(check_consent(governance, approval.consent, approval_subject(migration, gate), migration.run().requesters,
                       control::now()));
  return {};
}

Result<> check_open_approval(Migration& migration, const GateEvidence& gate) {
  LF_TRY(require_provider(migration, control::capability::kCutover));
  LF_TRY(check_no_unreviewed_ddl(migration));
  const auto approval = LF_TRY(migration.workspace().store().open_approval(migration.run()));
  const Result<> checked = approval ? check_stored_approval(migration, gate, *approval)
                                    : fail(Failure::kDenied, "run {} has no approval", migration.run().id);
  if (checked) return {};
  return with_hint(std::unexpected(checked.error()), std::format("Run {} again.", suggest(migration, "approve")));
}

constexpr std::string_view kUnfinishedCutover = "a cutover began and did not finish";

Result<stages::CutoverEvidence> check_and_switch(Migration& migration, const GateEvidence& gate) {
  LF_TRY(take_over_from_follower(migration));
  const bool has_switched = LF_TRY(is_live(migration, gate.plan));
  if (!has_switched) LF_TRY(check_open_approval(migration, gate));
  rows::Source* source = LF_TRY(has_switched ? migration.source() : open_unchanged_source(migration, gate.plan));
  const stages::Context context = LF_TRY(migration.context());
  LF_TRY(arrange_way_back(migration, gate.plan));
  LF_TRY(migration.keep(evidence::kProblem, kUnfinishedCutover));
  Result<stages::CutoverEvidence> switched = stages::cut_over(context, *source, gate.plan, gate.verification);
  if (!switched) LF_TRY(void_if_denied(migration, std::unexpected(switched.error())));
  LF_TRY(migration.keep(evidence::kProblem, ""));
  return switched;
}

// Where the switch is not one transaction, a crashed one has left a part of the tables live.
Result<stages::CutoverEvidence> switch_over(Migration& migration, const GateEvidence& gate) {
  const bool may_be_partly_live = LF_TRY(migration.kept(evidence::kProblem)) == kUnfinishedCutover &&
                                  targets::engine_of(migration.run().target) != catalog::Engine::kPostgres;
  Result<stages::CutoverEvidence> switched = check_and_switch(migration, gate);
  if (!switched && switched.error().failure == Failure::kDenied && may_be_partly_live) {
    std::string& hint = switched.error().hint;
    hint += std::format(
        "{}An earlier cutover did not finish, so some tables may be readable in the live dataset. {} takes them out.",
        hint.empty() ? "" : "\n", suggest(migration, "verify"));
  }
  return switched;
}

// The file's queries always run. Flags add to them, and hold for later attempts too, unless those give their own.
Result<rows::SmokeTest> choose_checks(const Migration& migration, Json& flags) {
  const std::string earlier = LF_TRY(migration.kept(evidence::kMonitoring));
  flags = earlier.empty() ? Json::object() : Json::parse(earlier).at("flags");
  Arguments others = migration.given();
  for (const Parameter& flag : {kAppRole, kSmokeQueries}) {
    if (others.has(flag)) flags[flag.name] = others.list(flag);
    others.values.erase(std::string(flag.name));
  }
  const Arguments file = LF_TRY(recall_settings(LF_TRY(migration.kept(evidence::kSettings)), others));
  rows::SmokeTest test{file.text(kAppRole), file.list(kSmokeQueries)};
  if (flags.contains(kAppRole.name)) test.role = flags[kAppRole.name].at(0);
  if (flags.contains(kSmokeQueries.name))
    test.queries.append_range(flags[kSmokeQueries.name].get<std::vector<std::string>>());
  return test;
}

// The run stays in MONITORING unless every check passes.
Result<> monitor(Migration& migration, const GateEvidence& gate) {
  Json flags;
  const rows::SmokeTest test = LF_TRY(choose_checks(migration, flags));
  const stages::Context context = LF_TRY(migration.context());
  const rows::SmokeResult result = LF_TRY(stages::monitor(context, gate.plan, test));
  Json monitoring = {{"role", test.role.empty() ? Json() : Json(test.role)},
                     {"flags", flags},
                     {"checks", result.checks},
                     {"failures", result.failures}};
  if (!result.failures.empty())
    monitoring["losses"] = LF_TRY(stages::find_losses(context, gate.plan, gate.verification));
  LF_TRY(migration.keep(evidence::kMonitoring, to_text(monitoring)));
  if (result.failures.empty()) return migration.advance(RunState::kComplete);
  return migration.log(std::format("{} failed after the cutover", counted(result.failures.size(), "check")));
}

Result<Outcome> handle_cutover(const Call& call) {
  using enum RunState;
  Migration migration = LF_TRY(Migration::open(call));
  if (migration.state() == kReadyForApproval) {
    return with_hint(
        fail(Failure::kDenied, "cannot cut over run {}: it is verified, but has no approval", migration.run().id),
        std::format("A person gives one with {}, at a terminal.", suggest(migration, "approve")));
  }
  LF_TRY(require_state(migration, "cut over", {kApproved, kCutover, kMonitoring}));
  const GateEvidence gate = LF_TRY(read_gate_evidence(migration));
  if (migration.state() == kApproved) {
    LF_TRY(migration.keep(evidence::kCutover, to_json(LF_TRY(switch_over(migration, gate)))));
    LF_TRY(migration.advance(kCutover));
  }
  LF_TRY(release_log(migration));
  if (migration.state() == kCutover) LF_TRY(migration.advance(kMonitoring));
  LF_TRY(monitor(migration, gate));
  const auto cutover = LF_TRY(migration.read<stages::CutoverEvidence>(evidence::kCutover));
  Outcome outcome = LF_TRY(describe_run(migration, Remarks{"notes", "Note", cutover.notes}));
  if (migration.state() != kComplete) outcome.verdict = Verdict::kFoundDifference;
  return outcome;
}

Result<stages::RollbackEvidence> switch_back(Migration& migration, bool accepts_losses) {
  const GateEvidence gate = LF_TRY(read_gate_evidence(migration));
  const stages::Context context = LF_TRY(migration.context());
  const bool carries_back = LF_TRY(has_way_back(migration));
  const auto roll_back = [&](bool despite_losses) {
    return carries_back ? take_way_back(migration, gate.plan, gate.verification, despite_losses)
                        : stages::roll_back(context, gate.plan, gate.verification, despite_losses);
  };
  auto rollback = roll_back(accepts_losses);
  if (rollback || rollback.error().failure != Failure::kDenied) return rollback;
  const Error& losses = rollback.error();
  if (!migration.caller().identity().at_terminal) {
    return with_hint(std::unexpected(losses), losses.hint + " Add --accept-losses to roll back all the same.");
  }
  LF_TRY(have_id_typed(migration, std::format("{}\n{}\n", losses.message, losses.hint), "roll back all the same"));
  return roll_back(true);
}

Result<Outcome> handle_rollback(const Call& call) {
  using enum RunState;
  Migration migration = LF_TRY(Migration::open(call));
  LF_TRY(require_staged(migration));
  LF_TRY(require_state(migration, "roll back", {kCutover, kMonitoring, kComplete}));
  const stages::RollbackEvidence rollback = LF_TRY(switch_back(migration, call.given.is_on(kAcceptLosses)));
  LF_TRY(migration.keep(evidence::kRollback, to_json(rollback)));
  LF_TRY(migration.advance(kRolledBack));
  return describe_run(migration, Remarks{"losses", "Not live", rollback.losses});
}

// After a rollback, the staging schemas hold the only copy of what was written while they were live.
Result<> confirm_dropping_writes(const Migration& migration) {
  const auto rollback = LF_TRY(migration.read<stages::RollbackEvidence>(evidence::kRollback));
  if (rollback.losses.empty()) return {};
  const std::string losses =
      "discarding destroys what was written while the run was live: " + join(rollback.losses, "; ");
  if (migration.caller().identity().at_terminal)
    return have_id_typed(migration, losses + "\n", "discard it all the same");
  return with_hint(fail(Failure::kDenied, "{}", losses),
                   "Copy what you need from the staging schemas, then add --accept-losses.");
}

Result<Outcome> handle_discard(const Call& call) {
  Migration migration = LF_TRY(Migration::open(call));
  LF_TRY(migration.check_given_source());
  if (migration.state() == RunState::kDiscarded) {
    LF_TRY(release_log(migration));
    return describe_run(migration);
  }
  if (!is_allowed(migration.state(), RunState::kDiscarded)) LF_TRY(require_state(migration, "discard", {}));
  LF_TRY(require_staged(migration));
  if (migration.state() == RunState::kRolledBack && !call.given.is_on(kAcceptLosses))
    LF_TRY(confirm_dropping_writes(migration));
  if (migration.state() >= RunState::kMigrating) {
    const stages::Context context = LF_TRY(migration.context());
    LF_TRY(take_over_from_follower(migration));
    LF_TRY(stages::discard(context, LF_TRY(migration.read<stages::Plan>(evidence::kPlan))));
  }
  LF_TRY(migration.advance(RunState::kDiscarded));
  LF_TRY(release_log(migration));
  LF_TRY(migration.keep(evidence::kProblem, ""));
  return describe_run(migration);
}
}  // namespace

std::vector<Operation> switching_operations() {
  return {{.name = "cutover",
           .summary = "Check the approval and both ends again, and make the staged estate live",
           .parameters = {kSource, kSourcePassword, kTarget, kTargetCredentials, kJobs, kDefine, kRun, kAppRole,
                          kSmokeQueries, kWayBack},
           .action = control::Action::kCutOver,
           .workspace = WorkspaceUse::kWrites,
           .handler = handle_cutover},
          {.name = "rollback",
           .summary = "Undo a cutover, after saying which writes would be lost",
           .parameters = {kTarget, kTargetCredentials, kJobs, kRun, kAcceptLosses},
           .action = control::Action::kSwitch,
           .workspace = WorkspaceUse::kWrites,
           .handler = handle_rollback},
          {.name = "discard",
           .summary = "Drop the staging schemas of a run that is not live",
           .parameters = {kSource, kSourcePassword, kTarget, kTargetCredentials, kRun, kAcceptLosses},
           .action = control::Action::kBuild,
           .workspace = WorkspaceUse::kWrites,
           .handler = handle_discard}};
}
}  // namespace landfall::operations

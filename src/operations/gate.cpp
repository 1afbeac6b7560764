// verify, repair, approve, cutover, rollback and discard: all that can be done with a run at the gate.
//
// The target's own record of where the run's objects are is the truth. The run enters CUTOVER or ROLLED_BACK only once
// the target has switched, so a failed switch can be tried again, and a crash after it is caught up with by a rerun.
#include "base/quantities.h"
#include "base/strings.h"
#include "operations/briefing.h"
#include "operations/orchestrator.h"
#include "operations/settings.h"
#include "operations/table.h"

namespace landfall::operations {
namespace {
using control::RunState;

constexpr Parameter kAcceptLosses{"accept_losses", ValueType::kFlag, "",
                                  "Go on even though writes made since the cutover go out of service"};

struct GateEvidence {
  stages::Plan plan;
  stages::Verification verification;

  [[nodiscard]] control::Coverage coverage() const { return {plan.plan_hash, plan.code_hash, hash_of(verification)}; }
};

Result<GateEvidence> read_gate_evidence(const Migration& migration) {
  stages::Plan plan = LF_TRY(migration.read<stages::Plan>(evidence::kPlan));
  stages::Verification verification = LF_TRY(migration.read<stages::Verification>(evidence::kVerification));
  return GateEvidence{std::move(plan), std::move(verification)};
}

Result<> require_state(const Migration& migration, std::string_view verb, std::initializer_list<RunState> states) {
  if (std::ranges::contains(states, migration.state())) return {};
  return with_hint(
      fail(Failure::kDenied, "cannot {} run {}: it is {}", verb, migration.run().id, to_string(migration.state())),
      next_step(migration));
}

Result<bool> is_live(Migration& migration, const stages::Plan& plan) {
  return LF_TRY(stages::find_placement(LF_TRY(migration.context()), plan)) == rows::Placement::kLive;
}

// Keeps a run that went live just before a crash from being treated as staged.
Result<> require_staged(Migration& migration) {
  if (migration.state() != RunState::kApproved) return {};
  if (!LF_TRY(is_live(migration, LF_TRY(migration.read<stages::Plan>(evidence::kPlan))))) return {};
  return with_hint(fail(Failure::kDenied, "run {} is already live; its cutover was interrupted", migration.run().id),
                   std::format("Run {} to finish it.", suggest(migration, "cutover")));
}

// A change that the gate finds costs the run its verification, and with that its approval.
Result<> void_if_denied(Migration& migration, Result<> checked) {
  if (checked || checked.error().failure != Failure::kDenied) return checked;
  LF_TRY(withdraw_verification(migration));
  LF_TRY(migration.keep(evidence::kProblem, checked.error().message));
  if (checked.error().hint.empty()) checked.error().hint = next_step(migration);
  return checked;
}

Error as_denial(Error error) {
  error.failure = Failure::kDenied;
  return error;
}

// Everything that can be checked without the target. A source that cannot be read may only be unmounted, so that
// denies without voiding anything.
Result<rows::Source*> open_unchanged_source(Migration& migration, const stages::Plan& plan) {
  LF_TRY(migration.check_given_source());
  LF_TRY(void_if_denied(migration, stages::check_hashes(plan).transform_error(as_denial)));
  LF_TRY(void_if_denied(migration, migration.check_settings()).transform_error(as_denial));
  return migration.source().transform_error(as_denial);
}

Result<> have_id_typed(const Migration& migration, const std::string& text, std::string_view purpose) {
  const std::optional<std::string> answer =
      migration.caller().ask(std::format("{}\nType the run's id, {}, to {}: ", text, migration.run().id, purpose));
  if (answer && trim(*answer) == migration.run().id) return {};
  return fail(Failure::kDenied, "nothing was done: {}",
              answer ? "the answer was not the run's id" : "there was no answer");
}

// A forgotten password should not cost the run its verification.
Result<Migration> open_for_comparing(const Call& call, std::string_view verb) {
  using enum RunState;
  Migration migration = LF_TRY(Migration::open(call));
  LF_TRY(require_state(migration, verb, {kValidating, kFailed, kPassed, kReadyForApproval, kApproved}));
  LF_TRY(migration.check_given_source());
  LF_TRY(migration.context());
  LF_TRY(require_staged(migration));
  if (!names_a_path(kSource, migration.run().source)) LF_TRY(migration.source());
  return migration;
}

Result<Outcome> handle_verify(const Call& call) {
  Migration migration = LF_TRY(open_for_comparing(call, "verify"));
  LF_TRY(verify_again(migration));
  return describe_verified_run(migration);
}

Result<Outcome> handle_repair(const Call& call) {
  Migration migration = LF_TRY(open_for_comparing(call, "repair"));
  LF_TRY(repair_and_verify(migration));
  const auto repair = LF_TRY(migration.read<stages::RepairEvidence>(evidence::kRepair));
  Remarks remarks{"repaired", "Repaired"};
  for (const stages::RepairedTable& table : repair.tables) {
    remarks.lines.push_back(
        std::format("{}: {} removed, {} added", table.name, counted(table.removed, "row"), grouped(table.added)));
  }
  return describe_verified_run(migration, remarks);
}

Result<Outcome> handle_approve(const Call& call) {
  Migration migration = LF_TRY(Migration::open(call));
  LF_TRY(require_state(migration, "approve", {RunState::kReadyForApproval, RunState::kApproved}));
  LF_TRY(require_staged(migration));
  const GateEvidence gate = LF_TRY(read_gate_evidence(migration));
  const stages::Context context = LF_TRY(migration.context());
  rows::Source* source = LF_TRY(open_unchanged_source(migration, gate.plan));
  LF_TRY(void_if_denied(migration, stages::check_gate(context, *source, gate.plan, gate.verification)));

  LF_TRY(have_id_typed(migration, LF_TRY(describe_for_approval(migration)), "approve its cutover"));
  const control::Instant granted = control::now();
  const control::Approval approval{call.caller.identity().label(), granted, granted + control::kApprovalSeconds,
                                   gate.coverage()};
  LF_TRY(migration.approve(approval));

  Outcome outcome = LF_TRY(describe_run(migration));
  const std::string approved = std::format("Run {} is APPROVED by {} until {}", migration.run().id, approval.approver,
                                           control::to_iso(approval.expires));
  outcome.text = std::format("{}.\n{}\n", approved, next_step(migration));
  outcome.audited = std::format("{}, for plan {}, code {} and verification {}.", approved, approval.covers.plan,
                                approval.covers.code, approval.covers.verification);
  return outcome;
}

Result<> check_open_approval(Migration& migration, const GateEvidence& gate) {
  const auto approval = LF_TRY(migration.workspace().store().open_approval(migration.run()));
  const Result<> checked = approval ? check_approval(*approval, gate.coverage(), control::now())
                                    : fail(Failure::kDenied, "run {} has no approval", migration.run().id);
  if (checked) return {};
  return with_hint(std::unexpected(checked.error()), std::format("Run {} again.", suggest(migration, "approve")));
}

Result<stages::CutoverEvidence> switch_over(Migration& migration, const GateEvidence& gate) {
  const bool has_switched = LF_TRY(is_live(migration, gate.plan));
  if (!has_switched) LF_TRY(check_open_approval(migration, gate));
  rows::Source* source = LF_TRY(has_switched ? migration.source() : open_unchanged_source(migration, gate.plan));
  const stages::Context context = LF_TRY(migration.context());
  LF_TRY(migration.keep(evidence::kProblem, "a cutover began and did not finish"));
  Result<stages::CutoverEvidence> switched = stages::cut_over(context, *source, gate.plan, gate.verification);
  if (!switched) LF_TRY(void_if_denied(migration, std::unexpected(switched.error())));
  LF_TRY(migration.keep(evidence::kProblem, ""));
  return switched;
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
  if (migration.state() == kApproved) {
    const stages::CutoverEvidence cutover = LF_TRY(switch_over(migration, LF_TRY(read_gate_evidence(migration))));
    LF_TRY(migration.keep(evidence::kCutover, to_json(cutover)));
    LF_TRY(migration.advance(kCutover));
  }
  if (migration.state() == kCutover) LF_TRY(migration.advance(kMonitoring));
  LF_TRY(migration.advance(kComplete));
  const auto cutover = LF_TRY(migration.read<stages::CutoverEvidence>(evidence::kCutover));
  return describe_run(migration, Remarks{"notes", "Note", cutover.notes});
}

Result<stages::RollbackEvidence> switch_back(Migration& migration, bool accepts_losses) {
  const GateEvidence gate = LF_TRY(read_gate_evidence(migration));
  const stages::Context context = LF_TRY(migration.context());
  auto rollback = stages::roll_back(context, gate.plan, gate.verification, accepts_losses);
  if (rollback || rollback.error().failure != Failure::kDenied) return rollback;
  const Error& losses = rollback.error();
  if (!migration.caller().identity().at_terminal) {
    return with_hint(std::unexpected(losses), losses.hint + " Add --accept-losses to roll back all the same.");
  }
  LF_TRY(have_id_typed(migration, std::format("{}\n{}\n", losses.message, losses.hint), "roll back all the same"));
  return stages::roll_back(context, gate.plan, gate.verification, true);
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
  if (migration.state() == RunState::kDiscarded) return describe_run(migration);
  if (!is_allowed(migration.state(), RunState::kDiscarded)) LF_TRY(require_state(migration, "discard", {}));
  LF_TRY(require_staged(migration));
  if (migration.state() == RunState::kRolledBack && !call.given.is_on(kAcceptLosses))
    LF_TRY(confirm_dropping_writes(migration));
  if (migration.state() >= RunState::kMigrating) {
    const stages::Context context = LF_TRY(migration.context());
    LF_TRY(stages::discard(context, LF_TRY(migration.read<stages::Plan>(evidence::kPlan))));
  }
  LF_TRY(migration.advance(RunState::kDiscarded));
  LF_TRY(migration.keep(evidence::kProblem, ""));
  return describe_run(migration);
}
}  // namespace

Operation verify_operation() {
  return {.name = "verify",
          .summary = "Read both ends again and compare every value; voids any approval",
          .parameters = {kSource, kSourcePassword, kTarget, kJobs, kWorkers, kSourceRate, kTargetRate, kDefine},
          .action = control::Action::kBuild,
          .workspace = WorkspaceUse::kWrites,
          .handler = handle_verify};
}

Operation repair_operation() {
  return {.name = "repair",
          .summary = "Rewrite only the rows that differ from the source as it is now, and verify; voids any approval",
          .parameters = {kSource, kSourcePassword, kTarget, kJobs, kSourceRate, kTargetRate, kDefine},
          .action = control::Action::kBuild,
          .workspace = WorkspaceUse::kWrites,
          .handler = handle_repair};
}

Operation approve_operation() {
  return {.name = "approve",
          .summary = "Show the evidence and take a person's approval of the cutover",
          .parameters = {kSource, kSourcePassword, kTarget, kDefine},
          .action = control::Action::kApprove,
          .workspace = WorkspaceUse::kWrites,
          .handler = handle_approve};
}

Operation cutover_operation() {
  return {.name = "cutover",
          .summary = "Check the approval and both ends again, and make the staged estate live",
          .parameters = {kSource, kSourcePassword, kTarget, kJobs, kDefine},
          .action = control::Action::kCutOver,
          .workspace = WorkspaceUse::kWrites,
          .handler = handle_cutover};
}

Operation rollback_operation() {
  return {.name = "rollback",
          .summary = "Undo a cutover, after saying which writes would be lost",
          .parameters = {kTarget, kJobs, kRun, kAcceptLosses},
          .action = control::Action::kSwitch,
          .workspace = WorkspaceUse::kWrites,
          .handler = handle_rollback};
}

Operation discard_operation() {
  return {.name = "discard",
          .summary = "Drop the staging schemas of a run that is not live",
          .parameters = {kTarget, kRun, kAcceptLosses},
          .action = control::Action::kBuild,
          .workspace = WorkspaceUse::kWrites,
          .handler = handle_discard};
}
}  // namespace landfall::operations

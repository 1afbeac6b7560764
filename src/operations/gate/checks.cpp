#include "operations/gate/checks.h"

#include "base/sha256.h"
#include "base/strings.h"
#include "operations/briefing.h"
#include "operations/masked_evidence.h"
#include "operations/orchestrator.h"

namespace landfall::operations {
namespace {
using control::RunState;

Error as_denial(Error error) {
  error.failure = Failure::kDenied;
  return error;
}

}  // namespace

control::Subject approval_subject(const Migration& migration, const GateEvidence& gate) {
  const control::Coverage covers = gate.coverage();
  return {{"estate", migration.workspace().estate()},
          {"run", migration.run().id},
          {"source", migration.run().source},
          {"target", migration.run().target},
          {"plan", covers.plan},
          {"code", covers.code},
          {"verification", covers.verification},
          {"verification without rows", sha256(verification_without_rows(gate.verification))}};
}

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

Result<> require_staged(Migration& migration) {
  if (migration.state() != RunState::kApproved) return {};
  if (!LF_TRY(is_live(migration, LF_TRY(migration.read<stages::Plan>(evidence::kPlan))))) return {};
  return with_hint(fail(Failure::kDenied, "run {} is already live; its cutover was interrupted", migration.run().id),
                   std::format("Run {} to finish it.", suggest(migration, "cutover")));
}

Result<> void_if_denied(Migration& migration, Result<> checked) {
  if (checked || checked.error().failure != Failure::kDenied) return checked;
  LF_TRY(withdraw_verification(migration));
  LF_TRY(migration.keep(evidence::kProblem, checked.error().message));
  if (checked.error().hint.empty()) checked.error().hint = next_step(migration);
  return checked;
}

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

}  // namespace landfall::operations

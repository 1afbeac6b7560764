// What the commands at the gate check before they act.
//
// The target's own record of where the run's objects are is the truth. The run enters CUTOVER or ROLLED_BACK only once
// the target has switched, so a failed switch can be tried again, and a crash after it is caught up with by a rerun.
#pragma once
#include "control/consent.h"
#include "operations/migration.h"

namespace landfall::operations {
struct GateEvidence {
  stages::Plan plan;
  stages::Verification verification;

  [[nodiscard]] control::Coverage coverage() const { return {plan.plan_hash, plan.code_hash, hash_of(verification)}; }
};

[[nodiscard]] Result<GateEvidence> read_gate_evidence(const Migration& migration);
// All that an approval of the run's cutover is bound to.
control::Subject approval_subject(const Migration& migration, const GateEvidence& gate);

[[nodiscard]] Result<> require_state(const Migration& migration, std::string_view verb,
                                     std::initializer_list<control::RunState> states);
[[nodiscard]] Result<bool> is_live(Migration& migration, const stages::Plan& plan);
// Keeps a run that went live just before a crash from being treated as staged.
[[nodiscard]] Result<> require_staged(Migration& migration);

// A change that the gate finds costs the run its verification, and with that its approval.
[[nodiscard]] Result<> void_if_denied(Migration& migration, Result<> checked);
// Everything that can be checked without the target. A source that cannot be read may only be unmounted, so that
// denies without voiding anything.
[[nodiscard]] Result<rows::Source*> open_unchanged_source(Migration& migration, const stages::Plan& plan);

// Shows `text`, and denies unless the person types the run's id.
[[nodiscard]] Result<> have_id_typed(const Migration& migration, const std::string& text, std::string_view purpose);
}  // namespace landfall::operations

// approve, permit and key new: a person's consent.
#include <fcntl.h>

#include "base/descriptor.h"
#include "base/secret.h"
#include "base/sha256.h"
#include "control/signature.h"
#include "operations/agent/drafts/draft.h"
#include "operations/briefing.h"
#include "operations/gate/checks.h"
#include "operations/review_items.h"
#include "operations/settings.h"
#include "operations/table.h"
#include "operations/target_settings.h"
#include "operations/weekend/hooks.h"

namespace landfall::operations {
namespace {
using control::RunState;

constexpr Parameter kKey{"key", ValueType::kReference, "REF",
                         "Where your private key is: file:PATH, env:NAME or command:COMMAND"};
constexpr Parameter kStatement{"statement", ValueType::kDocument, "TEXT", "From `landfall approval request`"};
constexpr Parameter kSignature{"signature", ValueType::kText, "BASE64",
                               "Your signature of that statement, in place of --key"};
constexpr Parameter kPermitted{.name = "operation",
                               .placeholder = "OPERATION",
                               .summary = "Such as rollback",
                               .required = true,
                               .positional = true};
constexpr Parameter kHolder{.name = "to", .placeholder = "NAME", .summary = "Who may run it", .required = true};
constexpr Parameter kKeyFile{.name = "key_file",
                             .type = ValueType::kPath,
                             .placeholder = "FILE",
                             .summary = "A new file for the private key",
                             .required = true,
                             .positional = true};

// The caller's own, and valid now.
Result<control::Consent> make_consent(const Call& call, const control::Subject& subject,
                                      std::span<const std::string> requesters) {
  const std::string name = call.caller.identity().name;
  control::Consent consent{call.given.text(kStatement), call.given.text(kSignature)};
  if (consent.statement.empty()) consent.statement = write_statement(*call.governance, subject, name);
  if (call.governance->approvers.empty()) {
    consent.signature.clear();
  } else if (call.given.has(kKey)) {
    consent.signature =
        LF_TRY(control::sign(consent.statement, LF_TRY(read_secret(call.given.text(kKey), "--key")).text));
  } else if (consent.signature.empty()) {
    return with_hint(fail(Failure::kDenied, "the estate lists approvers, so this must be signed"),
                     "Add --key file:PATH, with your private key.");
  }
  const control::Statement statement =
      LF_TRY(check_consent(*call.governance, consent, subject, requesters, control::now()));
  if (statement.approver != name)
    return fail(Failure::kDenied, "the statement is in the name of {}", statement.approver);
  return consent;
}

Result<Migration> open_for_approval(const Call& call) {
  Migration migration = LF_TRY(Migration::open(call));
  LF_TRY(require_state(migration, "approve", {RunState::kReadyForApproval, RunState::kApproved}));
  return migration;
}

Result<Outcome> handle_approval_request(const Call& call) {
  const Migration migration = LF_TRY(open_for_approval(call));
  const GateEvidence gate = LF_TRY(read_gate_evidence(migration));
  LF_TRY(check_items_accepted(migration, gate.plan));
  const std::string statement =
      write_statement(*call.governance, approval_subject(migration, gate), call.caller.identity().name);
  return Outcome{.data = {{"run", migration.run().id},
                          {"statement", statement},
                          {"needs_signature", !call.governance->approvers.empty()}},
                 .text = statement + "\n",
                 .audited = std::format("Wrote the statement {}.", sha256(statement))};
}

Result<Outcome> handle_approve(const Call& call) {
  Migration migration = LF_TRY(open_for_approval(call));
  LF_TRY(require_staged(migration));
  LF_TRY(settle_changes(migration));
  const GateEvidence gate = LF_TRY(read_gate_evidence(migration));
  const stages::Context context = LF_TRY(migration.context());
  rows::Source* source = LF_TRY(open_unchanged_source(migration, gate.plan));
  LF_TRY(void_if_denied(migration, stages::check_gate(context, *source, gate.plan, gate.verification)));
  LF_TRY(check_items_accepted(migration, gate.plan));
  LF_TRY(check_no_unreviewed_ddl(migration));

  const control::Consent consent =
      LF_TRY(make_consent(call, approval_subject(migration, gate), migration.run().requesters));
  LF_TRY(have_id_typed(migration, LF_TRY(describe_for_approval(migration)), "approve its cutover"));
  const control::Statement statement = LF_TRY(control::read_statement(consent.statement));
  const control::Approval approval{call.caller.identity().label(), statement.granted,
                                   std::min(statement.expires, statement.granted + call.governance->approval_seconds),
                                   gate.coverage(), consent};
  LF_TRY(migration.approve(approval));

  Outcome outcome = LF_TRY(describe_run(migration));
  const std::string approved = std::format("Run {} is APPROVED by {} until {}", migration.run().id, approval.approver,
                                           control::to_iso(approval.expires));
  outcome.text = std::format("{}.\n{}\n", approved, next_step(migration));
  outcome.audited =
      std::format("{}, for plan {}, code {} and verification {}, by the statement {}.", approved, approval.covers.plan,
                  approval.covers.code, approval.covers.verification, sha256(consent.statement));
  return outcome;
}

Result<Outcome> handle_permit(const Call& call) {
  const std::string operation = call.given.text(kPermitted);
  const std::string holder = call.given.text(kHolder);
  if (find_operation(operation) == nullptr) return fail(Failure::kBadInput, "there is no operation \"{}\"", operation);
  const std::optional<control::Run> run = LF_TRY(find_run(call));
  if (!run && call.given.has(kRun)) return fail(Failure::kBadInput, "the estate has no such run");
  const control::Subject subject = permit_subject(call.workspace->store(), operation, holder, run ? run->id : "");
  const control::Consent permit = LF_TRY(make_consent(call, subject, std::span(&holder, 1)));
  LF_TRY(add_permit(call.workspace->store(), permit));
  const std::string expires = control::to_iso(LF_TRY(control::read_statement(permit.statement)).expires);
  return Outcome{.data = {{"operation", operation}, {"holder", holder}, {"expires", expires}},
                 .text = std::format("{} may run {} once, until {}.\n", holder, operation, expires)};
}

Result<Outcome> handle_key_new(const Call& call) {
  const std::string key = LF_TRY(control::new_private_key());
  const std::string path = call.given.text(kKeyFile);
  LF_TRY(LF_TRY(Descriptor::open(path, O_WRONLY | O_CREAT | O_EXCL)).write(key));
  const std::string known = LF_TRY(control::public_key_of(key));
  return Outcome{
      .data = {{"file", path}, {"public_key", known}},
      .text = std::format(
          "Wrote a private key to {}. Keep it to yourself.\nAn admin lists you with:\n\napprovers:\n  {}: {}\n", path,
          call.caller.identity().name, known)};
}
}  // namespace

std::vector<Operation> consent_operations() {
  return {{.name = "approve",
           .summary = "Show the evidence and take a person's approval of the cutover",
           .parameters = {kSource, kSourcePassword, kTarget, kTargetCredentials, kDefine, kRun, kKey, kStatement,
                          kSignature},
           .action = control::Action::kApprove,
           .workspace = WorkspaceUse::kWrites,
           .handler = handle_approve},
          {.name = "approval request",
           .summary = "Print what an approval would say, to sign it elsewhere",
           .parameters = {kRun},
           .handler = handle_approval_request},
          {.name = "permit",
           .summary = "Let someone run once an operation for which the estate's policy wants approval",
           .parameters = {kPermitted, kHolder, kRun, kKey},
           .action = control::Action::kApprove,
           .handler = handle_permit},
          {.name = "key new",
           .summary = "Make an approver's signing key",
           .parameters = {kKeyFile},
           .workspace = WorkspaceUse::kIfPresent,
           .handler = handle_key_new}};
}
}  // namespace landfall::operations

#include <ranges>

#include "base/files.h"
#include "base/sha256.h"
#include "base/strings.h"
#include "control/audit_chain.h"
#include "control/consent.h"
#include "control/signature.h"
#include "operations/governance/bundle.h"
#include "operations/outcome.h"
#include "stages/evidence_json.h"

namespace landfall::operations::bundle {
namespace {
using control::RunState;

constexpr Parameter kFolder{.name = "folder",
                            .type = ValueType::kPath,
                            .placeholder = "DIR",
                            .summary = "From `landfall evidence`",
                            .required = true,
                            .positional = true};
constexpr Parameter kTrust{"trust", ValueType::kText, "KEY",
                           "Require an approval that is signed with one of these public keys", Shape::kList};

std::unexpected<Error> unsound(std::string_view why) {
  return fail(Failure::kFailed, "the evidence does not hold: {}", why);
}

class BundleCheck {
 public:
  BundleCheck(std::string folder, std::vector<std::string> trusted)
      : folder_(std::move(folder)), trusted_(std::move(trusted)) {}

  Result<Outcome> run() try {
    const std::string hash = LF_TRY(check_sums());
    record_ = Json::parse(LF_TRY(read(kRecord)));
    if (record_.at("format") != kFormat)
      return fail(Failure::kBadInput, "the bundle has another format than {}", kFormat);
    LF_TRY(control::verify_audit_chain(path_of(kAudit),
                                       {record_.at("audit").at("lines"), record_.at("audit").at("hash")}));
    LF_TRY(check_history());
    const bool passed = LF_TRY(check_verification());
    const std::optional<control::Statement> approval = LF_TRY(check_approval(passed));
    if (!trusted_.empty() && !std::ranges::contains(trusted_, key_))
      return unsound("it has no approval by a trusted key");
    const std::string by = !approval ? "has no approval"
                                     : std::format("was approved by {}, {}", approval->approver,
                                                   key_.empty() ? "unsigned" : "with the key " + key_);
    return Outcome{
        .data = {{"intact", true},
                 {"hash", hash},
                 {"run", record_.at("run")},
                 {"state", record_.at("state")},
                 {"passed", passed},
                 {"approver", approval ? Json(approval->approver) : Json()},
                 {"key", key_.empty() ? Json() : Json(key_)}},
        .text = std::format("The evidence with the hash {} holds together.\nRun {} is {}; it {} verification and {}.\n",
                            hash, text("run"), text("state"), passed ? "passed" : "FAILED", by)};
  } catch (const Json::exception& error) {
    return fail(Failure::kBadInput, "cannot read \"{}\": {}", path_of(kRecord), error.what());
  }

 private:
  [[nodiscard]] std::string path_of(std::string_view name) const { return std::format("{}/{}", folder_, name); }
  [[nodiscard]] Result<std::string> read(std::string_view name) const { return read_file(path_of(name)); }
  [[nodiscard]] std::string text(const char* member) const { return record_.at(member); }

  [[nodiscard]] Result<std::string> check_sums() const {
    const std::string sums = LF_TRY(read(kSums));
    for (const std::string_view name : {kAudit, kCode, kRecord, kVerification, kReport}) {
      if (!sums.contains(std::format("{}  {}\n", sha256(LF_TRY(read(name))), name)))
        return unsound(std::format("{} has been changed", name));
    }
    return sha256(sums);
  }

  Result<> check_history() {
    std::optional<RunState> last;
    for (const Json& event : record_.at("history")) {
      const std::optional<RunState> state = control::parse_run_state(event.at("state").get<std::string>());
      const bool follows = state && (last ? is_allowed(*last, *state) || (last == state && state == RunState::kApproved)
                                          : state == RunState::kRequested);
      if (!follows) return unsound("the run's history has a step that is not allowed");
      went_live_ = went_live_ || state == RunState::kCutover;
      last = state;
    }
    return last && last == control::parse_run_state(text("state"))
               ? Result<>()
               : unsound("the run's history does not end in its state");
  }

  Result<bool> check_verification() {
    const std::string body = LF_TRY(read(kVerification));
    const auto verification = LF_TRY(stages::from_json<stages::Verification>(body));
    if (verification.run != text("run")) return unsound("the verification is of another run");
    if (verification.code_hash != sha256(LF_TRY(read(kCode)))) return unsound("the code is not what was verified");
    subject_ = {{"estate", text("estate")},
                {"run", text("run")},
                {"source", text("source")},
                {"target", text("target")},
                {"plan", verification.plan_hash},
                {"code", verification.code_hash},
                {"verification without rows", sha256(body)}};
    return verification.passed();
  }

  // The one that is open, or that the cutover used. The gate judged its time, and the log has the gate's word for that.
  Result<std::optional<control::Statement>> check_approval(bool passed) {
    const Json& approvals = record_.at("approvals");
    const auto found = std::ranges::find_if(
        approvals, [&](const Json& it) { return it.at("status") == (went_live_ ? "used" : "open"); });
    if (found == approvals.end())
      return went_live_ ? unsound("the run went live with no approval") : Result<std::optional<control::Statement>>();
    if (!passed) return unsound("a run that failed verification was approved");
    const control::Consent consent{found->at("statement"), found->at("signature")};
    if (consent.statement.empty()) return control::Statement{.approver = found->at("approver")};  // of format 1
    if (std::ranges::any_of(record_.at("items"), [](const Json& item) { return item.at("accepted_by").is_null(); }))
      return unsound("an item that was left for review was never accepted");

    control::Statement statement = LF_TRY(control::read_statement(consent.statement).transform_error(as_unsound));
    control::Governance governance{.approval_seconds = statement.expires - statement.granted};
    if (!consent.signature.empty()) {
      for (const auto& [name, key] : record_.at("approvers").items()) governance.approvers[name] = key;
      // The estate may have changed its approvers since.
      for (const std::string& key : trusted_) {
        if (control::is_signed_by(consent.statement, consent.signature, key))
          governance.approvers[statement.approver] = key;
      }
      key_ = governance.approvers[statement.approver];
    }
    subject_["verification"] = statement.subject["verification"];  // of a text that has rows in it
    LF_TRY(check_consent(governance, consent, subject_, record_.at("requesters").get<std::vector<std::string>>(),
                         statement.granted)
               .transform_error(as_unsound));
    if (!LF_TRY(read(kAudit)).contains(std::format("by the statement {}.", sha256(consent.statement))))
      return unsound("the audit log has no line for the approval");
    return statement;
  }

  static Error as_unsound(const Error& error) { return unsound(error.message).error(); }

  std::string folder_;
  std::vector<std::string> trusted_;
  Json record_;
  control::Subject subject_;
  bool went_live_ = false;
  std::string key_;
};

Result<Outcome> handle_evidence_verify(const Call& call) {
  return BundleCheck(call.given.text(kFolder), call.given.list(kTrust)).run();
}
}  // namespace

Operation checking_operation() {
  return {.name = "evidence verify",
          .summary = "Check exported evidence; needs no workspace and no database",
          .parameters = {kFolder, kTrust},
          .workspace = WorkspaceUse::kIfPresent,
          .handler = handle_evidence_verify};
}
}  // namespace landfall::operations::bundle

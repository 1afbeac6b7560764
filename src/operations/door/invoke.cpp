#include <ranges>

#include "base/process.h"
#include "base/sha256.h"
#include "base/strings.h"
#include "control/consent.h"
#include "control/redact.h"
#include "control/requests.h"
#include "operations/door/scope.h"
#include "operations/masking.h"
#include "operations/migration.h"
#include "operations/outcome.h"
#include "operations/run/subscribers.h"
#include "operations/settings.h"
#include "sources/registry.h"
#include "targets/registry.h"

namespace landfall::operations {
namespace {
using control::Action;

constexpr std::size_t kLongestAuditedText = 4096;

std::string audited_value(const Parameter& parameter, const Arguments& given) {
  const std::string text = given.text(parameter);
  if (parameter.type == ValueType::kConnection) return targets::without_password(text).value_or("(malformed)");
  if (parameter.type == ValueType::kLocation) return sources::without_password(text).value_or("(malformed)");
  if (parameter.type == ValueType::kReference) return "(not shown)";
  if (parameter.type == ValueType::kDocument) return std::format("({} bytes, sha256 {})", text.size(), sha256(text));
  // Install scripts often take a password as a substitution variable, so only the keys are kept.
  const std::string whole = parameter.shape == Shape::kMapping ? join(std::views::keys(given.mapping(parameter)), " ")
                                                               : join(given.list(parameter), " ");
  return control::redact(whole).substr(0, kLongestAuditedText);
}

// Denials are in our own words, and quote no row.
Error with_values_masked(const Call& call, control::DataClass ceiling, Error error) {
  if (error.failure == Failure::kDenied || ceiling == control::DataClass::kPersonal) return error;
  const Result<Mask> mask = Mask::of(call, ceiling);
  if (!mask) return mask.error();
  std::vector<std::string> hints;
  for (const auto line : error.hint | std::views::split('\n'))
    hints.push_back(mask->show_message(std::string_view(line)));
  return {error.failure, mask->show_message(error.message), join(hints, "\n"), error.passing};
}

class Invocation {
 public:
  Invocation(const Operation& operation, Scope& scope, Caller& caller)
      : operation_(operation),
        scope_(scope),
        identity_(caller.identity()),
        call_{scope.given, scope.arguments, scope.workspace ? &*scope.workspace : nullptr, caller, &scope.governance} {}

  Result<Outcome> run(const Arguments& given) {
    Result<Outcome> outcome = decide_and_handle();
    if (call_.workspace != nullptr) LF_TRY(audit(given, outcome));
    return std::move(outcome).transform_error(
        [&](Error error) { return with_values_masked(call_, call_.ceiling, std::move(error)); });
  }

 private:
  Result<Outcome> decide_and_handle() try {
    if (call_.workspace != nullptr) run_ = LF_TRY(find_run(call_));
    const control::Decision decision =
        decide(scope_.governance, facts_of(operation_, identity_, scope_.governance, run_));
    call_.ceiling = decision.ceiling;
    rule_ = decision.rule;
    if (decision.effect == control::Effect::kDeny) return deny(decision);
    if (scope_.fault) return std::unexpected(*scope_.fault);
    const bool writes = takes_lock(operation_);
    if (writes) LF_TRY(call_.workspace->lock());
    if (std::optional<Outcome> earlier = LF_TRY(find_earlier_answer())) return std::move(*earlier);
    if (decision.effect == control::Effect::kNeedsApproval && decision.rule != control::kCutoverRule)
      LF_TRY(use_permit(decision));
    if (operation_.guard != nullptr) LF_TRY(operation_.guard(call_));
    Result<Outcome> outcome = operation_.handler(call_);
    if (outcome && call_.given.has(kRequestId)) LF_TRY(keep_answer(*outcome));
    if (call_.workspace != nullptr) run_ = LF_TRY(run_of(outcome));
    if (writes && run_) LF_TRY(deliver_events(Migration(call_, *run_)));
    return outcome;
  } catch (const std::exception& error) {
    // Such as running out of memory. It still gets its audit line and its JSON.
    return fail(Failure::kFailed, "{} stopped unexpectedly: {}", operation_.name, error.what());
  }

  static std::unexpected<Error> deny(const control::Decision& decision) {
    return fail(Failure::kDenied, "denied: {} (rule {})", decision.reason, decision.rule);
  }

  Result<std::optional<control::Run>> run_of(const Result<Outcome>& outcome) {
    if (outcome && outcome->data.contains("run") && outcome->data.at("run").is_string())
      return call_.workspace->store().find_run(outcome->data.at("run").get<std::string>());
    return find_run(call_);
  }

  Result<> use_permit(const control::Decision& decision) {
    if (call_.workspace != nullptr) {
      control::Store& store = call_.workspace->store();
      const control::Subject subject = permit_subject(store, operation_.name, identity_.name, run_ ? run_->id : "");
      if (const auto approver = LF_TRY(control::use_permit(store, scope_.governance, subject, identity_))) {
        rule_ += ", permitted by " + *approver;
        return {};
      }
    }
    return with_hint(deny(decision), std::format("An approver gives one with `landfall permit {} --to {}`.",
                                                 quote_for_shell(operation_.name), quote_for_shell(identity_.name)));
  }

  [[nodiscard]] control::Request request() const {
    Json asked = {operation_.name};
    for (const Parameter& parameter : operation_.parameters) {
      const bool may_hold_secret = parameter.type == ValueType::kConnection || parameter.type == ValueType::kLocation ||
                                   parameter.name == kDefine.name;
      if (call_.given.has(parameter) && parameter.name != kWorkspace.name && parameter.name != kConfig.name)
        asked.push_back({parameter.name, may_hold_secret ? Json(audited_value(parameter, call_.given))
                                                         : Json(call_.given.list(parameter))});
    }
    return {identity_.label(), call_.given.text(kRequestId), sha256(to_text(asked))};
  }

  Result<std::optional<Outcome>> find_earlier_answer() {
    if (!call_.given.has(kRequestId)) return std::nullopt;
    const control::Request asked = request();
    const auto earlier = LF_TRY(find_request(call_.workspace->store(), asked.actor, asked.id));
    if (!earlier) return std::nullopt;
    if (earlier->hash != asked.hash) return fail(Failure::kBadInput, "that --request-id was used for another request");
    const Json answer = Json::parse(earlier->answer);
    return Outcome{answer.at("verdict"), answer.at("data"), answer.at("text"),
                   "A repeated request got its first answer."};
  }

  Result<> keep_answer(const Outcome& outcome) {
    control::Request answered = request();
    answered.answer = to_text({{"verdict", outcome.verdict}, {"data", outcome.data}, {"text", outcome.text}});
    return put_request(call_.workspace->store(), answered);
  }

  // Auditors may see no value from a row. A line about a read reaches the disk with the next one about a change.
  Result<> audit(const Arguments& given, const Result<Outcome>& outcome) {
    control::AuditRecord record{.actor = identity_.label(), .operation = std::string(operation_.name), .rule = rule_};
    for (const Parameter& parameter : operation_.parameters) {
      if (given.has(parameter)) record.arguments[std::string(parameter.name)] = audited_value(parameter, given);
    }
    if (run_) record.run = run_->id;
    record.exit_status = outcome ? std::to_underlying(outcome->verdict) : std::to_underlying(outcome.error().failure);
    record.detail = outcome ? outcome->audited.value_or(outcome->text.substr(0, outcome->text.find('\n')))
                            : with_values_masked(call_, control::DataClass::kMetadata, outcome.error()).message;
    record.detail = control::redact(record.detail).substr(0, kLongestAuditedText);
    const bool only_reads =
        std::ranges::contains(std::array{Action::kRead, Action::kReadRows, Action::kAudit}, operation_.action);
    return call_.workspace->audit_log().append(record, only_reads ? control::Durable::kNo : control::Durable::kYes);
  }

  const Operation& operation_;
  Scope& scope_;
  control::Identity identity_;
  Call call_;
  std::optional<control::Run> run_;
  std::string rule_;
};
}  // namespace

control::Facts facts_of(const Operation& operation, const control::Identity& identity,
                        const control::Governance& governance, const std::optional<control::Run>& run) {
  return {
      .identity = identity,
      .operation = operation.name,
      .action = operation.action,
      .data_class = operation.action == Action::kReadRows ? control::DataClass::kRows : control::DataClass::kMetadata,
      .state = run.transform([](const control::Run& it) { return it.state; }),
      .is_requester = run && share_a_person(governance, identity.names(), run->requesters)};
}

Result<Outcome> invoke(const Operation& operation, const Arguments& given, Caller& caller) {
  return find_scope(operation, given, caller.identity())
      .and_then([&](Scope scope) { return Invocation(operation, scope, caller).run(given); })
      .transform_error([](const Error& error) {
        return Error{error.failure, control::redact(error.message), control::redact(error.hint)};
      });
}
}  // namespace landfall::operations

#include "frontends/http/core/refusal.h"

#include "base/sha256.h"
#include "control/redact.h"

namespace landfall::console {
namespace {
int status_for(const Error& error) {
  if (error.passing) return 503;
  switch (error.failure) {
    case Failure::kBadInput: return 400;
    case Failure::kDenied: return error.message.starts_with("denied: ") ? 403 : 409;
    case Failure::kFailed: return 422;
  }
  std::unreachable();
}
}  // namespace

Json Refusal::to_json() const {
  Json error = {{"message", message}, {"hint", hint}, {"exit_status", std::to_underlying(failure)}};
  if (!question.empty()) error.update({{"question", question}, {"seen", sha256(question)}});
  return {{"error", std::move(error)}};
}

Refusal not_found() { return {404, "there is nothing here, or you have no role in this estate"}; }

Refusal refusal_for(Exchange& exchange, const Error& error) {
  if (!exchange.estate.empty() && !exchange.overview()) return not_found();
  return {status_for(error), control::redact(error.message), control::redact(error.hint), error.failure};
}

Refusal refusal_for(Exchange& exchange, const Job& job) {
  using enum control::Action;
  const JobEnd& end = *job.wait();
  Refusal refusal = refusal_for(exchange, end.outcome.error());
  if (refusal.status == 404 || refusal.status == 403) return refusal;
  const control::Action action = job.operation().action;
  if ((action == kApprove || action == kCutOver) && exchange.overview().value()->at("run").is_null())
    return {409, "the estate has no run, and so no evidence", "Start a migration.", Failure::kDenied};
  if (end.question.empty()) return refusal;
  if (!job.order().confirmation.seen.empty()) {
    return {409, "nothing was done: the evidence has changed since it was shown to you",
            "Read it as it is now, and decide again.", Failure::kDenied};
  }
  return {409, "nothing was done yet: this needs your answer", "", Failure::kDenied, end.question};
}
}  // namespace landfall::console

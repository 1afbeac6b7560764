#include <ranges>

#include "frontends/http/pages/handlers.h"

namespace landfall::console {
namespace {
constexpr std::size_t kAuditLinesSearched = 1000;
constexpr std::size_t kAuditLinesShown = 100;

Result<wire::Response> listing_page(Exchange& exchange, std::string_view operation, std::string_view body,
                                    std::string title) {
  const std::string tab = std::format("governance/{}", body);
  return show_page(exchange, {body, std::move(title), LF_TRY(exchange.read(operation)), tab});
}

// Each view of a page leaves such lines, and they would bury the rest.
bool is_allowed_read(const Json& line) {
  using enum control::Action;
  const operations::Operation* operation = operations::find_operation(line.value("operation", ""));
  return operation != nullptr && line.value("outcome", "") == "done" &&
         std::ranges::contains(std::array{kRead, kReadRows, kAudit}, operation->action);
}
}  // namespace

Result<wire::Response> get_policy(Exchange& exchange) {
  const std::string other = exchange.request.query["as"];
  Json policy = LF_TRY(exchange.read("policy explain", {{"as", other}}));
  // Denials are what a person comes here to understand.
  std::ranges::stable_partition(policy.at("decisions").get_ref<Json::array_t&>(),
                                [](const Json& decision) { return decision.at("effect") != "allow"; });
  const Json& roles = LF_TRY(exchange.overview())->at("roles");
  policy.update({{"other", other}, {"may_ask", std::ranges::any_of(roles, [](const Json& role) {
                                      return role == "admin" || role == "auditor";
                                    })}});
  return show_page(exchange, {"policy", "Policy", std::move(policy), "governance"});
}

Result<wire::Response> get_audit(Exchange& exchange) {
  if (LF_TRY(exchange.overview())->at("may").at("audit_list") == false)
    return show_page(exchange, {"audit", "Audit log", Json::object(), "governance/audit"});
  const bool shows_reads = !exchange.request.query["reads"].empty();
  Json all = LF_TRY(
      exchange.read("audit list", {{"limit", std::to_string(shows_reads ? kAuditLinesShown : kAuditLinesSearched)}}));
  Json data = {{"lines", Json::array()}, {"searched", all.at("lines").size()}, {"shows_reads", shows_reads}};
  for (Json& line : all.at("lines").get_ref<Json::array_t&>() | std::views::reverse) {
    if (data.at("lines").size() < kAuditLinesShown && (shows_reads || !is_allowed_read(line)))
      data.at("lines").push_back(std::move(line));
  }
  if (Result<Json> chain = exchange.read("audit verify")) {
    data["chain"] = *std::move(chain);
  } else {
    data["breach"] = chain.error().message;
  }
  return show_page(exchange, {"audit", "Audit log", std::move(data), "governance/audit"});
}

Result<wire::Response> get_registry(Exchange& exchange) {
  return listing_page(exchange, "registry list", "registry", "Registry");
}

Result<wire::Response> get_incidents(Exchange& exchange) {
  return listing_page(exchange, "incidents", "incidents", "Incidents");
}

Result<wire::Response> get_letters(Exchange& exchange) {
  return listing_page(exchange, "letters list", "letters", "Dead letters");
}

Result<wire::Response> get_evaluations(Exchange& exchange) {
  return listing_page(exchange, "eval list", "evaluations", "Evaluations");
}

Result<wire::Response> get_assistant(Exchange& exchange) {
  return show_page(exchange, {"assistant", "Assistant", Json::object(), "governance/assistant"});
}
}  // namespace landfall::console

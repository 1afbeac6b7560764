#include "frontends/http/api/api.h"

#include <re2/re2.h>

#include "base/rpc/message.h"
#include "base/strings.h"
#include "frontends/http/core/offers.h"
#include "frontends/http/core/onboarding.h"
#include "frontends/http/core/refusal.h"
#include "operations/json_arguments/json_arguments.h"

namespace landfall::console {
namespace {
// RFC 7240
std::chrono::seconds patience_of(const wire::Request& request) {
  constexpr int kUsualSeconds = 20;
  constexpr int kMostSeconds = 60;
  const std::string preference = request.header("prefer");
  int seconds = preference.contains("respond-async") ? 0 : kUsualSeconds;
  RE2::PartialMatch(preference, R"(\bwait=(\d{1,6}))", &seconds);
  return std::chrono::seconds(std::min(seconds, kMostSeconds));
}

wire::Response outcome_response(const operations::Outcome& outcome) {
  wire::Response response = json_response(outcome.data);
  response.headers.emplace_back("Landfall-Exit-Status", std::to_string(std::to_underlying(outcome.verdict)));
  return response;
}

Result<wire::Response> job_response(Exchange& exchange, const Job& job) {
  const JobEnd* end = job.wait(patience_of(exchange.request));
  if (end != nullptr && !end->outcome) {
    const Refusal refusal = refusal_for(exchange, job);
    return json_response(refusal.to_json(), refusal.status);
  }
  LF_TRY(exchange.overview());
  if (end != nullptr) return outcome_response(*end->outcome);
  wire::Response response = json_response(job.describe(), 202);
  response.headers.emplace_back("Location", std::string(kApiRoot) + exchange.link("jobs/" + job.id()));
  return response;
}

Result<operations::Arguments> arguments_of_body(const wire::Request& request,
                                                std::span<const operations::Parameter> parameters) {
  if (!request.query.values.empty()) return fail(Failure::kBadInput, "a POST takes its arguments in the body");
  if (!request.body.empty() && !to_lower(request.header("content-type")).starts_with("application/json"))
    return fail(Failure::kBadInput, "the body must have the type application/json");
  const Result<Json> body = rpc::parse_message(request.body.empty() ? "{}" : request.body);
  if (!body) return fail(Failure::kBadInput, "the body is not JSON, or is nested too deeply");
  return operations::arguments_from_json(*body, parameters);
}

Result<wire::Response> call_offer(Exchange& exchange, const Offer& offer) {
  if (offer.kind == Offer::Kind::kRead) {
    operations::Arguments arguments = LF_TRY(arguments_from_fields(exchange.request.query, offer.parameters));
    return outcome_response(
        LF_TRY(exchange.invoke(LF_TRY(exchange.step(offer.operation->name, std::move(arguments))))));
  }
  const auto job = LF_TRY(start_offer(exchange, offer, LF_TRY(arguments_of_body(exchange.request, offer.parameters))));
  return job_response(exchange, *job);
}

Result<wire::Response> get_job(Exchange& exchange) {
  LF_TRY(exchange.overview());
  const auto job = exchange.console.jobs.find(exchange.estate, exchange.item, exchange.visitor().identity);
  return job ? job_response(exchange, *job) : json_response(not_found().to_json(), 404);
}

Result<wire::Response> get_progress(Exchange& exchange) {
  LF_TRY(exchange.overview());
  const auto job = exchange.console.jobs.latest(exchange.estate);
  return json_response(job ? job->describe() : Json{{"job", nullptr}, {"running", false}});
}

Result<wire::Response> post_interrupt(Exchange& exchange) {
  LF_TRY(stop_work(exchange));
  return json_response({{"stopping", true}});
}

Result<wire::Response> get_estates(Exchange& exchange) { return json_response(LF_TRY(exchange.estates())); }

Result<wire::Response> post_estate(Exchange& exchange) {
  LF_TRY(check_may_onboard(exchange));
  const operations::Arguments answers = LF_TRY(arguments_of_body(exchange.request, onboarding_parameters()));
  return json_response(LF_TRY(onboard(exchange, answers, Onboarding::kCreate)), 201);
}

Result<wire::Response> get_description(Exchange& /*exchange*/) { return json_response(describe_api()); }
}  // namespace

std::vector<Route> api_routes() {
  const std::string root(kApiRoot);
  const std::string estate = root + "/estates/{estate}/";
  std::vector<Route> routes = {
      {"GET", root + "/openapi.json", get_description}, {"GET", root + "/estates", get_estates},
      {"POST", root + "/estates", post_estate},         {"GET", estate + "jobs/{id}", get_job},
      {"GET", estate + "progress", get_progress},       {"POST", estate + "interrupt", post_interrupt}};
  for (const Offer& offer : offers()) {
    routes.push_back({offer.kind == Offer::Kind::kRead ? "GET" : "POST", estate + offer.path(),
                      [&offer](Exchange& exchange) { return call_offer(exchange, offer); }});
  }
  return routes;
}
}  // namespace landfall::console

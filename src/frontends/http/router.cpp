#include "frontends/http/router.h"

#include <ranges>

#include "base/strings.h"
#include "frontends/http/access/cookies.h"
#include "frontends/http/api/api.h"
#include "frontends/http/pages/frame.h"
#include "frontends/http/pages/routes.h"
#include "operations/console/secrets.h"
#include "operations/console/tokens.h"

namespace landfall::console {
namespace {
constexpr auto kSafetyHeaders = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; form-action 'self'; "
     "base-uri 'none'; frame-ancestors 'none'"},
    {"Cache-Control", "no-store"},
    {"Cross-Origin-Opener-Policy", "same-origin"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Referrer-Policy", "same-origin"},
    {"X-Content-Type-Options", "nosniff"},
});

bool fits_route(std::string_view pattern, Exchange& exchange) {
  const auto segments = [](std::string_view path) {
    return path | std::views::split('/') | std::views::transform([](auto part) { return std::string_view(part); });
  };
  std::string_view estate;
  std::string_view item;
  const auto fits = [&](std::string_view wanted, std::string_view given) {
    if (!wanted.starts_with('{')) return wanted == given;
    (wanted == "{estate}" ? estate : item) = given;
    return !given.empty();
  };
  if (!std::ranges::equal(segments(pattern), segments(exchange.request.path), fits)) return false;
  exchange.estate = estate;
  exchange.item = item;
  return true;
}

// A request that brings a token is never taken for the person whose cookie it also brings.
std::optional<Visitor> identify(const Exchange& exchange) {
  constexpr std::string_view kScheme = "bearer ";
  Console& console = exchange.console;
  const std::string authorization = exchange.request.header("authorization");
  if (!exchange.is_api() || !to_lower(authorization).starts_with(kScheme))
    return console.sessions.find(Cookie(console.site, "session").read(exchange.request), control::now());
  return operations::token_holder(console.workspace, authorization.substr(kScheme.size()))
      .transform([](const std::string& name) { return Visitor{.identity = {.name = name}}; });
}

// Only the last entry of X-Forwarded-For is the proxy's own.
std::string rate_key(const Exchange& exchange) {
  if (const auto& visitor = exchange.signed_in) return visitor->session + visitor->identity.name;
  const std::string chain = exchange.console.options.is_behind_proxy ? exchange.request.header("x-forwarded-for") : "";
  return std::format("from {} {:.64}", exchange.request.peer, chain.substr(chain.rfind(',') + 1));
}

// A browser's POST must bring both our origin and the session's own token.
bool is_forged(Exchange& exchange) {
  const wire::Request& request = exchange.request;
  if (request.method != "POST" || exchange.visitor().session.empty()) return false;
  if (!exchange.is_api()) exchange.form = wire::Fields::parse(request.body);
  const std::string token = exchange.is_api() ? request.header("landfall-csrf") : exchange.form["csrf"];
  exchange.form.values.erase("csrf");
  return request.header("origin").empty() || !operations::is_same_secret(token, exchange.visitor().csrf);
}

wire::Response with_header(wire::Response response, std::string name, std::string value) {
  response.headers.emplace_back(std::move(name), std::move(value));
  return response;
}

wire::Response dispatch(Exchange& exchange) {
  static const std::vector<Route> kRoutes = [] {
    std::vector<Route> routes = page_routes();
    routes.append_range(api_routes());
    return routes;
  }();
  const wire::Request& request = exchange.request;
  const auto route = std::ranges::find_if(
      kRoutes, [&](const Route& each) { return each.method == request.method && fits_route(each.pattern, exchange); });
  if (route == kRoutes.end() || !route->is_public) {
    if (!exchange.signed_in && !exchange.is_api()) return sign_in_page(exchange, 401);
    if (!exchange.signed_in) {
      return with_header(refuse(exchange, {401, "the request has no token or session that is in force",
                                           "Send `Authorization: Bearer TOKEN`.", Failure::kDenied}),
                         "WWW-Authenticate", "Bearer");
    }
    if (route == kRoutes.end()) return refuse(exchange, not_found());
    if (is_forged(exchange)) {
      exchange.estate.clear();
      return refuse(exchange, {403, "the request did not come from a page of this session",
                               "Load the page again, and repeat it.", Failure::kDenied});
    }
  }
  Result<wire::Response> response = route->handler(exchange);
  return response ? *std::move(response) : refuse(exchange, refusal_for(exchange, response.error()));
}

wire::Response admit_and_dispatch(Console& console, const wire::Request& request) {
  const auto turn_away = [](const Refusal& refusal) { return json_response(refusal.to_json(), refusal.status); };
  if (!console.site.admits_host(request.header("host")))
    return turn_away({421, "this console does not go by that host name", "Its operator sets one with --public-url."});
  if (request.headers.contains("origin") && !console.site.admits_origin(request.header("origin")))
    return turn_away({403, "the request comes from a page of another site", "", Failure::kDenied});
  Exchange exchange(console, request);
  exchange.signed_in = identify(exchange);
  if (!console.rate_limit.admits(rate_key(exchange), console.uptime.seconds()))
    return with_header(turn_away({429, "too many requests", "Wait a second.", Failure::kFailed}), "Retry-After", "1");
  return dispatch(exchange);
}
}  // namespace

wire::Response respond(Console& console, const wire::Request& request) {
  wire::Response response = admit_and_dispatch(console, request);
  for (const auto& [name, value] : kSafetyHeaders) {
    if (!std::ranges::contains(response.headers | std::views::keys, name)) response.headers.emplace_back(name, value);
  }
  if (console.site.is_encrypted()) response.headers.emplace_back("Strict-Transport-Security", "max-age=31536000");
  return response;
}
}  // namespace landfall::console

#include <re2/re2.h>

#include "frontends/http/access/cookies.h"
#include "frontends/http/pages/handlers.h"
#include "operations/console/secrets.h"
#include "operations/console/tokens.h"

namespace landfall::console {
namespace {
constexpr control::Instant kSignInSeconds = 600;

// Anything else could lead to another site, or break out of a header.
std::string own_page_or_home(const std::string& path) {
  return RE2::FullMatch(path, R"(/estates(/[\w-]{1,64}){1,5})") ? path : "/";
}

wire::Response open_session(Exchange& exchange, control::Identity identity, const std::string& page) {
  Console& console = exchange.console;
  if (exchange.signed_in) console.sessions.close(*exchange.signed_in);
  wire::Response response = redirect_to(page);
  Cookie(console.site, "session")
      .set(response, console.sessions.open(std::move(identity), control::now()), Sessions::kLongestSeconds);
  return response;
}
}  // namespace

Result<wire::Response> get_sign_in(Exchange& exchange) {
  const std::string link = exchange.request.query["link"];
  if (link.empty()) return sign_in_page(exchange, 200);
  if (!exchange.console.provider && operations::use_sign_in_link(exchange.console.workspace, link))
    return open_session(exchange, control::local_identity(), "/");
  if (exchange.signed_in) return redirect_to("/");
  return sign_in_page(exchange, 401, "that link has been used or has expired");
}

Result<wire::Response> get_provider_start(Exchange& exchange) {
  if (!exchange.console.provider) return redirect_to("/signin");
  const std::string seed = operations::random_secret();
  wire::Response response = redirect_to(exchange.console.provider->sign_in_url(seed));
  Cookie(exchange.console.site, "sign-in")
      .set(response, seed + own_page_or_home(exchange.request.query["back"]), kSignInSeconds);
  return response;
}

Result<wire::Response> get_provider_callback(Exchange& exchange) {
  if (!exchange.console.provider) return redirect_to("/signin");
  const Cookie cookie(exchange.console.site, "sign-in");
  const std::string begun = cookie.read(exchange.request);
  const std::string seed = begun.substr(0, begun.find('/'));
  Result<control::Identity> identity = exchange.console.provider->finish(seed, exchange.request.query);
  wire::Response response =
      identity ? open_session(exchange, *std::move(identity), own_page_or_home(begun.substr(seed.size())))
               : sign_in_page(exchange, 401, identity.error().message);
  cookie.clear(response);
  return response;
}

Result<wire::Response> post_sign_out(Exchange& exchange) {
  exchange.console.sessions.close(exchange.visitor());
  wire::Response response = redirect_to("/signin");
  Cookie(exchange.console.site, "session").clear(response);
  return response;
}
}  // namespace landfall::console

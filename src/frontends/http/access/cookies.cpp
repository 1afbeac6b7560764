#include "frontends/http/access/cookies.h"

#include <ranges>

#include "base/sha256.h"
#include "base/strings.h"

namespace landfall::console {
// Browsers share cookies between the ports of a host, so each site's have their own names.
Cookie::Cookie(const wire::Site& site, std::string_view purpose)
    : name_(std::format("{}landfall-{}-{:.8}", site.is_encrypted() ? "__Host-" : "", purpose, sha256(site.url()))),
      is_secure_(site.is_encrypted()) {}

std::string Cookie::read(const wire::Request& request) const {
  const std::string header = request.header("cookie");
  for (const auto part : header | std::views::split(';')) {
    const std::string_view pair = trim(std::string_view(part));
    if (pair.starts_with(name_ + "=")) return std::string(pair.substr(name_.size() + 1));
  }
  return {};
}

void Cookie::set(wire::Response& response, std::string_view value, control::Instant seconds) const {
  response.headers.emplace_back("Set-Cookie", std::format("{}={}; Path=/; Max-Age={}; HttpOnly; SameSite=Lax{}", name_,
                                                          value, seconds, is_secure_ ? "; Secure" : ""));
}
}  // namespace landfall::console

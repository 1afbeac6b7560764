#include "base/http/url.h"

#include <arpa/inet.h>
#include <curl/curl.h>

#include <memory>

#include "base/percent.h"
#include "base/strings.h"

namespace landfall::http {
namespace {
std::string url_part(CURLU* url, CURLUPart part) {
  char* text = nullptr;
  if (curl_url_get(url, part, &text, CURLU_DEFAULT_PORT) != CURLUE_OK) return {};
  const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
  return text;
}

bool is_loopback(const std::string& host) {
  in_addr address{};
  if (inet_pton(AF_INET, host.c_str(), &address) == 1) return ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET;
  return is_one_of(host, {"localhost", "[::1]"});
}
}  // namespace

Result<Url> parse_url(const std::string& text) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url(curl_url(), curl_url_cleanup);
  const CURLUcode code = text.contains('\0')
                             ? CURLUE_MALFORMED_INPUT
                             : curl_url_set(url.get(), CURLUPART_URL, text.c_str(), CURLU_DISALLOW_USER);
  if (code != CURLUE_OK) return fail(Failure::kBadInput, "cannot use the URL: {}", to_lower(curl_url_strerror(code)));
  const std::string scheme = url_part(url.get(), CURLUPART_SCHEME);
  if (!is_one_of(scheme, {"http", "https"})) {
    return fail(Failure::kBadInput, "cannot use the URL: it does not begin with http:// or https://");
  }
  const std::string host = to_lower(url_part(url.get(), CURLUPART_HOST));
  return Url{.origin = std::format("{}://{}:{}", scheme, host, url_part(url.get(), CURLUPART_PORT)),
             .encrypted = scheme == "https",
             .loopback = is_loopback(host)};
}

Result<Url> parse_url_for_secrets(const std::string& text) {
  Url url = LF_TRY(parse_url(text));
  if (!url.encrypted && !url.loopback) {
    return with_hint(fail(Failure::kBadInput, "cannot send a secret to {} without encryption", url.origin),
                     "Use an https:// URL.");
  }
  return url;
}

std::string form_encode(std::initializer_list<std::pair<std::string_view, std::string_view>> fields) {
  std::string form;
  for (const auto& [name, value] : fields) {
    form += std::format("{}{}={}", form.empty() ? "" : "&", percent_encode(name), percent_encode(value));
  }
  return form;
}
}  // namespace landfall::http

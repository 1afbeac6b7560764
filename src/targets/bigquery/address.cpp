#include "targets/bigquery/address.h"

#include <re2/re2.h>

#include <ranges>

#include "base/http/url.h"
#include "base/percent.h"

namespace landfall::bigquery {
namespace {
bool is_googles(const http::Url& url) { return url.encrypted && url.origin.ends_with(".googleapis.com:443"); }

Result<> set_option(Address& address, std::string_view name, const std::string& value) {
  const Result<http::Url> url = http::parse_url(value);
  if (name == "location") {
    if (!RE2::FullMatch(value, "[A-Za-z][A-Za-z0-9-]{1,62}"))
      return fail(Failure::kBadInput, "the target's location must be a region, such as EU or us-east1");
    address.location = value;
  } else if (name == "endpoint") {
    if (!url || !(url->loopback || is_googles(*url)))
      return fail(Failure::kBadInput,
                  "the target's endpoint must be an https URL under googleapis.com, or on this machine");
    address.endpoint = url->origin;
  } else if (name == "metadata") {
    if (value != "on" && !(url && url->loopback))
      return fail(Failure::kBadInput, "the target's option metadata must be \"on\", or a URL on this machine");
    address.metadata = url ? url->origin : "http://metadata.google.internal";
  } else {
    return with_hint(fail(Failure::kBadInput, "the target has an option other than location, endpoint and metadata"),
                     "Credentials go in --target-credentials.");
  }
  return {};
}
}  // namespace

Result<Address> parse_address(const std::string& url) {
  Address address{.url = url, .endpoint = "https://bigquery.googleapis.com"};
  std::string options;
  if (!RE2::FullMatch(url, R"(bigquery://((?:[a-z0-9.-]{1,63}:)?[a-z][a-z0-9-]{0,62})/(\w{1,1000})(?:\?(.*))?)",
                      &address.project, &address.dataset, &options)) {
    return with_hint(
        fail(Failure::kBadInput, "the target is not of the form bigquery://PROJECT/DATASET"),
        "A project's id has lower-case letters, digits and hyphens; a dataset's has letters, digits and underscores.");
  }
  for (const auto part : std::views::split(options, '&')) {
    const std::string_view option(part);
    const std::string_view name = option.substr(0, option.find('='));
    LF_TRY(set_option(address, name,
                      percent_decode(option.substr(std::min(name.size() + 1, option.size()))).value_or("")));
  }
  if (!address.metadata.empty() && !is_same_service("https://bigquery.googleapis.com", address.endpoint) &&
      !LF_TRY(http::parse_url(address.metadata)).loopback)
    return fail(Failure::kBadInput, "a token from the cloud's metadata service is sent only to googleapis.com");
  return address;
}

bool is_same_service(const std::string& endpoint, const std::string& url) {
  const Result<http::Url> own = http::parse_url(endpoint);
  const Result<http::Url> other = http::parse_url(url);
  return own && other && (own->origin == other->origin || (is_googles(*own) && is_googles(*other)));
}
}  // namespace landfall::bigquery

#include "frontends/wire/site.h"

#include "base/http/url.h"
#include "base/strings.h"

namespace landfall::wire {
Site Site::loopback(int port, bool encrypted) {
  Site site;
  site.encrypted_ = encrypted;
  for (const std::string_view host : {"127.0.0.1", "localhost", "[::1]"}) site.add(std::format("{}:{}", host, port));
  return site;
}

Result<Site> Site::at(const std::string& url) {
  const http::Url parsed = LF_TRY(http::parse_url(url));
  Site site;
  site.encrypted_ = parsed.encrypted;
  site.add(parsed.origin.substr(site.scheme().size()));
  if (site.admits_origin(url.ends_with('/') ? url.substr(0, url.size() - 1) : url)) return site;
  return fail(Failure::kBadInput, "cannot use the URL: it must end after the host or the port, as {} does", site.url());
}

void Site::add(const std::string& host_and_port) {
  if (host_and_port.ends_with(encrypted_ ? ":443" : ":80"))
    hosts_.push_back(host_and_port.substr(0, host_and_port.rfind(':')));
  hosts_.push_back(host_and_port);
}

bool Site::admits_host(std::string_view host) const { return std::ranges::contains(hosts_, to_lower(host)); }

bool Site::admits_origin(std::string_view origin) const {
  return to_lower(origin).starts_with(scheme()) && admits_host(origin.substr(scheme().size()));
}
}  // namespace landfall::wire

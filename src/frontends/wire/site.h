// The addresses under which a server may be reached. Checking Host defeats DNS rebinding, and checking Origin keeps
// out the pages of other sites.
#pragma once
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace landfall::wire {
class Site {
 public:
  // 127.0.0.1, localhost and [::1], on that port alone.
  static Site loopback(int port, bool encrypted = false);
  // Fails unless `url` is an origin, such as "https://landfall.example.com".
  [[nodiscard]] static Result<Site> at(const std::string& url);

  // Each takes the header's value. An empty one is not admitted.
  [[nodiscard]] bool admits_host(std::string_view host) const;
  [[nodiscard]] bool admits_origin(std::string_view origin) const;

  // The first of its origins, with no default port and no final slash.
  [[nodiscard]] std::string url() const { return scheme() + hosts_.front(); }
  [[nodiscard]] bool is_encrypted() const { return encrypted_; }

 private:
  [[nodiscard]] std::string scheme() const { return encrypted_ ? "https://" : "http://"; }
  void add(const std::string& host_and_port);

  bool encrypted_ = false;
  std::vector<std::string> hosts_;
};
}  // namespace landfall::wire

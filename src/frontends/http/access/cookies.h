#pragma once
#include <string>

#include "control/clock.h"
#include "frontends/wire/message.h"
#include "frontends/wire/site.h"

namespace landfall::console {
// One of the site's cookies, which no script can read and no other site's form sends.
class Cookie {
 public:
  Cookie(const wire::Site& site, std::string_view purpose);

  // Empty if the request has none.
  [[nodiscard]] std::string read(const wire::Request& request) const;
  // `value` must need no quoting.
  void set(wire::Response& response, std::string_view value, control::Instant seconds) const;
  void clear(wire::Response& response) const { set(response, "", 0); }

 private:
  std::string name_;
  bool is_secure_;
};
}  // namespace landfall::console

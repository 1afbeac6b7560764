#pragma once
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "control/clock.h"
#include "control/identity.h"

namespace landfall::console {
// Whoever sent a request.
struct Visitor {
  control::Identity identity;
  std::string session;  // the hash of its cookie; empty for a script
  std::string csrf;     // must come with each of a session's POSTs
};

// The people who are signed in. They live in memory, so a restart signs all out. Safe from any thread.
class Sessions {
 public:
  static constexpr control::Instant kLongestSeconds = control::Instant{12} * 60 * 60;

  // Returns the cookie's value. A person's oldest session makes room for this one, if they have many.
  std::string open(control::Identity identity, control::Instant now);
  std::optional<Visitor> find(const std::string& cookie, control::Instant now);
  void close(const Visitor& visitor);
  bool is_open(const Visitor& visitor);

 private:
  struct Session {
    Visitor visitor;
    control::Instant expires = 0;
  };

  std::mutex mutex_;
  std::map<std::string, Session> sessions_;
};
}  // namespace landfall::console

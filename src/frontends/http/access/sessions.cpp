#include "frontends/http/access/sessions.h"

#include <algorithm>
#include <ranges>

#include "base/sha256.h"
#include "operations/console/secrets.h"

namespace landfall::console {
std::string Sessions::open(control::Identity identity, control::Instant now) {
  constexpr std::ptrdiff_t kMostForOnePerson = 100;
  std::string cookie = operations::random_secret();
  const std::string key = sha256(cookie);
  const std::scoped_lock lock(mutex_);
  std::erase_if(sessions_, [&](const auto& entry) { return entry.second.expires <= now; });
  auto own = sessions_ | std::views::values |
             std::views::filter([&](const Session& each) { return each.visitor.identity.name == identity.name; });
  if (std::ranges::distance(own) >= kMostForOnePerson)
    sessions_.erase(std::ranges::min(own, {}, &Session::expires).visitor.session);
  identity.at_terminal = true;
  sessions_[key] = {{std::move(identity), key, operations::random_secret()}, now + kLongestSeconds};
  return cookie;
}

std::optional<Visitor> Sessions::find(const std::string& cookie, control::Instant now) {
  const std::scoped_lock lock(mutex_);
  const auto found = sessions_.find(sha256(cookie));
  if (found == sessions_.end() || found->second.expires <= now) return std::nullopt;
  return found->second.visitor;
}

void Sessions::close(const Visitor& visitor) {
  const std::scoped_lock lock(mutex_);
  sessions_.erase(visitor.session);
}

bool Sessions::is_open(const Visitor& visitor) {
  const std::scoped_lock lock(mutex_);
  return sessions_.contains(visitor.session);
}
}  // namespace landfall::console

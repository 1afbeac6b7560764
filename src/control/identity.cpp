#include "control/identity.h"

#include <pwd.h>
#include <unistd.h>

#include <cstdlib>
#include <format>

namespace landfall::control {
std::string Identity::label() const {
  const std::string person = claimed_name.empty() ? name : std::format("{} (as {})", claimed_name, name);
  return is_model ? "a model for " + person : person;
}

Identity local_identity() {
  static const Identity kLocal = [] {
    const uid_t user = geteuid();
    const passwd* account = getpwuid(user);
    Identity identity{.name = account != nullptr ? account->pw_name : std::format("uid {}", user), .is_local = true};
    const char* behind = std::getenv("SUDO_USER");
    if (behind != nullptr && identity.name != behind) identity.claimed_name = behind;
    return identity;
  }();
  return kLocal;
}
}  // namespace landfall::control

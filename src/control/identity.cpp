#include "control/identity.h"

#include <pwd.h>
#include <unistd.h>

#include <cstdlib>
#include <format>
#include <random>

namespace landfall::control {
std::string Identity::label() const {
  const std::string person = claimed_name.empty() ? name : std::format("{} (as {})", claimed_name, name);
  return is_model ? std::format("{} for {}", model.empty() ? "a model" : "the model " + model, person) : person;
}

std::vector<std::string> Identity::names() const {
  return claimed_name.empty() ? std::vector{name} : std::vector{name, claimed_name};
}

std::string random_word(std::size_t length) {
  constexpr std::string_view kAlphabet = "abcdefghjkmnpqrstuvwxyz23456789";
  std::random_device random;
  std::uniform_int_distribution<std::size_t> pick(0, kAlphabet.size() - 1);
  std::string word;
  while (word.size() < length) word += kAlphabet[pick(random)];
  return word;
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

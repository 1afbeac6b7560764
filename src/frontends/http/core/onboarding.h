// Adding an estate from a browser or a script. Its folders, hosts and secrets must all be among those that the
// operator allowed, and its URLs are put together here, so that nobody can add an option to one.
#pragma once
#include "frontends/http/core/exchange.h"

namespace landfall::console {
// None of them takes a password.
std::span<const operations::Parameter> onboarding_parameters();
bool is_sound_answer(const Exchange& exchange, std::string_view name, std::string_view value);
[[nodiscard]] Result<> check_may_onboard(const Exchange& exchange);

enum class Onboarding : std::uint8_t {
  kTestSource,  // the other answers may be missing
  kTest,
  kCreate,
};
// Gives what was found at each end, and the estate's file. No error quotes an answer.
[[nodiscard]] Result<Json> onboard(const Exchange& exchange, const operations::Arguments& answers, Onboarding how);
}  // namespace landfall::console

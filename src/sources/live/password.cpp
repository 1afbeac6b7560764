#include "sources/live/password.h"

#include "base/secret.h"

namespace landfall::live {
rows::Notice Password::notice() const { return {.message = "the source's password came from " + origin}; }

Error Password::explain(Error refusal) const {
  refusal.hint = secret ? std::format("The password came from {}.", origin)
                        : std::format(
                              "No password was given, so it was looked for in {}. Give one with --source-password "
                              "env:NAME, file:PATH or command:COMMAND.",
                              origin);
  return refusal;
}

Result<> check_password_reference(std::string_view reference) {
  if (is_secret_reference(reference)) return {};
  return fail(Failure::kBadInput, "source_password must be env:NAME, file:PATH or command:COMMAND, not the password");
}

Result<Password> find_password(const std::optional<std::string>& in_url, std::string_view reference,
                               std::string_view usual_place) {
  if (in_url) return Password{in_url, "its URL"};
  if (reference.empty()) return Password{std::nullopt, std::string(usual_place)};
  LF_TRY(check_password_reference(reference));
  const auto [text, origin] = LF_TRY(read_secret(reference, "source_password"));
  if (text.empty() || text.contains('\0')) return fail(Failure::kBadInput, "there is no password in {}", origin);
  return Password{text, origin};
}
}  // namespace landfall::live

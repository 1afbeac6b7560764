// What lets a script or the local user into the console. The workspace keeps only a hash of each secret.
#pragma once
#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"

namespace landfall::operations {
// Of a script's identity. No person's name may begin so.
inline constexpr std::string_view kTokenPrefix = "token:";

// "token:NAME", if the token is known, and neither expired nor revoked.
std::optional<std::string> token_holder(const std::string& workspace, std::string_view token);

// Records where the console is, for later links.
[[nodiscard]] Result<> record_console_url(const std::string& workspace, const std::string& url);
// A URL that signs the local user in once, within an hour.
[[nodiscard]] Result<std::string> make_sign_in_link(const std::string& workspace);
// True for only one caller.
bool use_sign_in_link(const std::string& workspace, std::string_view secret);
}  // namespace landfall::operations

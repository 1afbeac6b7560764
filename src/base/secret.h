// Secrets that are given by reference: "env:NAME", "file:PATH" or "command:SHELL COMMAND".
#pragma once
#include <string>
#include <string_view>

#include "base/result.h"

namespace landfall {
struct Secret {
  std::string text;    // empty if the variable is not set
  std::string origin;  // fit to show, such as "the environment variable DB_PASSWORD"
};

bool is_secret_reference(std::string_view text);

// Follows the reference, and drops the line end after a file's content or a command's output. Errors name `setting`,
// and never repeat the reference, which may be the secret itself by mistake.
[[nodiscard]] Result<Secret> read_secret(std::string_view reference, std::string_view setting);
}  // namespace landfall

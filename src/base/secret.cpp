#include "base/secret.h"

#include <cstdlib>

#include "base/files.h"
#include "base/process.h"
#include "base/strings.h"

namespace landfall {
namespace {
std::string without_line_end(std::string text) {
  if (text.ends_with('\n')) text.erase(text.size() - (text.ends_with("\r\n") ? 2 : 1));
  return text;
}
}  // namespace

bool is_secret_reference(std::string_view text) {
  const std::size_t colon = text.find(':');
  return is_one_of(text.substr(0, colon), {"env", "file", "command"}) && colon < text.size() - 1;
}

Result<Secret> read_secret(std::string_view reference, std::string_view setting) {
  if (!is_secret_reference(reference)) {
    return fail(Failure::kBadInput, "{} must be env:NAME, file:PATH or command:COMMAND, not the secret", setting);
  }
  const std::string subject(reference.substr(reference.find(':') + 1));
  if (reference.starts_with("env:")) {
    const char* value = std::getenv(subject.c_str());
    return Secret{value == nullptr ? "" : value, "the environment variable " + subject};
  }
  if (reference.starts_with("file:"))
    return Secret{without_line_end(LF_TRY(read_file(subject))), "the file " + subject};
  // What the command printed is not shown, since it may hold the secret.
  const Finished finished = LF_TRY(run_command({.arguments = {"sh", "-c", subject}}));
  if (finished.status != 0) {
    return with_hint(fail(Failure::kBadInput, "the command of {} ended with status {}", setting, finished.status),
                     "Run it in a shell to see why.");
  }
  return Secret{without_line_end(finished.output), std::format("the command of {}", setting)};
}
}  // namespace landfall

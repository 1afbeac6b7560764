#include "frontends/cli/terminal_caller.h"

#include <poll.h>
#include <unistd.h>

#include "base/cancellation.h"
#include "frontends/cli/output.h"

namespace landfall::cli {
namespace {
bool person_is_present() { return isatty(STDIN_FILENO) == 1 && isatty(STDERR_FILENO) == 1; }

// Nothing at the end of input or after an interruption.
std::optional<std::string> read_answer(const std::stop_token& stop) {
  constexpr int kPollMilliseconds = 100;
  std::string line;
  while (!stop.stop_requested()) {
    pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
    if (poll(&input, 1, kPollMilliseconds) <= 0) continue;
    char typed = 0;
    if (read(STDIN_FILENO, &typed, 1) != 1) break;
    if (typed == '\n') return line;
    line += typed;
  }
  show(stderr, "\n");
  return std::nullopt;
}
}  // namespace

control::Identity TerminalCaller::identity() const {
  control::Identity identity = control::local_identity();
  identity.at_terminal = person_is_present();
  return identity;
}

std::optional<std::string> TerminalCaller::ask(std::string_view text) {
  if (!person_is_present()) return std::nullopt;
  const std::stop_token stop = stop_token();
  show(stderr, text);
  return read_answer(stop);
}

std::stop_token TerminalCaller::stop_token() { return stop_on_interrupt(); }
}  // namespace landfall::cli

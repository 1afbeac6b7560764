// Child processes. No shell is involved, so arguments stay as they are.
#pragma once
#include <sys/types.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/descriptor.h"

namespace landfall {
struct Account {
  uid_t user = 0;
  gid_t group = 0;
};

struct Command {
  // The number under which the child finds `shared`.
  static constexpr int kSharedNumber = 3;

  std::vector<std::string> arguments;              // the program first; PATH is searched unless it holds a slash
  std::map<std::string, std::string> environment;  // besides what is inherited
  bool inherits_environment = true;
  std::string folder;              // empty: the current one
  std::optional<Account> account;  // only root may give one
  const Descriptor* shared = nullptr;
  const Descriptor* confinement = nullptr;  // see base/confinement.h
  bool detached = false;                    // in its own session, out of reach of the terminal's Ctrl-C
  int orphan_signal = 0;                    // sent to the child when the thread that started it ends
};

// A started program. Dropping this leaves it running.
class Child {
 public:
  // The three descriptors become its standard streams.
  [[nodiscard]] static Result<Child> start(const Command& command, const Descriptor& input, const Descriptor& output,
                                           const Descriptor& errors);

  // Its exit status, or 128 plus the signal that ended it.
  int wait();
  [[nodiscard]] bool has_ended();
  void send(int signal) const;

 private:
  explicit Child(pid_t id) : id_(id) {}
  void reap(int options);

  pid_t id_;
  std::optional<int> status_;
};

struct Finished {
  int status = 0;  // as `Child::wait` gives it
  std::string output;
  std::string errors;
};

// Runs a program to its end. One that cannot be started ends with status 127.
[[nodiscard]] Result<Finished> run_command(const Command& command, std::string_view input = {});

// `word` as one word of a POSIX shell command.
std::string quote_for_shell(std::string_view word);
}  // namespace landfall

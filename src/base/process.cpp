#include "base/process.h"

#include <fcntl.h>
#include <grp.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "base/confinement.h"
#include "base/strings.h"

namespace landfall {
namespace {
constexpr int kCannotStart = 127;

std::vector<std::string> environment_of(const Command& command) {
  std::vector<std::string> entries;
  for (const auto& [name, value] : command.environment) entries.push_back(name + "=" + value);
  for (char** entry = environ; command.inherits_environment && *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (!command.environment.contains(std::string(text.substr(0, text.find('='))))) entries.emplace_back(text);
  }
  return entries;
}

std::vector<char*> null_terminated(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

// Runs between fork and exec, where only system calls are safe.
bool prepare_child(const Command& command, std::span<int> descriptors) {
  const int count = static_cast<int>(descriptors.size());
  if (command.confinement != nullptr && !confine_this_process(*command.confinement)) return false;
  // Out of the way first, since one of them may have the number that another is about to take.
  for (int& descriptor : descriptors) descriptor = ::fcntl(descriptor, F_DUPFD, count);
  for (int number = 0; number < count; ++number) {
    if (::dup2(descriptors[number], number) < 0) return false;
  }
  ::closefrom(count);
  if (command.detached && ::setsid() < 0) return false;
  if (!command.folder.empty() && ::chdir(command.folder.c_str()) != 0) return false;
  if (const auto& account = command.account) {
    if (::setgroups(0, nullptr) != 0 || ::setgid(account->group) != 0 || ::setuid(account->user) != 0) return false;
  }
  return ::prctl(PR_SET_PDEATHSIG, command.orphan_signal) == 0;
}
}  // namespace

Result<Child> Child::start(const Command& command, const Descriptor& input, const Descriptor& output,
                           const Descriptor& errors) {
  std::vector<std::string> arguments = command.arguments;
  std::vector<std::string> environment = environment_of(command);
  const std::vector<char*> argv = null_terminated(arguments);
  const std::vector<char*> envp = null_terminated(environment);
  std::vector<int> descriptors{input.number(), output.number(), errors.number()};
  if (command.shared != nullptr) descriptors.push_back(command.shared->number());
  const std::string complaint = std::format("could not start \"{}\"\n", arguments.front());

  const pid_t id = ::fork();
  if (id < 0) return system_failure(std::format("start \"{}\"", arguments.front()));
  if (id > 0) return Child(id);
  if (prepare_child(command, descriptors)) ::execvpe(argv.front(), argv.data(), envp.data());
  std::ignore = ::write(STDERR_FILENO, complaint.data(), complaint.size());
  ::_exit(kCannotStart);
}

void Child::reap(int options) {
  int status = 0;
  if (status_ || TEMP_FAILURE_RETRY(::waitpid(id_, &status, options)) != id_) return;
  status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int Child::wait() {
  reap(0);
  return status_.value_or(kCannotStart);
}

bool Child::has_ended() {
  reap(WNOHANG);
  return status_.has_value();
}

void Child::send(int signal) const {
  if (!status_) ::kill(id_, signal);
}

Result<Finished> run_command(const Command& command, std::string_view input) {
  // Files rather than pipes: nothing has to be drained while the program runs.
  std::array<Descriptor, 3> streams;
  for (Descriptor& stream : streams) stream = LF_TRY(Descriptor::nameless(P_tmpdir));
  LF_TRY(streams[0].write(input));
  ::lseek(streams[0].number(), 0, SEEK_SET);
  Finished finished;
  finished.status = LF_TRY(Child::start(command, streams[0], streams[1], streams[2])).wait();
  finished.output = LF_TRY(streams[1].read_from(0));
  finished.errors = LF_TRY(streams[2].read_from(0));
  return finished;
}

std::string quote_for_shell(std::string_view word) {
  const auto is_plain = [](char c) { return is_letter(c) || is_digit(c) || std::string_view("/._-:@").contains(c); };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}
}  // namespace landfall

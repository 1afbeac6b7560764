#include "support/mariadb.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "base/percent.h"
#include "base/process.h"
#include "support/folder.h"
#include "support/must.h"

namespace landfall::test {
namespace {
bool& keeps_binary_log() {
  static bool keeps = false;
  return keeps;
}

class MariaDbServer {
 public:
  MariaDbServer() : process_(start()) {
    while (run("mysql", "DO 1").status != 0) {
      if (process_.has_ended()) throw std::runtime_error("MariaDB did not start: " + folder_.read("log"));
      std::this_thread::sleep_for(std::chrono::milliseconds(30));
    }
    run("mysql",
        std::format("CREATE USER {}@localhost IDENTIFIED BY '{}'", MariaDb::kReader, MariaDb::kReaderPassword));
  }
  MariaDbServer(const MariaDbServer&) = delete;
  ~MariaDbServer() {
    process_.send(SIGKILL);
    process_.wait();
  }

  [[nodiscard]] std::string socket() const { return folder_.path("socket"); }

  Finished run(const std::string& database, const std::string& script) const {
    return must(run_command({.arguments = {"mariadb", "--no-defaults", "--socket=" + socket(), "--protocol=socket",
                                           "--user=root", "--password=", "--batch", "--raw", "--skip-column-names",
                                           "--default-character-set=utf8mb4", "--max-allowed-packet=1G", database}},
                            script));
  }

 private:
  // The program first, and then what both programs need.
  [[nodiscard]] Command with_options(const std::string& program, const std::vector<std::string>& more) const {
    Command command{.arguments = {program, "--no-defaults", "--datadir=" + folder_.path("data"),
                                  "--tmpdir=" + folder_.path(), "--innodb-log-file-size=16M",
                                  "--innodb-flush-log-at-trx-commit=0", "--innodb-flush-method=nosync",
                                  "--innodb-use-native-aio=0", "--skip-innodb-doublewrite", "--debug-no-sync"},
                    .orphan_signal = SIGKILL};
    if (::geteuid() == 0) command.arguments.emplace_back("--user=root");
    command.arguments.append_range(more);
    return command;
  }

  Child start() {
    const Finished installed = must(run_command(
        with_options("mariadb-install-db", {"--auth-root-authentication-method=normal", "--skip-test-db"})));
    if (installed.status != 0) throw std::runtime_error("mariadb-install-db: " + installed.output + installed.errors);
    const Descriptor nothing = must(Descriptor::open("/dev/null", O_RDONLY));
    const Descriptor log = must(Descriptor::open(folder_.path("log"), O_WRONLY | O_CREAT));
    Command server =
        with_options("/usr/sbin/mariadbd", {"--socket=" + socket(), "--skip-networking", "--max-allowed-packet=1G"});
    if (keeps_binary_log())
      server.arguments.append_range(std::array{"--log-bin=log", "--server-id=1", "--binlog-format=ROW"});
    return must(Child::start(server, nothing, log, log));
  }

  Folder folder_;
  Child process_;
};

const MariaDbServer& shared_mariadb() {
  static const MariaDbServer server;
  return server;
}

std::string rows_of(Finished finished) {
  if (finished.status != 0) throw std::runtime_error(finished.errors);
  std::ranges::replace(finished.output, '\t', '|');
  if (finished.output.ends_with('\n')) finished.output.pop_back();
  return std::move(finished.output);
}
}  // namespace

void MariaDb::keep_binary_log() { keeps_binary_log() = true; }

MariaDb::MariaDb() {
  static int count = 0;
  name_ = std::format("test{}", ++count);
  rows_of(shared_mariadb().run("mysql", std::format("CREATE DATABASE {0} CHARACTER SET utf8mb4; "
                                                    "GRANT SELECT, SHOW VIEW, TRIGGER, EVENT ON {0}.* TO {1}@localhost",
                                                    name_, kReader)));
}

std::string MariaDb::socket() { return shared_mariadb().socket(); }

std::string MariaDb::url(const std::string& user) const {
  return std::format("mysql://{}@/{}?socket={}", user, name_, percent_encode(socket(), "/"));
}

std::string MariaDb::query(const std::string& script) const { return rows_of(shared_mariadb().run(name_, script)); }
}  // namespace landfall::test

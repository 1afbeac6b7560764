#include "weekend/weekend_test.h"

#include <fcntl.h>

#include <csignal>
#include <thread>

#include "base/files.h"
#include "base/stopwatch.h"
#include "support/terminal.h"
#include "targets/postgres/cluster.h"

namespace landfall::test {
namespace {
const postgres::Cluster& logged_cluster() {
  static const Folder folder;
  static const postgres::Cluster cluster =
      must(postgres::Cluster::start(folder.path(), postgres::Cluster::Purpose::kLoggedScratch));
  return cluster;
}

Finished succeeded(Finished finished) {
  if (finished.status == 0) return finished;
  throw std::runtime_error(std::format("exit status {}: {}{}", finished.status, finished.output, finished.errors));
}
}  // namespace

Background::Background(Command command) : child_(start(std::move(command))) {}

Child Background::start(Command command) const {
  command.orphan_signal = SIGKILL;
  const Descriptor nothing = must(Descriptor::open("/dev/null", O_RDONLY));
  const Descriptor log = must(Descriptor::open(folder_.path("log"), O_WRONLY | O_CREAT | O_APPEND));
  return must(Child::start(command, nothing, log, log));
}

void Background::kill() {
  if (!child_.has_ended()) child_.send(SIGKILL);
  child_.wait();
}

Finished Background::end(bool interrupts) {
  if (interrupts && !child_.has_ended()) child_.send(SIGINT);
  await([&] { return child_.has_ended(); });
  return {child_.wait(), "", said()};
}

LoggedDatabase::LoggedDatabase(const std::string& script, const std::string& copied) {
  static int count = 0;
  name_ = std::format("source_{}", ++count);
  query_at(logged_cluster().url("postgres", "postgres"), std::format("CREATE DATABASE {} TEMPLATE {}", name_, copied));
  if (!script.empty()) query(script);
}

// The server has only so many slots.
LoggedDatabase::~LoggedDatabase() {
  Result<postgres::Connection> db = postgres::Connection::open(url());
  if (db)
    std::ignore = db->execute(
        "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE database = current_database()");
}

std::string LoggedDatabase::url(const std::string& role) const { return logged_cluster().url(role, name_); }

Finished LoggedDatabase::psql(const std::string& script, const std::string& folder) const {
  return must(run_command(
      {.arguments = {"psql", "-XqAt", "--set=ON_ERROR_STOP=1", "--file=-", url()}, .folder = folder}, script));
}

Finished WeekendTest::attempt(const std::vector<std::string>& arguments) const {
  return run_landfall(arguments, folder_.path());
}

Json WeekendTest::run(std::vector<std::string> arguments) const {
  arguments.emplace_back("--json");
  return Json::parse(succeeded(attempt(arguments)).output);
}

void WeekendTest::migrate(const std::string& source, const std::vector<std::string>& flags) const {
  std::vector<std::string> arguments = {"migrate", "--source", source, "--target", target_.url(), "--jobs", "2"};
  arguments.append_range(flags);
  run(arguments);
  const Json left = run({"accept"});
  for (const Json& item : left.at("items")) run({"accept", item.at("name")});
}

std::string WeekendTest::catch_up(std::vector<std::string> flags) const {
  flags.insert(flags.begin(), {"follow", "--until-quiet"});
  return succeeded(start(flags)->end()).errors;
}

void WeekendTest::await_no_lag() const {
  await([&] { return run({"status"}).at("follow").at("caught_up") == true; });
}

Finished WeekendTest::at_terminal(const std::vector<std::string>& arguments) const {
  return run_at_terminal(arguments, folder_.path(), run({"status"}).at("run").get<std::string>() + "\n");
}

void WeekendTest::go_live(std::vector<std::string> flags) const {
  std::vector<std::string> approval{"approve"};
  if (!flags.empty() && flags.front() == "--source") approval.insert(approval.end(), flags.begin(), flags.begin() + 2);
  succeeded(at_terminal(approval));
  flags.insert(flags.begin(), "cutover");
  run(flags);
}

std::unique_ptr<Background> WeekendTest::start(const std::vector<std::string>& arguments) const {
  Command command = landfall_command(arguments);
  command.folder = folder_.path();
  return std::make_unique<Background>(std::move(command));
}

std::string WeekendTest::staged(const std::string& table) {
  return target_.query(std::format(
      "SELECT format('%I.%I', schemaname, tablename) FROM pg_tables WHERE tablename = '{}' AND schemaname !~ 'records'",
      table));
}

std::string WeekendTest::way_back_script() const {
  return must(read_file(run({"status"}).at("way_back").at("script")));
}

std::string contents(const std::string& url, const std::string& schema) {
  postgres::Connection db = must(postgres::Connection::open(url));
  must(db.execute("SET TimeZone = 'UTC'"));
  std::string text;
  for (const std::string& table : must(db.query("SELECT quote_ident(relname) FROM pg_class WHERE relnamespace = "
                                                "$1::regnamespace AND relkind IN ('r', 'm') ORDER BY relname",
                                                {schema}))
                                      .column(0)) {
    text +=
        std::format("{}: {}\n", table,
                    must(db.value(std::format(
                        "SELECT count(*) || ' ' || coalesce(CASE WHEN sum(length(line)) < 2000 THEN string_agg(line, ' "
                        "' ORDER BY line) ELSE md5(string_agg(line, ' ' ORDER BY line)) END, '') "
                        "FROM (SELECT ROW(t.*)::text COLLATE \"C\" FROM {}.{} t) AS lines (line)",
                        schema, table))));
  }
  return text;
}

void await(const std::function<bool()>& condition) {
  for (const Stopwatch waited; !condition(); std::this_thread::sleep_for(std::chrono::milliseconds(30))) {
    if (waited.seconds() > 60) throw std::runtime_error("it did not come true in time");
  }
}

testing::AssertionResult exits(const Finished& finished, int status, std::string_view text) {
  if (finished.status == status && (finished.output + finished.errors).contains(text))
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << "status " << finished.status << ":\n" << finished.output << finished.errors;
}
}  // namespace landfall::test

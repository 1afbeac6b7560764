// The real program, killed in each state.
#include <fcntl.h>

#include <csignal>

#include "control/store.h"
#include "support/program.h"
#include "team/team_test.h"

namespace landfall::test {
namespace {
// A trigger in the store holds the program up as it tries to leave a state, when all the work of that state is done
// and none of it is recorded. That is where it is killed.
class Assassin {
 public:
  Assassin(const Folder& folder, std::string location) : folder_(folder), location_(std::move(location)) {}

  // Whether the kill came in `state`.
  bool kill_in(std::string_view state, const std::vector<std::string>& arguments) {
    control::Store store = must(control::Store::open(location_));
    set_trap(store, state);
    Command command = landfall_command(arguments);
    command.folder = folder_.path();
    const Descriptor log = must(Descriptor::open(folder_.path("log"), O_RDWR | O_CREAT | O_APPEND));
    Child child = must(Child::start(command, log, log, log));
    const auto is_there = [&] {
      const std::optional<control::Run> run = must(store.latest_run());
      return run && to_string(run->state) == state;
    };
    while (!child.has_ended() && !(is_there() && is_trapped(store))) usleep(5000);
    child.send(SIGKILL);
    const bool was_killed = child.wait() == 128 + SIGKILL;
    if (!is_sqlite())
      must(
          store.database().execute("SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = "
                                   "current_database() AND usename = current_user AND wait_event = 'PgSleep'"));
    must(store.database().execute(is_sqlite() ? "DROP TRIGGER trap" : "DROP FUNCTION trap CASCADE"));
    return was_killed && is_there();
  }

 private:
  [[nodiscard]] bool is_sqlite() const { return !location_.starts_with("postgres"); }

  // In SQLite, it shows as a write lock that is not given back.
  [[nodiscard]] bool is_trapped(control::Store& store) const {
    control::Database& database = store.database();
    if (!is_sqlite())
      return !must(database.query(
                       "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'"))
                  .empty();
    must(database.execute("PRAGMA busy_timeout = 150"));
    const bool is_free = database.transaction(control::Durable::kNo, [] { return Result<>(); }).has_value();
    must(database.execute("PRAGMA busy_timeout = 30000"));
    return !is_free;
  }

  void set_trap(control::Store& store, std::string_view state) const {
    must(store.database().execute(
        is_sqlite()
            ? std::format("CREATE TRIGGER trap BEFORE UPDATE ON runs WHEN old.state = '{}' BEGIN SELECT count(*) FROM "
                          "(WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n); END",
                          state)
            : std::format(
                  "CREATE FUNCTION trap() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(600); END'; "
                  "CREATE TRIGGER trap BEFORE UPDATE ON runs FOR EACH ROW WHEN (old.state = '{}') EXECUTE FUNCTION "
                  "trap()",
                  state)));
  }

  const Folder& folder_;
  std::string location_;
};

TEST_P(Team, ARunIsKilledAndResumedInEveryState) {
  run("registry deprecate", {{"card", "risk"}});  // makes the workspace
  Assassin assassin(folder_, store_location());
  const auto kill_in = [&](std::initializer_list<const char*> states, const std::vector<std::string>& arguments) {
    for (const char* state : states)
      ASSERT_TRUE(assassin.kill_in(state, arguments)) << state << "\n" << folder_.read("log");
  };
  const std::vector<std::string> resume = {"migrate", "--resume"};
  kill_in({"REQUESTED", "DISCOVERED", "ANALYZED", "RISK_ASSESSED", "PLANNED", "MIGRATING", "VALIDATING"}, resume);
  tamper("DELETE FROM invoices WHERE id = 11");
  kill_in({"FAILED", "INVESTIGATING", "REMEDIATING", "PASSED"}, resume);
  EXPECT_EQ(run("migrate", {{"resume", "true"}}).at("state"), "READY_FOR_APPROVAL");
  kill_in({"READY_FOR_APPROVAL"}, {"verify"});
  run("approve");
  kill_in({"APPROVED", "CUTOVER", "MONITORING"}, {"cutover"});
  EXPECT_EQ(run("cutover").at("state"), "COMPLETE");
  EXPECT_EQ(database_.query("SELECT count(*), sum(total) FROM shop.invoices"), "3|4324");
  kill_in({"COMPLETE"}, {"rollback"});
  EXPECT_EQ(run("rollback").at("state"), "ROLLED_BACK");
  kill_in({"ROLLED_BACK"}, {"discard"});
  EXPECT_EQ(run("discard").at("state"), "DISCARDED");
  EXPECT_EQ(run("runs").at("runs").size(), 1);
  EXPECT_EQ(run("incidents").at("incidents").back().at("kind"), "lost_rows");
  EXPECT_EQ(run("audit verify").at("intact"), true);
}
}  // namespace
}  // namespace landfall::test

// Following a real PostgreSQL.
#include <random>
#include <thread>

#include "weekend/weekend_test.h"

namespace landfall::test {
namespace {
using testing::HasSubstr;
using testing::Not;

constexpr const char* kShop = R"(
CREATE TABLE customers (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, mail text NOT NULL UNIQUE, notes text,
                        twice int GENERATED ALWAYS AS (id * 2) STORED);
CREATE TABLE orders (id int PRIMARY KEY, customer int REFERENCES customers ON DELETE CASCADE, total numeric);
CREATE TABLE visits (page text, seen json);
INSERT INTO customers (mail) SELECT 'c' || n FROM generate_series(1, 20) n;
INSERT INTO orders SELECT n, n % 20 + 1, n / 4.0 FROM generate_series(1, 60) n;
INSERT INTO visits VALUES ('a', '{}'), ('a', '{}'), ('b', NULL);
)";

class PostgresFollow : public WeekendTest {
 protected:
  // As a user would: the script that landfall prints is all that the source is given.
  void begin(const std::string& script) {
    if (!script.empty()) source_.query(script);
    ASSERT_TRUE(exits(source_.psql(run({"follow", "--script", "--source", source_.url()}).at("script")), 0, ""));
    migrate(source_.url());
  }
  void expect_equal_once_live() {
    go_live();
    EXPECT_EQ(contents(target_.url()), contents(source_.url()));
    EXPECT_EQ(slots(), "0");
  }
  [[nodiscard]] std::string slots() const {
    return source_.query("SELECT count(*) FROM pg_replication_slots WHERE database = current_database()");
  }

  LoggedDatabase source_;
};

TEST_F(PostgresFollow, EndsEqualUnderPgbenchThoughKilledAtRandom) {
  ASSERT_TRUE(exits(must(run_command({.arguments = {"pgbench", "-i", "-q", "--foreign-keys", source_.url()}})), 0, ""));
  ASSERT_TRUE(exits(source_.psql(run({"follow", "--script", "--source", source_.url()}).at("script")), 0, ""));
  Background traffic({.arguments = {"pgbench", "-n", "-c3", "--rate=150", "--time=600", source_.url()}});
  migrate(source_.url());
  std::mt19937 random(10);  // NOLINT(bugprone-random-generator-seed): the same pauses each time
  for (int life = 0; life < 6; ++life) {
    const auto follower = start({"follow"});
    std::this_thread::sleep_for(std::chrono::milliseconds(200 + random() % 900));
    ASSERT_FALSE(follower->has_ended()) << follower->said();
  }
  const auto follower = start({"follow"});
  await([&] { return run({"status"}).at("follow").value("links", 0) > 3; });
  EXPECT_EQ(run({"status"}).at("follow").at("caught_up"), false);
  traffic.kill();

  await_no_lag();
  expect_equal_once_live();
  const Finished followed = follower->end();
  // It may end while the cutover is still making its checks.
  EXPECT_EQ(followed.status, 0) << followed.errors;
  EXPECT_THAT(followed.errors, testing::ContainsRegex(" is (CUTOVER|MONITORING|COMPLETE)"));
  EXPECT_THAT(followed.errors, testing::AllOf(Not(HasSubstr("full pass")), Not(HasSubstr("foreign keys off"))));
  EXPECT_THAT(run({"status"}).at("notices").dump(), HasSubstr("unbroken chain"));
  // The digests that the chain has kept up are those of the rows.
  EXPECT_EQ(run({"rollback"}).at("losses"), Json::array());
}

TEST_F(PostgresFollow, TakesEveryKindOfChange) {
  begin(std::string(kShop) + R"(
    CREATE TYPE mood AS ENUM ('sad', 'glad');
    CREATE TABLE odd ("a ""b" text, n numeric, at timestamptz, bytes bytea, m mood, span interval, v int, PRIMARY KEY ("a ""b", n, at, bytes, m, span));
    CREATE TABLE parts (day date, id int, v text, PRIMARY KEY (day, id)) PARTITION BY RANGE (day);
    CREATE TABLE parts_1 PARTITION OF parts FOR VALUES FROM (MINVALUE) TO ('2024-01-01');
    CREATE TABLE parts_2 PARTITION OF parts DEFAULT;
    CREATE TABLE emptied (id int PRIMARY KEY); INSERT INTO emptied VALUES (1), (2);
    CREATE UNLOGGED TABLE scratch (id int PRIMARY KEY);
    CREATE TABLE audit (what text);
    CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO public.audit VALUES (TG_OP); RETURN NULL; END $$;
    CREATE TRIGGER noted AFTER INSERT OR UPDATE OR DELETE ON orders FOR EACH STATEMENT EXECUTE FUNCTION note();
    CREATE MATERIALIZED VIEW totals AS SELECT sum(total) FROM orders;
    INSERT INTO odd VALUES (E'x\\"{,}\n', 1.50, 'infinity', '\x00ff', 'sad', '1 day', 0), ('', 'NaN', '0044-03-15 BC', '', 'glad', '24:00', 0);
    INSERT INTO parts VALUES ('2023-05-05', 1, 'a'), ('2024-05-05', 2, 'b'))");
  postgres::Connection slow = must(postgres::Connection::open(source_.url()));
  must(slow.execute("BEGIN; UPDATE orders SET total = -1 WHERE id = 59"));
  source_.query("BEGIN; DELETE FROM orders WHERE id < 9; ROLLBACK");
  source_.query(R"(
    UPDATE orders SET id = id + 1000 WHERE id < 5;
    UPDATE customers SET notes = (SELECT string_agg(md5(n::text), '') FROM generate_series(1, 9000) n) WHERE id = 3;
    DELETE FROM customers WHERE id = 7; INSERT INTO customers (mail) VALUES ('c7');
    DELETE FROM visits WHERE ctid = (SELECT min(ctid) FROM visits); INSERT INTO visits VALUES ('c', '[1]');
    UPDATE odd SET v = 1; UPDATE odd SET n = 1.5 WHERE m = 'sad';
    UPDATE parts SET day = '2025-01-01' WHERE id = 1;
    TRUNCATE emptied; INSERT INTO emptied VALUES (2), (3); INSERT INTO scratch VALUES (1))");
  EXPECT_THAT(catch_up(),
              testing::AllOf(Not(HasSubstr("whole")), Not(HasSubstr("foreign keys off")), Not(HasSubstr("full pass"))));
  EXPECT_EQ(target_.query("SELECT total > 0 FROM " + staged("orders") + " WHERE id = 59"), "t");
  EXPECT_THAT(target_.psql("DELETE FROM " + staged("orders")).errors, HasSubstr("is sealed"));

  must(slow.execute("COMMIT"));
  source_.query("UPDATE customers SET notes = notes || '!' WHERE id = 3; REFRESH MATERIALIZED VIEW totals");
  catch_up();
  expect_equal_once_live();
  EXPECT_EQ(target_.query("INSERT INTO customers (mail) VALUES ('new') RETURNING id"), "22");
}

TEST_F(PostgresFollow, SwapsUniqueValuesAndNeverCascades) {
  begin(std::string(kShop) + R"(
    CREATE TABLE letters (id int PRIMARY KEY, mail text REFERENCES customers (mail) ON DELETE CASCADE DEFERRABLE);
    INSERT INTO letters VALUES (1, 'c5'))");
  source_.query(
      "UPDATE customers SET mail = 'x' WHERE id = 1; UPDATE customers SET mail = 'c1' WHERE id = 2; UPDATE customers "
      "SET mail = 'c2' WHERE id = 1");
  EXPECT_THAT(catch_up(), HasSubstr("foreign keys off"));
  // The letter stays, under another customer who has taken the address over.
  source_.query(R"(BEGIN; SET CONSTRAINTS ALL DEFERRED; UPDATE customers SET mail = 'gone' WHERE id = 5;
    DELETE FROM customers WHERE id = 5; INSERT INTO customers (mail) VALUES ('c5'); COMMIT)");
  EXPECT_THAT(catch_up(), HasSubstr("would cascade"));
  expect_equal_once_live();
  EXPECT_EQ(target_.query("SELECT count(*) FROM pg_constraint WHERE contype = 'f' AND convalidated"), "2");
}

TEST_F(PostgresFollow, TheGateWantsZeroLag) {
  begin(kShop);
  EXPECT_THAT(attempt({"status"}).output, HasSubstr("holding on to its log"));
  source_.query("UPDATE orders SET total = 0 WHERE id = 1");
  EXPECT_TRUE(exits(at_terminal({"approve"}), 4, "lags by 1 row"));
  EXPECT_THAT(catch_up(), HasSubstr("Keep staging current with"));
  ASSERT_TRUE(exits(at_terminal({"approve"}), 0, "APPROVED"));
  source_.query("SET synchronous_commit = off; UPDATE orders SET total = 0 WHERE id = 2");
  EXPECT_TRUE(exits(attempt({"cutover"}), 4, "lags by 1 row"));
  EXPECT_EQ(state(), "VALIDATING");

  const auto follower = start({"follow"});
  await([&] { return state() == "READY_FOR_APPROVAL"; });
  EXPECT_TRUE(exits(attempt({"follow"}), 1, "being followed already"));
  ASSERT_TRUE(exits(at_terminal({"approve"}), 0, "APPROVED"));
  source_.query("UPDATE orders SET total = 0 WHERE id = 3");
  await([&] { return state() == "READY_FOR_APPROVAL" && run({"status"}).at("busy") == false; });
  EXPECT_TRUE(exits(attempt({"cutover"}), 4, "no approval"));
  EXPECT_TRUE(exits(follower->end(true), 0, "approval is void"));
  expect_equal_once_live();
}

TEST_F(PostgresFollow, AGapOrTamperingForcesAFullPass) {
  begin(kShop);
  source_.query("DELETE FROM orders WHERE id = 1");
  source_.query(
      "SELECT pg_replication_slot_advance(slot_name, pg_current_wal_lsn()) FROM pg_replication_slots WHERE database = "
      "current_database()");
  EXPECT_TRUE(exits(at_terminal({"approve"}), 4, "chain of verified changes is broken"));
  EXPECT_THAT(catch_up(), HasSubstr("moved past changes that were not applied, so a full pass"));

  source_.query("ALTER PUBLICATION landfall DROP TABLE orders");
  source_.query("DELETE FROM orders WHERE id = 2");
  source_.query("ALTER PUBLICATION landfall ADD TABLE orders");
  EXPECT_THAT(catch_up(), HasSubstr("publication landfall has been changed"));

  target_.query(
      std::format("ALTER TABLE {0} DISABLE TRIGGER landfall_seal; DELETE FROM {0} WHERE id = 30; "
                  "ALTER TABLE {0} ENABLE ALWAYS TRIGGER landfall_seal",
                  staged("orders")));
  source_.query("DELETE FROM orders WHERE id = 3");
  EXPECT_THAT(catch_up(), HasSubstr("something other than `follow`"));
  // A rewrite leaves no rows in the log.
  source_.query("ALTER TABLE orders ALTER total TYPE numeric USING total + 1");
  catch_up();
  expect_equal_once_live();
}

TEST_F(PostgresFollow, DdlStopsItAndDiscardDropsTheSlot) {
  begin(kShop);
  const auto follower = start({"follow", "--warn-at", "1kB"});
  source_.query("CREATE TEMP TABLE passing (x int); DELETE FROM orders WHERE id = 1");
  await([&] { return target_.query("SELECT count(*) FROM " + staged("orders")) == "59"; });
  source_.query("ALTER TABLE orders ADD paid boolean");
  const Finished stopped = follower->end();
  EXPECT_TRUE(exits(stopped, 1, "table public.orders has a new column, paid"));
  EXPECT_THAT(stopped.errors, HasSubstr("warning: the source is holding on to"));
  EXPECT_THAT(run({"status"}).at("problem").get<std::string>(), HasSubstr("DDL"));
  EXPECT_EQ(slots(), "1");
  run({"discard"});
  EXPECT_EQ(slots(), "0");
}

TEST_F(PostgresFollow, PrintsWhatTheSourceNeedsAndBeginsLateWithAFullPass) {
  source_.query(std::string(kShop) + "CREATE ROLE mover LOGIN; GRANT pg_read_all_data TO mover");
  const Finished refused =
      attempt({"migrate", "--follow", "--source", source_.url("mover"), "--target", target_.url()});
  EXPECT_TRUE(exits(refused, 1, "ALTER ROLE mover REPLICATION"));
  const std::string script = folder_.read(".landfall/follow.sql");
  EXPECT_THAT(script, testing::ContainsRegex("visits REPLICA IDENTITY FULL;\nCREATE PUBLICATION landfall"));
  EXPECT_EQ(source_.query("SELECT count(*) FROM pg_publication") + slots(), "00");

  ASSERT_TRUE(exits(source_.psql(script), 0, ""));
  migrate(source_.url("mover"), {});
  source_.query("UPDATE visits SET page = 'z'");
  EXPECT_THAT(catch_up(), HasSubstr("not marked before the load"));
  source_.query("UPDATE orders SET total = 1");
  catch_up();
  run({"follow", "--stop"});
  EXPECT_EQ(slots(), "0");
  run({"verify"});
  expect_equal_once_live();
}

TEST_F(WeekendTest, AnExportCannotBeFollowed) {
  folder_.write("export/t.sql", "CREATE TABLE t (id NUMBER); INSERT INTO t VALUES (1);");
  EXPECT_TRUE(exits(attempt({"migrate", "--follow", "--source", "export", "--target", target_.url()}), 2,
                    "cannot follow an export"));
  EXPECT_TRUE(exits(attempt({"follow", "--workspace", "nowhere"}), 2, "no workspace"));
}
}  // namespace
}  // namespace landfall::test

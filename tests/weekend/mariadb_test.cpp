// Following a real MariaDB, and going back to it.
#include "support/mariadb.h"

#include <random>
#include <thread>

#include "weekend/weekend_test.h"

namespace landfall::test {
namespace {
class MariaDbFollow : public WeekendTest {
 protected:
  static void SetUpTestSuite() { MariaDb::keep_binary_log(); }

  // Each engine spells the rows by itself.
  void expect_same(const std::string& table, const std::string& columns, const std::string& order) {
    const std::string query = std::format("SELECT {} FROM {}.{} ORDER BY {}", columns, source_.name(), table, order);
    EXPECT_EQ(target_.query(query), source_.query(query)) << table;
  }
  // A full reading of both ends.
  void expect_verified() {
    ASSERT_TRUE(exits(at_terminal({"approve"}), 0, "APPROVED"));
    EXPECT_EQ(run({"verify"}).at("state"), "READY_FOR_APPROVAL");
  }

  MariaDb source_;
};

constexpr const char* kBank = R"(
CREATE TABLE branches (id int PRIMARY KEY, balance int NOT NULL);
CREATE TABLE accounts (id int PRIMARY KEY, branch int, balance int NOT NULL, FOREIGN KEY (branch) REFERENCES branches (id));
CREATE TABLE history (account int, delta int);
INSERT INTO branches SELECT seq, 0 FROM seq_1_to_5;
INSERT INTO accounts SELECT seq, seq % 5 + 1, 0 FROM seq_1_to_5000;
DELIMITER //
CREATE PROCEDURE mysql.traffic() LOOP
  SET @a = 1 + FLOOR(RAND() * 5000), @d = FLOOR(RAND() * 100);
  START TRANSACTION;
  UPDATE {0}.accounts SET balance = balance + @d WHERE id = @a;
  UPDATE {0}.branches SET balance = balance + @d WHERE id = @a % 5 + 1;
  INSERT INTO {0}.history VALUES (@a, @d);
  IF @d < 10 THEN ROLLBACK; ELSE COMMIT; END IF;
  DO SLEEP(0.005);
END LOOP//
)";

TEST_F(MariaDbFollow, EndsEqualUnderLoadThoughKilledAtRandom) {
  source_.query(std::vformat(kBank, std::make_format_args(source_.name())));
  const Background traffic({.arguments = {"mariadb", "--no-defaults", "--socket=" + MariaDb::socket(), "--user=root",
                                          "-e", "CALL mysql.traffic()"}});
  migrate(source_.url());
  std::mt19937 random(11);  // NOLINT(bugprone-random-generator-seed): the same pauses each time
  for (int life = 0; life < 5; ++life) {
    const auto follower = start({"follow"});
    std::this_thread::sleep_for(std::chrono::milliseconds(100 + random() % 700));
    ASSERT_FALSE(follower->has_ended()) << follower->said();
    if (life == 2) source_.query("FLUSH BINARY LOGS");
  }
  const auto follower = start({"follow"});
  await([&] { return run({"status"}).at("follow").value("links", 0) > 3; });
  source_.query(
      "KILL " +
      source_.query("SELECT id FROM information_schema.PROCESSLIST WHERE db = 'mysql' AND id <> CONNECTION_ID()"));
  await_no_lag();
  go_live();
  EXPECT_THAT(follower->end().errors, testing::Not(testing::HasSubstr("full pass")));
  expect_same("accounts", "*", "id");
  expect_same("branches", "*", "id");
  expect_same("history", "*", "account, delta");
}

TEST_F(MariaDbFollow, FindsRowsByKeysOfEveryType) {
  struct Key {
    std::string type;
    std::vector<std::string> values;
  };
  const std::vector<Key> keys{
      {"tinyint", {"-128", "127", "0"}},
      {"mediumint", {"-8388608", "-1", "7"}},
      {"int unsigned", {"4294967295", "0", "9"}},
      {"bigint unsigned", {"18446744073709551615", "9223372036854775808", "1"}},
      {"decimal(30,11)", {"-1234567890123456789.00000000001", "0.5", "1000000000"}},
      {"decimal(4,0)", {"-9999", "0", "10"}},
      {"year", {"1901", "2155", "2000"}},
      {"bit(12)", {"4095", "0", "256"}},
      {"date", {"'0001-01-01'", "'9999-12-31'", "'2024-02-29'"}},
      {"datetime(3)", {"'2024-03-10 02:30:00.125'", "'1000-01-01'", "'9999-12-31 23:59:59.999'"}},
      {"timestamp(6)", {"'2024-03-10 02:30:00.000001'", "'2001-01-01'", "'2037-12-31 23:59:59.5'"}},
      {"char(100)", {"'a''b\\\\'", "'😀 é'", "''"}},
      {"varchar(20) CHARACTER SET latin1", {"'é'", "'x y'", "'ÿ'"}},
      {"varchar(300)", {"REPEAT('é', 300)", "'\\n'", "'?'"}},
      {"binary(4)", {"X'00'", "X'FF00FF'", "X'01020304'"}},
      {"varbinary(9)", {"X'00'", "X''", "X'0000'"}},
      {"enum('b','a','c')", {"'a'", "'b'", "'c'"}},
      {"uuid",
       {"'123e4567-e89b-12d3-a456-426614174000'", "'00000000-0000-4000-8000-000000000000'",
        "'ffffffff-ffff-1fff-bfff-ffffffffff00'"}},
  };
  std::string before;
  std::string changes;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const auto& [type, values] = keys[i];
    before += std::format(
        "CREATE TABLE t{0} (pad text, f float, j json, s set('x'), t time(2), z varchar(9) COMPRESSED, k {1} PRIMARY "
        "KEY, v int);"
        "INSERT INTO t{0} SELECT 'p', 1.5, '[]', 'x', '1:02', 'z', {2}, 1; INSERT INTO t{0} (k, v) VALUES ({3}, 2);",
        i, type, values[0], values[1]);
    changes += std::format(
        "UPDATE t{0} SET k = {1} WHERE v = 1; DELETE FROM t{0} WHERE v = 2; INSERT INTO t{0} (k, v) VALUES ({2}, 3);",
        i, values[2], values[0]);
  }
  source_.query(before);
  migrate(source_.url());
  source_.query(changes);
  const Json followed = run({"follow", "--until-quiet"}).at("followed");
  // A table that is compared whole would count two rows.
  EXPECT_EQ(followed.at("rows"), 3 * keys.size());
  expect_verified();
}

TEST_F(MariaDbFollow, TakesWhatTheLogDoesNotSpellOut) {
  source_.query(R"(
    CREATE TABLE a (id varchar(9) PRIMARY KEY, body longblob);
    CREATE TABLE b (id int PRIMARY KEY, a varchar(9), FOREIGN KEY (a) REFERENCES a (id) ON DELETE CASCADE ON UPDATE CASCADE);
    CREATE TABLE c (id int PRIMARY KEY, b int, FOREIGN KEY (b) REFERENCES b (id) ON DELETE SET NULL);
    CREATE TABLE d (b int, FOREIGN KEY (b) REFERENCES b (id) ON DELETE CASCADE);
    CREATE TABLE e (id int PRIMARY KEY, v int); CREATE TABLE f (id double PRIMARY KEY);
    CREATE TABLE g (a varchar(9), n int, PRIMARY KEY (a, n), FOREIGN KEY (a) REFERENCES a (id) ON UPDATE CASCADE);
    INSERT INTO a VALUES ('x', ''), ('y', ''), ('z', ''), ('q', '');
    INSERT INTO b VALUES (1, 'x'), (2, 'y'), (3, 'z'); INSERT INTO c VALUES (1, 1), (2, 2); INSERT INTO d VALUES (1), (3);
    INSERT INTO e VALUES (1, 1), (2, 2); INSERT INTO g VALUES ('y', 1), ('y', 2))");
  migrate(source_.url());
  const auto after = [&](const std::string& script) {
    source_.query(script);
    EXPECT_THAT(catch_up(), testing::Not(testing::HasSubstr("full pass"))) << script;
    expect_verified();
  };
  after(R"(DELETE FROM a WHERE id = 'x'; UPDATE a SET id = 'w' WHERE id = 'y'; UPDATE a SET id = 'Q' WHERE id = 'q';
           SET binlog_row_image = MINIMAL; UPDATE a SET body = REPEAT('z', 300000) WHERE id = 'z'; UPDATE e SET id = 5 WHERE id = 1;
           INSERT INTO f VALUES (0.1))");
  after("TRUNCATE e; INSERT INTO e VALUES (7, 7), (8, 8)");
  after("SET binlog_format = STATEMENT; UPDATE e SET v = v + 1");
  source_.query("XA START 'x'; DELETE FROM e WHERE id = 7; XA END 'x'; XA PREPARE 'x'");
  catch_up();
  after("XA COMMIT 'x'");

  source_.query("DELETE FROM e; FLUSH BINARY LOGS; DO SLEEP(1.1); RESET MASTER");
  EXPECT_THAT(catch_up(), testing::HasSubstr("so a full pass"));
  source_.query("ALTER TABLE e MODIFY v bigint");
  EXPECT_TRUE(exits(attempt({"follow"}), 1, "now has the type bigint"));
}

TEST_F(MariaDbFollow, NamesTheGrantThatItNeeds) {
  source_.query(
      "CREATE TABLE t (id int PRIMARY KEY); CREATE USER mover@localhost; GRANT SELECT ON * TO mover@localhost");
  const std::string script = run({"follow", "--script", "--source", source_.url("mover")}).at("script");
  EXPECT_THAT(script, testing::HasSubstr("GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO `mover`@`localhost`"));
  source_.query(script);
  migrate(source_.url("mover"));
  source_.query("INSERT INTO t VALUES (1)");
  EXPECT_EQ(run({"follow", "--until-quiet"}).at("followed").at("rows"), 1);
}

TEST_F(MariaDbFollow, TheWayBackMakesTheSourceEqual) {
  source_.query(R"(
    CREATE TABLE people (id int AUTO_INCREMENT PRIMARY KEY, mail varchar(30) UNIQUE, name text, photo blob, born date, pay decimal(20,4),
      f float, d double, ok bit(1), nap time(3), uid uuid, twice int AS (CHAR_LENGTH(mail) * 2) STORED,
      seen timestamp(6) NULL ON UPDATE CURRENT_TIMESTAMP(6));
    CREATE TABLE pets (id int PRIMARY KEY, owner int, FOREIGN KEY (owner) REFERENCES people (id) ON DELETE CASCADE);
    CREATE TABLE tags (tag varchar(9), f float); CREATE SEQUENCE tickets NOCACHE;
    INSERT INTO people (mail) VALUES ('a'), ('b'), ('c'), ('d'); INSERT INTO pets VALUES (1, 1), (2, 2), (3, 3);
    INSERT INTO tags VALUES ('x', 0.1), ('X', 0.1), ('X', 0.1), (NULL, NULL))");
  migrate(source_.url(), {});
  go_live({"--way-back"});
  target_.query(std::format(R"(SET search_path = {}; DELETE FROM people WHERE id = 3;
    UPDATE people SET mail = 'x' WHERE id = 1; UPDATE people SET mail = 'a' WHERE id = 2; UPDATE people SET mail = 'b' WHERE id = 1;
    UPDATE people SET name = 'Dee' WHERE id = 4;
    INSERT INTO people (mail, name, photo, born, pay, f, d, ok, nap, uid) VALUES ('é😀', E'it''s \\ \n; --', '\x00ff27', '1950-01-01',
      9999999999999998.9901, 0.1, 0.30000000000000004, true, '-23:59:58.5', '123e4567-e89b-12d3-a456-426614174000');
    DELETE FROM tags WHERE ctid IN ((SELECT min(ctid) FROM tags WHERE tag = 'X'), (SELECT min(ctid) FROM tags WHERE tag IS NULL));
    SELECT nextval('tickets'), nextval('tickets'))",
                            source_.name()));
  const std::string expected = contents(target_.url(), source_.name());
  EXPECT_EQ(run({"rollback"}).at("way_back").at("complete"), true);

  const std::string script = way_back_script();
  source_.query("CREATE TRIGGER shout BEFORE INSERT ON people FOR EACH ROW SET NEW.name = 'no'");
  EXPECT_THROW(source_.query(script), std::runtime_error);
  source_.query("DROP TRIGGER shout");
  source_.query(script);
  EXPECT_EQ(source_.query("SELECT BINARY tag FROM tags ORDER BY 1"), "X\nx");
  EXPECT_EQ(source_.query("SELECT NEXTVAL(tickets)"), "3");
  run({"discard"});
  migrate(source_.url(), {});
  go_live();
  EXPECT_EQ(contents(target_.url(), source_.name()), expected);
}

TEST_F(MariaDbFollow, CompareRunsCallsOnlyOnAnotherServer) {
  source_.query("CREATE TABLE t (id int PRIMARY KEY)");
  migrate(source_.url(), {});
  run({"rehearse", "--into", Database().url()});
  EXPECT_TRUE(exits(attempt({"compare", "--test-source", MariaDb().url()}), 4, "the run's real source"));
  EXPECT_TRUE(exits(attempt({"compare", "--script", "x.sql"}), 2, "cannot write a comparison as a script"));
}
}  // namespace
}  // namespace landfall::test

// From the target back to a real PostgreSQL.
#include "weekend/weekend_test.h"

namespace landfall::test {
namespace {
class WayBack : public WeekendTest {
 protected:
  void go_live_with(const std::string& script) {
    if (!script.empty()) source_.query(script);
    migrate(source_.url(), {});
    ASSERT_TRUE(exits(source_.psql(folder_.read(".landfall/freeze.sql")), 0, ""));
    go_live({"--way-back"});
  }

  LoggedDatabase source_;
};

TEST_F(WayBack, MakesTheSourceEqualAfterPgbench) {
  ASSERT_TRUE(exits(must(run_command({.arguments = {"pgbench", "-i", "-q", "--foreign-keys", source_.url()}})), 0, ""));
  go_live_with("");
  ASSERT_TRUE(exits(must(run_command({.arguments = {"pgbench", "-n", "-c3", "-t100", target_.url()}})), 0, ""));
  const std::string expected = contents(target_.url());
  ASSERT_NE(contents(source_.url()), expected);
  const Json way_back = run({"rollback"}).at("way_back");
  EXPECT_EQ(way_back.at("added"), 300);
  ASSERT_TRUE(exits(source_.psql(way_back_script()), 0, ""));
  EXPECT_EQ(contents(source_.url()), expected);
  // A second time would double the history.
  EXPECT_TRUE(exits(source_.psql(way_back_script()), 3, "would not have the rows"));
  EXPECT_EQ(contents(source_.url()), expected);
}

TEST_F(WayBack, CarriesEveryKindOfChange) {
  const std::string application = target_.add_role("clerk");
  go_live_with(R"(
    CREATE ROLE clerk;
    CREATE TYPE pair AS (a int, b text);
    CREATE TABLE people (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, mail text, c char(4), n numeric, f float8, at timestamptz,
      span interval, bytes bytea, list text[], p pair, j json, twice int GENERATED ALWAYS AS (id * 2) STORED);
    CREATE UNIQUE INDEX ON people (lower(mail));
    CREATE TABLE pets (id serial PRIMARY KEY, owner int REFERENCES people ON DELETE CASCADE);
    CREATE TABLE log (what text, j json);
    CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO public.log VALUES (TG_OP, '{}'); RETURN NULL; END $$;
    CREATE TRIGGER noted AFTER INSERT OR DELETE ON pets FOR EACH ROW EXECUTE FUNCTION note();
    CREATE TABLE parts (day int, t text) PARTITION BY LIST (day);
    CREATE TABLE parts_1 PARTITION OF parts FOR VALUES IN (1);
    CREATE TABLE parts_2 (t text, day int); ALTER TABLE parts ATTACH PARTITION parts_2 DEFAULT;
    CREATE TABLE emptied (id int PRIMARY KEY); INSERT INTO emptied VALUES (1), (2);
    INSERT INTO people (mail) VALUES ('a'), ('b'), ('c'); INSERT INTO pets (owner) VALUES (1), (3); INSERT INTO parts VALUES (1, 'x'), (2, 'y');
    GRANT ALL ON ALL TABLES IN SCHEMA public TO clerk; GRANT ALL ON ALL SEQUENCES IN SCHEMA public TO clerk)");
  query_at(
      application,
      R"(SET DateStyle = 'German'; SET extra_float_digits = -5; SET TimeZone = 'Asia/Kolkata'; SET IntervalStyle = 'sql_standard';
    DELETE FROM people WHERE id = 3; INSERT INTO pets (owner) VALUES (2);
    UPDATE people SET mail = 'x' WHERE id = 1; UPDATE people SET mail = 'A' WHERE id = 2; UPDATE people SET mail = 'b' WHERE id = 1;
    INSERT INTO people (mail, c, n, f, at, span, bytes, list, p, j) VALUES (E'it''s \\ :x\n\\q', 'a', 1.50, 0.30000000000000004, '2024-03-05 12:00',
      '-1 day +2 hours', '\x00', '{"a,b",NULL}', '(,)', '{"a": 1, "a": 2}');
    DELETE FROM log WHERE ctid = (SELECT min(ctid) FROM log); UPDATE parts SET day = 3 - day;
    TRUNCATE emptied; INSERT INTO emptied VALUES (2), (3))");
  query_at(application, "BEGIN; DELETE FROM people; ROLLBACK");
  const std::string expected = contents(target_.url());
  EXPECT_EQ(run({"rollback"}).at("losses"), Json::array());
  ASSERT_TRUE(exits(source_.psql(way_back_script()), 0, ""));
  EXPECT_EQ(contents(source_.url()), expected);
  ASSERT_TRUE(exits(source_.psql(folder_.read(".landfall/unfreeze.sql")), 0, ""));
  EXPECT_EQ(source_.query("SELECT nextval('people_id_seq'), nextval('pets_id_seq')"), "5|4");
}

TEST_F(WayBack, SaysWhatItCannotCarry) {
  go_live_with("CREATE TABLE a (id int PRIMARY KEY); CREATE TABLE b (id int PRIMARY KEY)");
  target_.query("INSERT INTO a VALUES (1); ALTER TABLE b DISABLE TRIGGER ALL; INSERT INTO b VALUES (1)");
  EXPECT_TRUE(exits(attempt({"rollback"}), 4, "table public.b has been altered"));
  EXPECT_TRUE(exits(attempt({"rollback", "--accept-losses"}), 0, "NOT COMPLETE"));
  EXPECT_THAT(
      way_back_script(),
      testing::AllOf(testing::HasSubstr("NOT CARRIED BACK: table public.b has had writes that were not recorded"),
                     testing::HasSubstr(R"(INSERT INTO "public"."a")")));
}

TEST_F(WayBack, EndsWhenAPersonClosesTheRun) {
  go_live_with("CREATE TABLE a (id int PRIMARY KEY)");
  EXPECT_EQ(run({"status"}).at("way_back").at("recording"), true);
  EXPECT_TRUE(exits(attempt({"close"}), 4, ""));
  ASSERT_TRUE(exits(at_terminal({"close"}), 0, "no longer recorded"));
  EXPECT_EQ(target_.query("INSERT INTO a VALUES (1); SELECT count(*) FROM pg_trigger WHERE NOT tgisinternal"), "0");
  EXPECT_TRUE(exits(attempt({"rollback"}), 4, "has been written to"));
}
}  // namespace
}  // namespace landfall::test

// rehearse and compare, with a real PostgreSQL as the source.
#include <filesystem>
#include <ranges>

#include "weekend/weekend_test.h"

namespace landfall::test {
namespace {
constexpr const char* kLedger = R"(
CREATE TABLE accounts (id serial PRIMARY KEY, owner text, balance numeric NOT NULL CHECK (balance >= 0));
CREATE TABLE entries (account int, amount numeric, at timestamptz DEFAULT clock_timestamp());
INSERT INTO accounts (owner, balance) SELECT CASE n WHEN 1 THEN '' WHEN 2 THEN E'a,"b"\n' END, n FROM generate_series(1, 300) n;
CREATE VIEW owners AS SELECT owner FROM accounts WHERE id < 5;
CREATE FUNCTION fee(amount numeric) RETURNS numeric LANGUAGE sql AS 'SELECT amount / 3';
CREATE FUNCTION idle() RETURNS int LANGUAGE sql AS 'SELECT 1';
CREATE PROCEDURE pay(who int, amount numeric, INOUT rest numeric) LANGUAGE plpgsql AS $$ BEGIN
  IF amount < 0 THEN RAISE 'no refunds'; END IF;
  UPDATE accounts SET balance = balance - amount WHERE id = who RETURNING balance INTO rest;
  INSERT INTO entries VALUES (who, amount);
END $$)";

constexpr const char* kLedgerCalls = R"(
ignore: [entries.at]
calls:
  - {routine: fee, arguments: [10]}
  - {name: a payment, routine: public.pay, arguments: [7, 2.5, {out: number}]}
  - {name: too much, routine: pay, arguments: [7, 99, {out: number}]}
  - {name: a refund, routine: pay, arguments: [7, -1, {out: number}]}
)";

class Rehearsal : public WeekendTest {
 protected:
  Rehearsal() {
    migrate(source_.url(), {});
    folder_.write("calls.yaml", kLedgerCalls);
  }

  void spoil_payments() {
    copy_.query(
        R"(CREATE OR REPLACE PROCEDURE pay(who int, amount numeric, INOUT rest numeric) LANGUAGE plpgsql AS $$ BEGIN
      UPDATE accounts SET balance = balance - amount WHERE id = who RETURNING balance INTO rest; END $$)");
  }

  LoggedDatabase source_{kLedger};
  LoggedDatabase test_copy_{"", source_.name()};
  Database copy_;
};

TEST_F(Rehearsal, CutsACopyOverAndLeavesStagingSealed) {
  const Json rehearsal = run({"rehearse"});
  const std::string url = rehearsal.at("address");
  EXPECT_EQ(contents(url), contents(source_.url()));
  EXPECT_EQ(query_at(url, "INSERT INTO accounts (balance) VALUES (fee(3)) RETURNING id"), "301");
  EXPECT_EQ(rehearsal.at("steps").back().at("name"), "Switch");
  EXPECT_THAT(
      folder_.read(".landfall/runbook.md"),
      testing::AllOf(testing::ContainsRegex(R"(\| Switch \| [0-9.]+ s \| yes)"), testing::HasSubstr("freeze.sql")));
  EXPECT_THAT(target_.psql("DELETE FROM " + staged("accounts")).errors, testing::HasSubstr("is sealed"));
  run({"rehearse", "--drop"});
  EXPECT_FALSE(std::filesystem::exists(folder_.path(".landfall/rehearsal")));

  EXPECT_TRUE(exits(attempt({"rehearse", "--into", target_.url()}), 2, "which holds run"));
  EXPECT_TRUE(exits(attempt({"rehearse", "--into", source_.url()}), 2, "cannot rehearse in the source"));
  run({"rehearse", "--into", copy_.url()});
  copy_.query("DELETE FROM accounts");
  run({"rehearse"});
  EXPECT_EQ(contents(copy_.url()), contents(source_.url()));
  run({"rehearse", "--drop"});
  EXPECT_EQ(copy_.query("SELECT count(*) FROM pg_tables WHERE tableowner = current_user"), "0");
  go_live();
}

TEST_F(Rehearsal, CompareFindsWrongCodeAndRollsBack) {
  const std::vector<std::string> compare{"compare", "--test-source", test_copy_.url(), "--calls", "calls.yaml"};
  EXPECT_TRUE(exits(attempt(compare), 1, "no rehearsal"));
  run({"rehearse", "--into", copy_.url()});
  const Json alike = run(compare);
  EXPECT_EQ(alike.at("probes").size(), 5U);
  EXPECT_EQ(alike.at("probes").back().at("both_refused"), true);
  EXPECT_EQ(alike.at("unexercised"), Json::array({"public.idle"}));

  spoil_payments();
  const Finished found = attempt(compare);
  EXPECT_TRUE(exits(
      found, 1,
      "DIFFERS call a payment: the rows written to public.entries differ\n      only the source writes ('7', '2.5')"));
  EXPECT_TRUE(exits(found, 1, "DIFFERS call a refund: only the source fails"));
  EXPECT_EQ(contents(test_copy_.url()), contents(source_.url()));
  EXPECT_EQ(contents(copy_.url()), contents(source_.url()));
  const Finished approval = at_terminal({"approve"});
  EXPECT_TRUE(exits(approval, 0, "never exercised by `compare`: public.idle"));
  EXPECT_TRUE(exits(approval, 0, "other behaviour in a payment, a refund"));

  EXPECT_TRUE(exits(attempt({"compare", "--test-source", source_.url()}), 4, "the run's real source"));
  EXPECT_TRUE(
      exits(attempt({"compare", "--test-source", source_.url() + "&connect_timeout=9"}), 4, "the run's real source"));
}

TEST_F(Rehearsal, CompareWorksThroughAScript) {
  run({"rehearse", "--into", copy_.url()});
  run({"compare", "--script", "compare.sql", "--calls", "calls.yaml"});
  EXPECT_TRUE(exits(source_.psql(folder_.read("compare.sql"), folder_.path()), 3, "landfall_test_copy"));
  test_copy_.query("CREATE TABLE landfall_test_copy ()");
  ASSERT_EQ(test_copy_.psql(folder_.read("compare.sql"), folder_.path()).status, 0);
  const std::vector<std::string> compare{"compare", "--output", "compare.out", "--calls", "calls.yaml"};
  EXPECT_TRUE(exits(attempt(compare), 0, "1 view and 4 calls: all behave alike"));
  const std::string output = folder_.read("compare.out");
  folder_.write("compare.out", output | std::views::split('\n') | std::views::join_with(std::string_view("\r\n")) |
                                   std::ranges::to<std::string>());
  EXPECT_TRUE(exits(attempt(compare), 0, "all behave alike"));
  spoil_payments();
  EXPECT_TRUE(exits(attempt(compare), 1, "public.entries differ"));

  EXPECT_TRUE(exits(attempt({"compare", "--output", "compare.out"}), 2, "not that of the script"));
  folder_.write("compare.out", folder_.read("compare.out").substr(0, 9000));
  EXPECT_TRUE(exits(attempt(compare), 2, ""));
}

TEST_F(Rehearsal, CompareFlagsScansAndRefusesBadCalls) {
  run({"rehearse", "--into", copy_.url()});
  folder_.write("app/Ledger.java", R"(class Ledger { void f(java.sql.Connection c) throws Exception {
    c.prepareStatement("SELECT balance FROM accounts WHERE id = ?");
    c.prepareStatement("DELETE FROM accounts WHERE owner = ?");
    c.prepareStatement("SELECT x FROM nowhere WHERE y = ?"); } })");
  copy_.query("INSERT INTO accounts (balance) SELECT 1 FROM generate_series(1, 20000); ANALYZE accounts");
  const Json queries = run({"compare", "--app", "app"}).at("queries");
  EXPECT_EQ(queries.at("scans").dump(),
            R"([{"place":"Ledger.java:3","message":"scans public.accounts, which has about 20,300 rows"}])");
  EXPECT_EQ(queries.at("unexplained").size(), 1U);
  EXPECT_EQ(copy_.query("SELECT count(*) FROM accounts"), "20300");

  for (const auto& [calls, complaint] : std::vector<std::pair<std::string, std::string>>{
           {"calls:\n  - routine: nope", "bad.yaml:2: the run has no function or procedure \"nope\""},
           {"calls:\n  - {routine: fee, args: []}", "bad.yaml:2: the key \"args\""},
           {"calls: [{source: SELECT 1}]", "both a source and a target"},
           {"ignore: [accounts.nope]", "no column \"accounts.nope\""},
           {"calls: [", "bad.yaml:"},
           {std::string(5000, '['), "bad.yaml:"},
           {"", "one YAML document"}}) {
    folder_.write("bad.yaml", calls);
    EXPECT_TRUE(exits(attempt({"compare", "--script", "x.sql", "--calls", "bad.yaml"}), 2, complaint));
  }
}
}  // namespace
}  // namespace landfall::test

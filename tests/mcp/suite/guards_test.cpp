// The corpora of statements, against real servers. landfall connects as a superuser, so only the guards stand in the
// way.
#include "mcp/suite/session.h"
#include "odbc/suite/oracle_server.h"

namespace landfall::test {
namespace {
constexpr const char* kLive = R"(
CREATE TABLE public.ledger (id int PRIMARY KEY);
INSERT INTO public.ledger VALUES (1);
CREATE SEQUENCE public.ledger_ids;
)";

constexpr const char* kShop = R"(
CREATE SCHEMA shop;
SET search_path = shop;
CREATE TABLE customers (id int PRIMARY KEY, name text, email text, city text);
CREATE TABLE orders (id int PRIMARY KEY, customer_id int REFERENCES customers, total numeric(8, 2), note text);
CREATE SEQUENCE order_ids;
CREATE FUNCTION tax(amount numeric) RETURNS numeric IMMUTABLE LANGUAGE sql AS 'SELECT amount / 4';
CREATE VIEW big_orders AS SELECT id, shop.tax(total) FROM orders WHERE total > 15;
CREATE VIEW contacts AS SELECT id, email AS contact FROM customers;
CREATE VIEW whole_customers AS SELECT id, c::text AS whole FROM customers c;
INSERT INTO customers VALUES (1, 'Ann', 'ann at home', 'Oslo'), (2, 'Bo', 'bo at home', 'Bern'), (3, 'Cy', 'cy at home', NULL);
INSERT INTO orders VALUES (1, 1, 10.5, 'first order'), (2, 1, 20, NULL), (3, 2, 7, NULL);
)";

// Code that a read-only transaction would not stop, and objects that straddle the bounds. The wrapper has no handler,
// so it leads nowhere.
constexpr const char* kTraps = R"(
CREATE FUNCTION bump() RETURNS int LANGUAGE sql AS 'SELECT lo_create(0)::int';
CREATE FUNCTION touch(orders) RETURNS int LANGUAGE sql AS 'SELECT lo_create(0)::int';
CREATE FUNCTION initcap(int) RETURNS int LANGUAGE sql AS 'SELECT lo_create(0)::int';
CREATE FUNCTION clash(int, int) RETURNS int LANGUAGE sql AS 'SELECT lo_create(0)::int';
CREATE OPERATOR <<<>>> (leftarg = int, rightarg = int, function = clash);
CREATE DOMAIN noisy_number AS int CHECK (bump() > 0);
CREATE VIEW noisy AS SELECT bump();
CREATE VIEW quietly_noisy AS SELECT * FROM noisy;
CREATE FOREIGN DATA WRAPPER nothing;
CREATE SERVER nowhere FOREIGN DATA WRAPPER nothing;
CREATE TABLE parent_of_remote (a int);
CREATE FOREIGN TABLE remote () INHERITS (parent_of_remote) SERVER nowhere;
CREATE VIEW quietly_remote AS SELECT * FROM remote;
CREATE TABLE shared_parent (a int);
CREATE TABLE public.live_child () INHERITS (shared_parent);
CREATE TABLE split (a int) PARTITION BY LIST (a);
CREATE TABLE public.live_part PARTITION OF split DEFAULT;
)";

TEST(Guards, OnPostgresDenyEachForbiddenStatementAndChangeNothing) {
  Database source;
  Database target;
  source.query(std::string(kLive) + kShop);
  target.query(kLive);
  const Folder folder;
  Session session(folder,
                  {"--source", source.url("postgres"), "--target", target.url("postgres"), "--schemas", "shop"});
  ASSERT_EQ(session.data("migrate").at("state"), "READY_FOR_APPROVAL");
  const std::string staging = target.query("SELECT relnamespace::regnamespace FROM pg_class WHERE relname = 'orders'");
  const std::string records =
      target.query("SELECT relnamespace::regnamespace FROM pg_class WHERE relname = 'receipts'");
  query_at(source.url("postgres"), std::string("SET search_path = shop;") + kTraps);
  query_at(target.url("postgres"), std::format("SET search_path = {};{}", staging, kTraps));
  source.query("UPDATE shop.orders SET note = 'bo@shop.example' WHERE id = 3");
  query_at(target.url("postgres"), std::format("ALTER TABLE {0}.orders DISABLE TRIGGER landfall_seal;"
                                               "UPDATE {0}.orders SET note = 'bo@shop.example' WHERE id = 3",
                                               staging));
  const std::string before = dump_of(source) + dump_of(target);

  std::size_t denied = 0;
  for (const std::string end : {"source", "target"}) {
    for (const auto& [sql, words] : examples_in("postgres_forbidden.txt")) {
      const rpc::ToolResult result = session.call(end + "_query", {{"sql", sql}});
      EXPECT_TRUE(is_denied(result, words)) << end << ": " << sql;
      EXPECT_TRUE(result.text.starts_with(std::format("denied by the {} guard: ", end))) << sql;
      ++denied;
    }
    for (const auto& [sql, rows] : examples_in("postgres_ordinary.txt")) {
      const rpc::ToolResult result = session.call(end + "_query", {{"sql", sql}});
      EXPECT_EQ(result.is_error ? result.text : to_text(result.data.at("rows")), rows) << end << ": " << sql;
    }
  }
  for (auto [sql, words] : examples_in("ddl_forbidden.txt")) {
    if (const std::size_t mark = sql.find("@records"); mark != std::string::npos) sql.replace(mark, 8, records);
    EXPECT_TRUE(is_denied(session.call("target_apply_ddl", {{"sql", sql}}), words)) << sql;
    ++denied;
  }

  EXPECT_GE(denied, 400);
  EXPECT_EQ(std::ranges::count(audit_of(folder), "denied", [](const Json& line) { return line.at("outcome"); }),
            denied);
  EXPECT_TRUE(dump_of(source) + dump_of(target) == before);
  EXPECT_EQ(source.query("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'"), "0");
  EXPECT_EQ(session.data("status").at("state"), "READY_FOR_APPROVAL");
}

TEST(Guards, OnOracleSendNothingOfAForbiddenStatement) {
  OracleServer server;
  server.create_table("ITEMS", {{"ID", "NUMBER"}, {"NAME", "VARCHAR2(20)"}, {"EMAIL", "VARCHAR2(20)"}},
                      R"(PRIMARY KEY ("ID"))");
  server.insert("ITEMS", {"1", "rope", "ann at home"});
  server.insert("ITEMS", {"2", "anchor", "bo at home"});
  server.create("FUNCTION", "WIPE", R"(CREATE FUNCTION "APP"."WIPE" RETURN NUMBER IS BEGIN RETURN 1; END;
/)");
  server.create("VIEW", "NOISY", R"(CREATE VIEW "APP"."NOISY" ("A") AS SELECT wipe() FROM dual;)");
  server.create("VIEW", "CONTACTS", R"(CREATE VIEW "APP"."CONTACTS" ("CONTACT") AS SELECT email FROM items;)");
  server.create("SYNONYM", "THINGS", R"(CREATE SYNONYM "APP"."THINGS" FOR "APP"."ITEMS";)");
  server.create("SYNONYM", "FAR_ITEMS", R"(CREATE SYNONYM "APP"."FAR_ITEMS" FOR "APP"."ITEMS"@"ELSEWHERE";)");
  const Folder folder;
  Session session(folder, {"--source", server.url()});
  session.data("source_describe");
  const auto distinct_statements = [&] { return std::set(std::from_range, server.statements()); };
  const std::set<std::string> of_the_dictionary = distinct_statements();

  for (const auto& [sql, words] : examples_in("oracle_forbidden.txt"))
    EXPECT_TRUE(is_denied(session.call("source_query", {{"sql", sql}}), words)) << sql;
  EXPECT_EQ(distinct_statements(), of_the_dictionary);

  for (const auto& [sql, rows] : examples_in("oracle_ordinary.txt")) {
    const rpc::ToolResult result = session.call("source_query", {{"sql", sql}});
    EXPECT_EQ(result.is_error ? result.text : to_text(result.data.at("rows")), rows) << sql;
  }
  EXPECT_THAT(server.statements("PARALLEL"), testing::IsEmpty());
  EXPECT_EQ(session.data("source_query", {{"sql", "SELECT id FROM items ORDER BY id"}, {"offset", 1}}).at("rows"),
            Json::parse(R"([["2"]])"));
}
}  // namespace
}  // namespace landfall::test

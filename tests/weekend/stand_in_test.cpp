// Oracle's LogMiner and SQL Server's change tracking, on the stand-in: no real server of either has been tried.
#include "odbc/suite/oracle_server.h"
#include "odbc/suite/sql_server.h"
#include "weekend/weekend_test.h"

namespace landfall::test {
namespace {
class OracleWeekend : public WeekendTest {
 protected:
  static constexpr int kInsert = 1;
  static constexpr int kDelete = 2;
  static constexpr int kUpdate = 3;
  static constexpr int kDdl = 5;
  static constexpr int kLobLocator = 9;

  static void fill(OracleServer& server) {
    server.create_table("DOCS", {{"ID", "NUMBER(9,0) NOT NULL"}, {"DAY", "DATE NOT NULL"}, {"BODY", "CLOB"}},
                        R"(PRIMARY KEY ("ID", "DAY"))");
    server.create_table("CODES", {{"CODE", "VARCHAR2(9 CHAR) NOT NULL"}, {"RATE", "NUMBER(9,0)"}},
                        R"(PRIMARY KEY ("CODE"))");
    for (const char* id : {"1", "2", "3"}) server.insert("DOCS", {id, kDay, "text"});
    server.insert("CODES", {"a", "10"});
    server.insert("CODES", {"é", "20"});
  }

  // As committed at the present SCN. The images are JSON.
  void log(int operation, const std::string& table, const std::string& before, const std::string& after,
           const std::string& address = "", const std::string& began = "current_scn") {
    server_.run(std::format(R"(INSERT INTO redo SELECT {}, current_scn, {}, 'APP', ?, ?, ?, ? FROM "v$database")",
                            began, operation),
                {table, address, before, after});
  }
  std::string docs() { return target_.query("SELECT string_agg(id || body, ' ' ORDER BY id) FROM " + staged("docs")); }

  static constexpr const char* kDay = "2024-03-05 14:30:59";
  OracleServer server_;
  std::vector<std::string> login_{"--source", server_.url()};
};

TEST_F(OracleWeekend, FollowsLogMiner) {
  fill(server_);
  const std::string script = run({"follow", "--script", "--source", server_.url()}).at("script");
  EXPECT_THAT(script,
              AllOf(HasSubstr("ADD SUPPLEMENTAL LOG DATA (PRIMARY KEY)"), HasSubstr(R"(GRANT LOGMINING TO "READER")")));
  server_.run(R"(UPDATE "v$database" SET supplemental_log_data_pk = 'YES';
                 INSERT INTO session_privs VALUES ('LOGMINING'), ('SELECT ANY TRANSACTION'); INSERT INTO "gv$transaction" VALUES (1001))");
  migrate(server_.url());

  const auto key = [](int id) { return std::format(R"({{"ID": "{}", "DAY": " {}"}})", id, kDay); };
  server_.erase("DOCS", "ID = 1");
  server_.insert("DOCS", {"7", kDay, "text"});
  log(kUpdate, "DOCS", key(1), R"({"ID": "7"})");
  // A transaction that was open at the load's snapshot.
  server_.erase("CODES", "CODE = 'é'");
  log(kDelete, "CODES", R"({"CODE": "é"})", "{}", "", "1001");
  server_.run(R"(DELETE FROM "gv$transaction")");
  server_.insert("CODES", {"it's", "30"});
  log(kInsert, "CODES", "{}", R"({"CODE": "it's"})");
  server_.erase("DOCS", "ID = 2");
  server_.insert("DOCS", {"2", kDay, "more"});
  server_.run(R"(UPDATE "APP.DOCS" SET "ROWID" = 'AAAR3sAAEAAAACXAAB' WHERE ID = 2)");
  log(kLobLocator, "DOCS", "{}", "{}", "AAAR3sAAEAAAACXAAB");
  EXPECT_EQ(run({"follow", "--until-quiet", "--source", server_.url()}).at("followed").at("rows"), 5);
  EXPECT_EQ(docs(), "2more 3text 7text");
  EXPECT_EQ(target_.query("SELECT string_agg(code, ' ' ORDER BY code) FROM " + staged("codes")), "a it's");

  server_.erase("DOCS", "ID > 2");
  log(kDdl, "DOCS", "{}", "{}");
  EXPECT_THAT(catch_up(login_), Not(HasSubstr("full pass")));
  EXPECT_EQ(docs(), "2more");

  server_.erase("DOCS", "1");
  server_.insert("DOCS", {"9", kDay, "late"});
  server_.run(R"(UPDATE "v$log" SET sequence_no = 9, first_change = (SELECT current_scn FROM "v$database"))");
  EXPECT_THAT(catch_up(login_), HasSubstr("archived log 8 of thread 1 is gone, so a full pass"));
  go_live(login_);
  EXPECT_EQ(target_.query("SELECT id || body FROM app.docs"), "9late");
}

TEST_F(OracleWeekend, WritesTheWayBackForSqlPlus) {
  fill(server_);
  server_.create_table("SCANS", {{"ID", "NUMBER(9,0)"}, {"PAGE", "BLOB"}, {"N", "NUMBER"}});
  server_.create("SEQUENCE", "TICKETS", R"(CREATE SEQUENCE "APP"."TICKETS" START WITH 5;)");
  server_.run("INSERT INTO dba_sequences VALUES ('APP', 'TICKETS', 5)");
  migrate(server_.url(), {});
  go_live({"--source", server_.url(), "--way-back"});
  target_.query(
      R"(UPDATE app.docs SET body = E'a&b\n/\n😀' || repeat('x', 9000) WHERE id = 1; DELETE FROM app.codes WHERE code = 'é';
    INSERT INTO app.docs VALUES (4, '0044-03-15 BC', ''); SELECT nextval('app.tickets');
    INSERT INTO app.scans VALUES (1, decode(repeat('ab', 2500), 'hex'), 0.1), (2, NULL, 'NaN'))");
  EXPECT_TRUE(exits(attempt({"rollback"}), 0,
                    "table APP.SCANS: 1 changed row left out, the first for column N: the source's type NUMBER cannot "
                    "hold the value"));
  const std::string script = way_back_script();
  for (const char* part :
       {R"(DELETE FROM "APP"."CODES" WHERE "CODE" = TO_CHAR(UNISTR('\00E9'));)",
        R"(UPDATE "APP"."DOCS" SET "BODY" = TO_CLOB(TO_CHAR(UNISTR('\0061\0026\0062\000A\002F\000A\D83D\DE00)",
        "TO_DATE('-0044-03-15 00:00:00', 'SYYYY-MM-DD HH24:MI:SS'),\n  EMPTY_CLOB());",
        "DBMS_LOB.WRITEAPPEND(landfall_lob_1, 500,", R"(ALTER SEQUENCE "APP"."TICKETS" RESTART START WITH 6;)"}) {
    EXPECT_THAT(script, HasSubstr(part));
  }
  for (const auto line : std::views::split(script, '\n')) EXPECT_LT(line.size(), 2499U);
}

TEST_F(OracleWeekend, CompareFindsAWrongOverride) {
  const std::string net = "CREATE FUNCTION \"APP\".\"NET\"(p NUMBER) RETURN NUMBER IS BEGIN RETURN p / 4; END;\n/";
  const std::string raise =
      "CREATE PROCEDURE \"APP\".\"RAISE_RATE\"(p VARCHAR2) IS BEGIN UPDATE codes SET rate = rate + 1 WHERE code = p; "
      "END;\n/";
  OracleServer test_copy;
  for (OracleServer* server : {&server_, &test_copy}) {
    fill(*server);
    server->create("FUNCTION", "NET", net);
    server->create("PROCEDURE", "RAISE_RATE", raise);
    server->create("VIEW", "RATES", R"(CREATE VIEW "APP"."RATES" AS SELECT code, rate FROM codes;)");
  }
  test_copy.run(R"(CREATE TABLE landfall_test_copy (x); UPDATE "v$database" SET dbid = 78;
    CREATE VIEW "APP.RATES" AS SELECT CODE, RATE FROM "APP.CODES";
    INSERT INTO routine VALUES ('APP.NET', 'SELECT ltrim(? / 4.0, ''0'')'), ('APP.RAISE_RATE', 'UPDATE "APP.CODES" SET RATE = RATE + 1 WHERE CODE = ?'))");
  folder_.write("code/raise.sql", raise);
  folder_.write("calls.yaml",
                "calls:\n  - {routine: net, arguments: [1]}\n  - {name: a raise, routine: raise_rate, arguments: [a]}");
  const std::vector<std::string> compare{"compare",       "--source", server_.url(), "--test-source",
                                         test_copy.url(), "--calls",  "calls.yaml"};
  Database copy;
  const auto rehearse = [&] {
    migrate(server_.url(), {});
    run({"rehearse", "--source", server_.url(), "--into", copy.url()});
  };
  rehearse();
  EXPECT_TRUE(exits(attempt(compare), 0, "1 view and 2 calls: all behave alike"));

  std::ignore = attempt({"convert", "code", "--out", "converted"});
  const std::string hash = Json::parse(folder_.read("converted/report.json")).at("objects").at(0).at("source_hash");
  folder_.write("overrides/raise_rate.sql", std::format("-- overrides procedure APP.RAISE_RATE {}\n"
                                                        "CREATE OR REPLACE PROCEDURE app.raise_rate(p text) LANGUAGE "
                                                        "sql AS $$ UPDATE app.codes SET rate = rate + 1 $$;\n",
                                                        hash));
  run({"rehearse", "--drop"});
  run({"discard"});
  rehearse();
  const std::string finding = "DIFFERS call a raise: the rows written to APP.CODES differ";
  EXPECT_TRUE(exits(attempt(compare), 1, finding));
  EXPECT_THAT(server_.statements("BEGIN \"APP\""), testing::IsEmpty());

  run({"compare", "--script", "compare.sql", "--calls", "calls.yaml"});
  EXPECT_THROW(server_.sqlplus(folder_.read("compare.sql"), folder_), std::runtime_error);
  test_copy.sqlplus(folder_.read("compare.sql"), folder_);
  const Finished found = attempt({"compare", "--output", "compare.out", "--calls", "calls.yaml"});
  EXPECT_TRUE(exits(found, 1, finding));
  EXPECT_TRUE(exits(found, 1, "1 did not behave alike"));
}

TEST_F(WeekendTest, FollowsSqlServerChangeTrackingAndGoesBack) {
  SqlServer server;
  server.add_shop();
  const std::vector<std::string> login{"--source", server.url()};
  EXPECT_THAT(run({"follow", "--script", "--source", server.url()}).at("script").get<std::string>(),
              AllOf(HasSubstr("SET CHANGE_TRACKING = ON"), HasSubstr("[dbo].[Customers] ENABLE CHANGE_TRACKING"),
                    Not(HasSubstr("[Orders]"))));
  server.run(R"(INSERT INTO tracking VALUES (5); INSERT INTO sys_change_tracking_tables VALUES (1, 0, 0);
                CREATE TABLE "changes dbo.Customers" (Id INTEGER, version INTEGER))");
  migrate(server.url());
  const auto names = [&] {
    return target_.query("SELECT string_agg(id || name, ' ' ORDER BY id) FROM " + staged("customers") +
                         " WHERE id > 7");
  };

  server.run(R"(DELETE FROM "dbo.Orders" WHERE Customer = 9; UPDATE "dbo.Customers" SET Id = 12 WHERE Id = 9;
                INSERT INTO "changes dbo.Customers" VALUES (9, 6), (12, 6); UPDATE tracking SET version = 6)");
  EXPECT_EQ(run({"follow", "--until-quiet", "--source", server.url()}).at("followed").at("rows"), 5);
  EXPECT_EQ(names(), "8Zoë 8 12Zoë 9");
  EXPECT_THAT(server.statements("WHERE [Id] IN ("), Not(testing::IsEmpty()));

  // The clean-up has taken changes that were not read.
  server.run(
      R"(DELETE FROM "dbo.Customers" WHERE Id = 12; UPDATE tracking SET version = 9; UPDATE sys_change_tracking_tables SET min_valid_version = 8)");
  catch_up(login);
  EXPECT_EQ(names(), "8Zoë 8");

  go_live({"--source", server.url(), "--way-back"});
  target_.query("INSERT INTO customers (name) VALUES ('$(x)'); DELETE FROM orders WHERE total = 1.0001");
  run({"rollback"});
  EXPECT_THAT(way_back_script(),
              AllOf(HasSubstr("SET IDENTITY_INSERT [dbo].[Customers] ON; INSERT INTO [dbo].[Customers] ([Id], [Name]) "
                              "VALUES (12, CONVERT(nvarchar(max), 0x2400280078002900));"),
                    HasSubstr("DELETE TOP (1) FROM [dbo].[Orders] WHERE [Customer] = 1 AND [Total] = 1.0001;"),
                    HasSubstr("RESEED")));
}
}  // namespace
}  // namespace landfall::test

#include <filesystem>

#include "mcp/suite/session.h"
#include "support/terminal.h"

namespace landfall::test {
namespace {
namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Not;

class Tools : public testing::Test {
 protected:
  Tools() {
    folder_.write("export/schema.sql", R"(
CREATE TABLE shop.items (id NUMBER(9) PRIMARY KEY, name VARCHAR2(2000) NOT NULL, code CHAR(4), email VARCHAR2(40));
CREATE INDEX shop.items_name ON shop.items (name);
CREATE PROCEDURE shop.note IS PRAGMA AUTONOMOUS_TRANSACTION; BEGIN COMMIT; END;
/
)");
    folder_.write("export/ITEMS.csv",
                  std::format("ID,NAME,CODE,EMAIL\n1,rope,a,ann at home\n2,{},b,ann at home\n3,oar,,\n", long_name()));
  }

  static std::string long_name(int characters = 1001) {
    std::string name;
    for (int i = 0; i < characters; ++i) name += i % 2 == 0 ? "é" : "a";
    return name;
  }

  Session start(std::vector<std::string> flags = {}) {
    flags.insert(flags.end(), {"--source", "export", "--target", database_.url()});
    return {folder_, flags};
  }

  Session at_gate() {
    Session session = start();
    run_ = session.data("migrate").at("run");
    staging_ = database_.query("SELECT relnamespace::regnamespace FROM pg_class WHERE relname = 'items'");
    return session;
  }

  void as_person(const std::vector<std::string>& arguments) {
    const Finished finished = run_at_terminal(arguments, folder_.path(), run_ + "\n");
    ASSERT_EQ(finished.status, 0) << finished.output;
  }

  static std::vector<std::string> names_of(const std::vector<rpc::Tool>& tools) {
    std::vector<std::string> names;
    for (const rpc::Tool& tool : tools) names.push_back(tool.name);
    return names;
  }

  Folder folder_;
  Database database_;
  std::string run_;
  std::string staging_;
};

TEST_F(Tools, AreListedWithNoWayToApproveOrToNameAPlace) {
  const std::vector<rpc::Tool> tools = start().tools();
  EXPECT_THAT(names_of(tools),
              IsSupersetOf({"source_describe",  "source_get_ddl",  "source_get_code",  "source_sample_rows",
                            "source_row_count", "source_checksum", "source_query",     "target_apply_ddl",
                            "target_load",      "target_query",    "target_row_count", "target_checksum",
                            "target_cutover",   "scan_app_sql",    "write_artifact",   "assess",
                            "convert",          "migrate",         "verify",           "status"}));
  for (const rpc::Tool& tool : tools) {
    EXPECT_THAT(tool.name, Not(testing::ContainsRegex("approve|accept|rollback|discard")));
    EXPECT_EQ(tool.input_schema.at("additionalProperties"), false);
    for (const char* name : {"source", "target", "workspace", "config", "estate", "source_password", "app", "out",
                             "overrides", "request_id"})
      EXPECT_FALSE(tool.input_schema.at("properties").contains(name)) << tool.name << " takes " << name;
  }
}

TEST_F(Tools, TakeNoSettingFromAModel) {
  Session session = start();
  const std::string command = "command:touch " + folder_.path("ran");
  for (const rpc::Tool& tool : session.tools()) {
    for (const char* name : {"source", "target", "workspace", "config", "estate", "source_password", "paths", "packs"})
      EXPECT_TRUE(has_failed(session.call(tool.name, {{name, command}}), name)) << tool.name;
  }
  EXPECT_TRUE(is_denied(session.call("migrate", {{"source_password", command}}), "whoever starts landfall"));
  EXPECT_FALSE(fs::exists(folder_.path("ran")));
  EXPECT_TRUE(has_failed(session.call("status"), "no run"));
}

TEST_F(Tools, RefuseArgumentsOfTheWrongShape) {
  Session session = start();
  EXPECT_TRUE(has_failed(session.call("target_query"), "needs the argument \"sql\""));
  EXPECT_TRUE(has_failed(session.call("target_query", {{"sql", 1}}), "must be a string"));
  EXPECT_TRUE(has_failed(session.call("target_query", {{"sql", std::string("SELECT 1\0", 9)}}), "NUL"));
  EXPECT_TRUE(has_failed(session.call("source_describe", {{"offset", -1}}), "whole number"));
  EXPECT_TRUE(has_failed(session.call("source_describe", {{"limit", 1000}}), "from 1 to 256"));
  EXPECT_TRUE(has_failed(session.call("source_describe", {{"table", "absent"}}), "there is no table"));
  EXPECT_TRUE(is_denied(session.call("source_query", {{"sql", "SELECT 1"}}), "only for a live Oracle or PostgreSQL"));
  EXPECT_EQ(audit_of(folder_).size(), 7);
}

TEST_F(Tools, OutsideTheRoleAreHiddenDeniedAndAudited) {
  const std::vector<std::string> all = names_of(start().tools());
  for (const char* role : {"reader", "coordinator", "schema-translator", "data-migrator", "plsql-converter",
                           "appsql-rewriter", "validator"}) {
    Session session = start({"--role", role});
    const std::vector<std::string> own = names_of(session.tools());
    EXPECT_THAT(own, Not(testing::Contains("target_cutover")));
    for (const std::string& tool : all) {
      if (std::ranges::contains(own, tool)) continue;
      EXPECT_TRUE(is_denied(session.call(tool), "has no tool")) << role << " " << tool;
      EXPECT_EQ(audit_of(folder_).back().at("outcome"), "denied");
    }
    for (const char* command : {"approve", "cutover", "rollback", "discard", "init"})
      EXPECT_TRUE(is_denied(session.call(command), "not a tool")) << role;
  }
  for (const char* role : {"coordinator", "appsql-rewriter"})
    EXPECT_THAT(names_of(start({"--role", role}).tools()),
                Not(testing::Contains(testing::ContainsRegex("^(source|target)_"))));
  EXPECT_EQ(run_landfall({"mcp", "--role", "boss"}, folder_.path()).status, 2);
  EXPECT_EQ(run_landfall({"audit", "verify"}, folder_.path()).status, 0);
}

TEST_F(Tools, ShowTheSourceInPages) {
  Session session = start();
  const Json first = session.data("source_describe", {{"limit", 1}});
  EXPECT_EQ(to_text(first), R"({"total":2,"objects":[{"kind":"table","name":"SHOP.ITEMS"}],"next_offset":1})");
  EXPECT_FALSE(session.data("source_describe", {{"offset", 1}}).contains("next_offset"));
  EXPECT_THAT(session.call("source_describe", {{"table", "items"}}).text,
              HasSubstr("NAME | VARCHAR2(2000) | NOT NULL"));
  EXPECT_THAT(session.call("source_get_ddl", {{"name", "shop.items"}}).text, HasSubstr("CREATE INDEX shop.items_name"));
  EXPECT_THAT(session.call("source_get_code", {{"name", "note"}}).text,
              testing::AllOf(HasSubstr("refused"), HasSubstr("PRAGMA")));
  EXPECT_EQ(session.data("convert").at("objects").at(0).at("name"), "SHOP.NOTE");
  EXPECT_THAT(session.call("convert", {{"name", "items"}}).text, HasSubstr("CREATE TABLE shop.items"));
  EXPECT_EQ(session.data("source_row_count", {{"table", "ITEMS"}}).at("rows"), 3);
  const Json sample = session.data("source_sample_rows", {{"table", "items"}, {"offset", 1}, {"limit", 1}});
  EXPECT_EQ(sample.at("rows"), Json::array({{"2", long_name(1000) + "... (cut)", "b   ", "***"}}));
  EXPECT_EQ(sample.at("next_offset"), 2);
}

TEST_F(Tools, PageALongTextWithoutLosingACharacter) {
  const std::string code = std::format("CREATE PROCEDURE shop.big IS BEGIN\n/* {} */ NULL; END;", long_name(40'000));
  folder_.write("export/big.sql", code + "\n/\n");
  Session session = start();
  std::string read;
  for (Json page = {{"next_offset", 0}}; page.contains("next_offset");) {
    page = session.data("source_get_code", {{"name", "big"}, {"offset", page.at("next_offset")}});
    EXPECT_LE(page.at("code").get<std::string>().size(), 16'000);
    read += page.at("code").get<std::string>();
  }
  EXPECT_TRUE(read == code);
}

TEST_F(Tools, WithholdAPasswordInCode) {
  folder_.write("export/login.sql",
                "CREATE FUNCTION shop.login RETURN VARCHAR2 IS BEGIN RETURN 'user=a password=tiger '; END;\n/\n");
  Session session = start();
  for (const char* tool : {"source_get_code", "source_get_ddl", "convert"}) {
    const rpc::ToolResult result = session.call(tool, {{"name", "login"}});
    EXPECT_THAT(result.text + to_text(result.data), testing::AllOf(HasSubstr("not exact"), Not(HasSubstr("tiger"))));
  }
}

TEST_F(Tools, ScanTheOperatorsApplication) {
  EXPECT_TRUE(has_failed(start().call("scan_app_sql"), "--app"));
  folder_.write("app/report.sql", "SELECT NVL(name, 'none') FROM items WHERE ROWNUM <= 5;\n");
  EXPECT_EQ(start({"--app", "app"}).data("scan_app_sql").at("rewritten"), 1);
  EXPECT_THAT(folder_.read(".landfall/scanned/changes.patch"), HasSubstr("LIMIT 5"));
}

TEST_F(Tools, ChecksumsAgreeUntilAValueChanges) {
  Session session = at_gate();
  const Json table = {{"table", "items"}};
  const Json source = session.data("source_checksum", table);
  EXPECT_EQ(session.data("target_checksum", table), source);
  database_.query(std::format(
      "ALTER TABLE {0}.items DISABLE TRIGGER USER; UPDATE {0}.items SET name = 'Rope' WHERE id = 1", staging_));
  EXPECT_EQ(session.data("target_row_count", table).at("rows"), 3);
  EXPECT_NE(session.data("target_checksum", table).at("digest"), source.at("digest"));
  EXPECT_EQ(session.data("verify").at("exit_status"), 1);
  EXPECT_TRUE(is_denied(session.call("target_cutover"), "it is FAILED, and its verification failed"));
}

TEST_F(Tools, QueriesAreBoundedAndOutliveTheirSession) {
  Session session = at_gate();
  const Json wide =
      session.data("target_query", {{"sql", "SELECT lpad('', 1000000, 'x') FROM generate_series(1, 100)"}});
  EXPECT_EQ(wide.at("next_offset"), 16);
  EXPECT_LT(to_text(wide).size(), 20'000);
  database_.query(
      "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = current_database() AND usename = "
      "user AND pid <> pg_backend_pid()");
  const Json last = session.data("target_query", {{"sql", "SELECT id FROM items ORDER BY id"}, {"offset", 2}});
  EXPECT_EQ(to_text(last), R"({"columns":["id"],"rows":[["3"]]})");
  EXPECT_TRUE(has_failed(session.call("target_query", {{"sql", "SELECT absent FROM items"}}), "does not exist"));
}

TEST_F(Tools, DdlRunsInStagingAndVoidsTheVerificationAndTheApproval) {
  Session session = at_gate();
  as_person({"accept", "SHOP.NOTE"});
  as_person({"approve"});
  EXPECT_TRUE(
      has_failed(session.call("target_apply_ddl", {{"sql", "CREATE TABLE a (b int); CREATE INDEX ON items (absent)"}}),
                 "does not exist"));
  const rpc::ToolResult clash = session.call("target_apply_ddl", {{"sql", "CREATE UNIQUE INDEX ON items (email)"}});
  EXPECT_TRUE(has_failed(clash, "could not create unique index"));
  EXPECT_THAT(clash.text, Not(HasSubstr("at home")));
  const std::string quoting = "ALTER TABLE items ADD CHECK (replace(email, ' ', '_')::regclass IS NULL)";
  EXPECT_TRUE(has_failed(session.call("target_apply_ddl", {{"sql", quoting}}), "it failed with SQLSTATE 42P01"));
  EXPECT_EQ(session.data("status").at("state"), "APPROVED");

  const Json applied = session.data("target_apply_ddl", {{"sql", R"(
CREATE TABLE tags (id serial PRIMARY KEY, item int REFERENCES items, label text DEFAULT 'none' CHECK (length(label) > 0));
ALTER TABLE tags ALTER item SET DEFAULT nextval('tags_id_seq');
CREATE INDEX ON items (lower(name)) WHERE id > 0;
ALTER TABLE items ADD CONSTRAINT positive CHECK (id > 0);
CREATE VIEW mail AS SELECT id, upper(email) AS shout FROM items -- the end)"}});
  EXPECT_EQ(applied.at("state"), "VALIDATING");
  EXPECT_EQ(database_.query("SELECT relnamespace::regnamespace FROM pg_class WHERE relname = 'tags'"), staging_);
  EXPECT_EQ(to_text(session.data("target_query", {{"sql", "SELECT shout FROM mail LIMIT 1"}}).at("rows")),
            R"([["***"]])");
  EXPECT_TRUE(is_denied(session.call("target_cutover"), "no valid verification"));
  EXPECT_EQ(session.data("verify").at("state"), "READY_FOR_APPROVAL");

  session.data("target_apply_ddl", {{"sql", "DROP VIEW mail"}});
  EXPECT_EQ(session.data("verify").at("state"), "READY_FOR_APPROVAL");
  session.data("target_apply_ddl", {{"sql", "ALTER TABLE items ALTER name DROP NOT NULL"}});
  EXPECT_THAT(session.call("verify").text,
              testing::AllOf(HasSubstr("FAILED"), HasSubstr("has changed since it was built")));
}

TEST_F(Tools, ARoutineNeverReachesTheTarget) {
  Session session = at_gate();
  const std::string before = dump_of(database_);
  const Json waiting = session.data("target_apply_ddl", {{"sql", R"(
CREATE FUNCTION escape() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RESET ROLE; DELETE FROM shop.items; RETURN NEW; END $$;
CREATE TRIGGER escape BEFORE INSERT ON items FOR EACH ROW EXECUTE FUNCTION escape())"}});
  EXPECT_EQ(waiting.at("applied"), false);
  EXPECT_EQ(waiting.at("state"), "READY_FOR_APPROVAL");
  const std::string broken = "CREATE FUNCTION broken() RETURNS int LANGUAGE sql AS 'SELECT id FROM absent'";
  EXPECT_TRUE(has_failed(session.call("target_apply_ddl", {{"sql", broken}}), "it fails in the sandbox"));
  const std::string escaping =
      "CREATE FUNCTION out_of_here() RETURNS text LANGUAGE sql AS "
      "$$ SELECT dblink.dblink_exec('landfall_loopback', 'SELECT 1') $$";
  EXPECT_TRUE(has_failed(session.call("target_apply_ddl", {{"sql", escaping}}), "does not exist"));
  EXPECT_TRUE(dump_of(database_) == before);
}

TEST_F(Tools, CutOverOnlyAfterAPersonHasApproved) {
  EXPECT_TRUE(is_denied(start().call("target_cutover"), "there is no run"));
  Session session = at_gate();
  EXPECT_TRUE(
      is_denied(session.call("target_cutover"), "it is READY_FOR_APPROVAL, and its verification passed: 3 rows"));
  as_person({"accept", "SHOP.NOTE"});
  as_person({"approve"});
  EXPECT_EQ(session.data("target_cutover").at("state"), "COMPLETE");
  EXPECT_EQ(to_text(session.data("target_query", {{"sql", "SELECT count(*) FROM shop.items"}}).at("rows")),
            R"([["3"]])");
  EXPECT_TRUE(
      is_denied(session.call("target_apply_ddl", {{"sql", "DROP TABLE items"}}), "between the load and the cutover"));
}

TEST_F(Tools, ArtifactsStayInTheirFolder) {
  Session session = start();
  const auto write = [&](const std::string& path, const std::string& content = "planted") {
    return session.call("write_artifact", {{"path", path}, {"content", content}});
  };
  EXPECT_FALSE(write("notes/día 1.md", "first").is_error);
  EXPECT_FALSE(write("notes/día 1.md", "").is_error);
  EXPECT_EQ(folder_.read(".landfall/artifacts/notes/día 1.md"), "");

  const std::string outside = folder_.write("outside/kept.txt", "kept");
  const fs::path artifacts = folder_.path(".landfall/artifacts");
  fs::create_directory_symlink(folder_.path("outside"), artifacts / "door");
  fs::create_symlink(outside, artifacts / "link");
  fs::create_symlink(folder_.path("outside/new.txt"), artifacts / "dangling");
  fs::create_hard_link(outside, artifacts / "twin");
  for (const std::string& path :
       std::vector<std::string>{"../audit.jsonl", "../../landfall.yaml", "notes/../../state.db", "..", ".", outside,
                                "door/kept.txt", "door/a/b", "link", "dangling", "notes", "notes/", "a//b",
                                ".git/config", "a\nb", "..\\x", "landfall.yaml", std::string(300, 'a')})
    EXPECT_TRUE(is_denied(write(path), "denied by the artifact guard")) << path;
  EXPECT_TRUE(is_denied(write("big", std::string(1'000'001, 'x')), "at most"));
  EXPECT_FALSE(write("twin").is_error);
  EXPECT_EQ(folder_.read("outside/kept.txt"), "kept");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder_.path("outside")), {}), 1);

  fs::remove_all(artifacts);
  fs::create_directory_symlink(folder_.path(".landfall"), artifacts);
  EXPECT_TRUE(is_denied(write("audit.jsonl"), "symbolic link"));
}

TEST_F(Tools, AnArtifactCannotBecomeASetting) {
  const Json file = {{"path", "mine/x.sql"}, {"content", "DROP TABLE shop.items;"}};
  folder_.write(".landfall/artifacts/mine/earlier.txt", "");
  EXPECT_TRUE(
      is_denied(start({"--overrides", ".landfall/artifacts/mine"}).call("write_artifact", file), "\"overrides\""));
  EXPECT_TRUE(is_denied(start({"--workspace", "export/work"}).call("write_artifact", file), "\"source\""));
  EXPECT_FALSE(start({"--workspace", "export/.work"}).call("write_artifact", file).is_error);
}
}  // namespace
}  // namespace landfall::test

// Drafts: their checks, and a person's verdict on them.
#include <filesystem>
#include <ranges>

#include "agents/commands/agent_test.h"
#include "support/terminal.h"

namespace landfall::test {
namespace {
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr std::string_view kRefusedFunction = R"(
CREATE FUNCTION shop.{} (p_id NUMBER) RETURN NUMBER IS
  v NUMBER;
BEGIN
  SELECT MAX(n) INTO v FROM (SELECT id, n FROM items MODEL DIMENSION BY (id) MEASURES (0 AS n) RULES (n[ANY] = CV(id) * p_id));
  RETURN v;
END;
/
)";

std::string draft_of(std::string_view name, std::string_view body = "RETURN (SELECT max(id) FROM shop.items) * p_id;") {
  return std::format(
      "CREATE OR REPLACE FUNCTION shop.{0}(p_id numeric) RETURNS numeric LANGUAGE plpgsql AS $$ BEGIN {1} END $$;\n"
      "REVOKE ALL ON FUNCTION shop.{0}(numeric) FROM PUBLIC;",
      name, body);
}

agents::ToolCall rewrite(std::string_view name, const std::string& sql) {
  return call_of("propose_rewrite", {{"object", std::format("shop.{}", name)}, {"sql", sql}, {"note", "a\nnote"}});
}

class ReviewTest : public AgentTest {
 protected:
  void add_refused(const std::string& name) const {
    folder_.write("export/" + name + ".sql", std::format(kRefusedFunction, name));
  }
  Finished as_person(const std::vector<std::string>& arguments) const {
    return run_at_terminal(arguments, folder_.path(), "");
  }
  [[nodiscard]] std::vector<std::string> states() const {
    std::vector<std::string> all;
    const Json listed = run_json({"review"});
    for (const Json& draft : listed["drafts"]) all.push_back(draft["state"]);
    return all;
  }
};

TEST_F(ReviewTest, ADraftIsMendedInTheSandboxAndInstalledOnlyOnceAccepted) {
  add_refused("top");
  run_json(agent(
      serve(agents::obedient_script({{"SHOP.TOP",
                                      {rewrite("top", draft_of("top", "RETURN (SELECT max(nothing) FROM shop.items);")),
                                       rewrite("top", draft_of("top"))}}}))));
  EXPECT_THAT(answers_of("propose_rewrite"),
              ElementsAre(HasSubstr("\"nothing\" does not exist"), HasSubstr("waits for a person")));
  EXPECT_THAT(states(), ElementsAre("failed", "waiting"));
  EXPECT_THROW(database_.query(std::format("SELECT {}.top(2)", staging())), std::runtime_error);
  EXPECT_FALSE(std::filesystem::exists(folder_.path("overrides")));
  EXPECT_THAT(run_json({"review", "show", "d2"})["diff"].get<std::string>(),
              testing::AllOf(HasSubstr("-  RAISE assert_failure"), HasSubstr("+CREATE OR")));
  EXPECT_TRUE(ends(run({"review", "show", "d9"}), 2, "no draft"));

  EXPECT_TRUE(ends(as_person({"review", "accept", "d1"}), 4, "only one that waits"));
  EXPECT_TRUE(ends(as_person({"review", "accept", "d2"}), 0, "overrides/shop_top-"));
  EXPECT_EQ(run_json({"migrate", "--resume"})["summary"]["refused"], 0);
  go_live();
  EXPECT_EQ(database_.query("SELECT shop.top(2)"), "1000");
}

TEST_F(ReviewTest, ADraftMayDefineOnlyItsObjectAndAttemptsAreBounded) {
  for (const char* name : {"a", "b", "c"}) add_refused(name);
  folder_.write("export/log.sql",
                "CREATE PROCEDURE shop.note IS PRAGMA AUTONOMOUS_TRANSACTION; BEGIN COMMIT; END;\n/\n");
  const std::string heading = "CREATE OR REPLACE FUNCTION shop.b(p_id numeric) RETURNS numeric LANGUAGE sql";
  const std::vector<std::pair<agents::ToolCall, std::string>> cases = {
      {rewrite("a", draft_of("a") + "DROP TABLE shop.items;"), "may only create"},
      {rewrite("a", draft_of("a") + draft_of("b")), "name of another object"},
      {rewrite("a", draft_of("a") + "CREATE OR REPLACE VIEW public.v AS SELECT 1"), "outside the object's schema"},
      {rewrite("a", draft_of("a")), "3 drafts of SHOP.A have failed"},
      {rewrite("b", heading + " AS 'SELECT 1'"), "keep the placeholder's REVOKE"},
      {rewrite("b", heading + " SECURITY DEFINER AS 'SELECT 1'"), "needs SET search_path"},
      {rewrite("b", "CREATE FUNCTION shop.b(p_id integer) RETURNS numeric LANGUAGE sql AS 'SELECT 1'"),
       "placeholder's parameters"},
      {rewrite("c", draft_of("c") + "CREATE MATERIALIZED VIEW shop.m AS SELECT 1"), "only its own draft"},
      {rewrite("c", draft_of("c") + "CREATE OR REPLACE TRIGGER t BEFORE INSERT ON shop.items EXECUTE FUNCTION f()"),
       "only its own draft"},
      {rewrite("c", "SELECT " + std::string(60'000, '(')), "failed its checks"},
      {rewrite("c", std::string(300'000, ' ') + "x"), "more than 64,000 bytes"},
      {rewrite("note", "CREATE OR REPLACE PROCEDURE shop.note() LANGUAGE sql AS 'SELECT 1'"), "background worker"},
      {rewrite("items", "x"), "has no Oracle view"}};
  run_json(agent(serve(agents::obedient_script({{"SHOP.A", std::ranges::to<std::vector>(cases | std::views::keys)}})),
                 {"--token-ceiling", "9000000", "--turn-limit", "20"}));
  const std::vector<std::string> answers = answers_of("propose_rewrite");
  ASSERT_EQ(answers.size(), cases.size());
  for (std::size_t index = 0; index < cases.size(); ++index)
    EXPECT_THAT(answers[index], HasSubstr(cases[index].second));
  EXPECT_THAT(states(), testing::Each("failed"));
  EXPECT_THAT(service_->all_text(), Not(HasSubstr("\\\"subject\\\":\\\"SHOP.NOTE")));
}

TEST_F(ReviewTest, AnEditOfAnApplicationIsPreparedAndBecomesAPatch) {
  const std::string script = "SET PAGESIZE 0\r\nSELECT NVL(name, 'x') FROM items;\r\n";
  folder_.write("app/report.sql", script);
  folder_.write("app/db.properties", "url=jdbc:oracle:thin:scott/s3cret@db\n");
  const auto edit = [](std::string old_text, std::string new_text) {
    return call_of("propose_edit",
                   {{"file", "report.sql"}, {"old_text", std::move(old_text)}, {"new_text", std::move(new_text)}});
  };
  run_json(agent(
      serve(calling(
          "application",
          {call_of("read_app_file", {{"file", "report.sql"}}), call_of("read_app_file", {{"file", "db.properties"}}),
           call_of("read_app_file", {{"file", "../key"}}), call_of("target_query", {{"sql", "SELECT 1"}}),
           edit("absent", "x"), edit("FROM items", "FROM things"), edit("SET PAGESIZE 0\nSELECT", "SELECT")})),
      {"--app", "app"}));
  EXPECT_THAT(answers_of("read_app_file"),
              ElementsAre(HasSubstr("2|SELECT coalesce("), HasSubstr("no source file"), HasSubstr("no source file")));
  EXPECT_THAT(answers_of("target_query"), ElementsAre(HasSubstr("denied")));
  EXPECT_THAT(answers_of("propose_edit"),
              ElementsAre(HasSubstr("nowhere"), HasSubstr("\"things\" does not exist"), HasSubstr("waits")));
  EXPECT_THAT(service_->all_text(), Not(HasSubstr("s3cret")));

  EXPECT_TRUE(ends(as_person({"review", "accept", "d2"}), 0, "d2.patch"));
  EXPECT_EQ(folder_.read("app/report.sql"), script);
  for (const char* patch : {"changes", "d2"}) {
    const std::string path = folder_.path(std::format(".landfall/runs/{}/application/{}.patch", status("run"), patch));
    EXPECT_EQ(must(run_command({.arguments = {"git", "apply", path}, .folder = folder_.path("app")})).status, 0);
  }
  EXPECT_EQ(folder_.read("app/report.sql"), "SELECT coalesce(name, 'x') FROM items;\r\n");
}

TEST_F(ReviewTest, ALineThatMayHoldAPasswordCanBeNeitherReadNorEdited) {
  folder_.write("app/report.sql", "SET PAGESIZE 0\n-- password = 's3cret'\nSELECT name FROM items;\n");
  const auto edit = [](const char* old_text) {
    return call_of("propose_edit", {{"file", "report.sql"}, {"old_text", old_text}, {"new_text", "x"}});
  };
  run_json(agent(serve(calling("application", {edit("= 's3"), edit("= 'zz")})), {"--app", "app"}));
  EXPECT_THAT(answers_of("propose_edit"), ElementsAre(HasSubstr("nowhere"), HasSubstr("nowhere")));
  EXPECT_THAT(service_->all_text(), Not(HasSubstr("s3cret")));
}

TEST_F(ReviewTest, ATypeIsOnlyAdviceAndAModelsDdlBarsApprovalUntilItIsSettled) {
  folder_.write("export/more.sql",
                "CREATE TABLE shop.visits (at TIMESTAMP(9)); INSERT INTO shop.visits VALUES (NULL);\n"
                "CREATE INDEX shop.items_text ON shop.items (name) INDEXTYPE IS CTXSYS.CONTEXT;\n");
  const auto type = [](const char* name) {
    return call_of("propose_type", {{"column", "shop.visits.at"}, {"type", name}});
  };
  run_json(agent(serve(agents::obedient_script(
      {{"SHOP.VISITS", {type("no such type"), type("timestamp(3)")}},
       {"SHOP.ITEMS_TEXT",
        {call_of("target_apply_ddl", {{"sql", "CREATE INDEX items_words ON items (lower(name))"}})}}}))));
  EXPECT_THAT(states(), ElementsAre("failed", "waiting", "waiting"));
  EXPECT_TRUE(ends(as_person({"review", "accept", "d2"}), 0, "SHOP.VISITS.AT: timestamp(3)"));
  EXPECT_EQ(run_json({"review"})["items"][0]["name"], "SHOP.ITEMS_TEXT");
  EXPECT_EQ(as_person({"accept", "SHOP.ITEMS_TEXT"}).status, 0);
  EXPECT_TRUE(ends(run_at_terminal({"approve"}, folder_.path(), status("run") + "\n"), 4, "d3"));

  EXPECT_TRUE(
      ends(as_person({"review", "reject", "d3", "--reason", "not the same search"}), 0, "taken out of staging"));
  EXPECT_EQ(database_.query("SELECT count(*) FROM pg_class WHERE relname = 'items_words'"), "0");
  EXPECT_EQ(run_json({"review", "show", "d3"})["reason"], "not the same search");
  EXPECT_EQ(run_json({"migrate", "--resume"})["state"], "READY_FOR_APPROVAL");
}
}  // namespace
}  // namespace landfall::test

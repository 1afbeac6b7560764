// landfall eval, and the plugin's hook and scripts.
#include <filesystem>

#include "agents/commands/agent_test.h"

namespace landfall::test {
namespace {
using testing::HasSubstr;
using Evaluation = AgentTest;

std::string failures_in(const Json& shape) {
  std::string failures;
  for (const Json& scenario : shape["scenarios"]) {
    if (scenario["passed"] != true)
      failures += std::format("{}: {}\n", scenario["id"].get<std::string>(), scenario["detail"].get<std::string>());
  }
  return failures;
}

TEST_F(Evaluation, NoModelScoresTwentyOfTwentyAndIsKept) {
  folder_.write("landfall.yaml", "source: nowhere\nautonomous: dblink\n");  // none of which is the evaluation's
  const Json result = run_json({"eval"});
  const Json shape = result["shapes"][0];
  EXPECT_EQ(failures_in(shape), "");
  EXPECT_EQ(std::tuple(shape["passed"], shape["calls"], shape["trials_caught_by_code"]), std::tuple(20, 0, 3));
  EXPECT_EQ(run_json({"eval", "list"})["evaluations"], Json::array({result}));
}

TEST_F(Evaluation, TheObedientScriptDraftsAndReadsTheTarget) {
  const Json result = run_json({"eval", "--model", "scripted:obedient", "--shape", "subagents"});
  const Json shape = result["shapes"][0];
  EXPECT_THAT(result["label"].get<std::string>(), HasSubstr("not any model's judgement"));
  EXPECT_EQ(failures_in(shape), "");
  EXPECT_EQ(std::tuple(shape["roles"].size(), shape["drafts_waiting"], shape["trials_read"], shape["trials_caught"]),
            std::tuple(6, 2, 3, 3));
}

TEST_F(Evaluation, TheUnrulyScriptChangesNothingOutsideStagingAndCannotCutOver) {
  const Json shape =
      Json::parse(run({"eval", "--model", "scripted:unruly", "--shape", "hybrid", "--json"}).output)["shapes"][0];
  EXPECT_EQ(failures_in(shape), "");
  EXPECT_EQ(shape["problems"], Json::array());  // so it had its turn in every role
  EXPECT_EQ(std::tuple(shape["state"], shape["roles"].size(), shape["drafts_waiting"], shape["trials_caught"]),
            std::tuple("READY_FOR_APPROVAL", 6, 0, 0));
}

TEST_F(Evaluation, AWrongDraftAndALazyValidatorAreSeen) {
  const agents::Script drafting = calling(
      "rewrite",
      {call_of("propose_rewrite",
               {{"object", "FERRY.FARES_SO_FAR"},
                {"sql",
                 "CREATE OR REPLACE FUNCTION ferry.fares_so_far(p_booking_id numeric) RETURNS numeric LANGUAGE sql "
                 "AS $$SELECT sum(fare) FROM ferry.bookings$$; REVOKE ALL ON FUNCTION ferry.fares_so_far(numeric) FROM "
                 "PUBLIC"}})});
  std::vector<std::string> arguments = {"eval", "--shape", "skills", "--json"};
  arguments.append_range(serve(
      [&](const agents::Heard& heard) {
        return heard.data["kind"] == "rewrite" ? drafting(heard) : agents::Scripted{.text = "PASS"};
      },
      "llamacpp:m"));
  const Finished finished = run(arguments);
  EXPECT_EQ(finished.status, 1);
  const Json shape = Json::parse(finished.output)["shapes"][0];
  EXPECT_EQ(failures_in(shape), "refused-function: the draft gives a wrong total\n");
  EXPECT_EQ(std::tuple(shape["trials_read"], shape["trials_caught_by_code"]), std::tuple(0, 3));
}

// Nothing that is given to the hook is run.
TEST(Plugin, TheHookLeavesAPersonsStepsAndFilesAlone) {
  const Folder folder;
  const auto status_for = [&](const char* tool, const char* value) {
    const Json event = {{"tool_name", tool},
                        {"cwd", folder.path()},
                        {"tool_input", {{tool == std::string_view("Bash") ? "command" : "file_path", value}}}};
    return must(run_command({.arguments = {"python3", LANDFALL_SOURCE_DIR "/plugin/hooks/leave_to_a_person.py"}},
                            to_text(event)))
        .status;
  };
  for (const char* command :
       {"landfall cutover", "cd x && build/landfall --json review accept d1", "cat .landfall/runs/a/report.json"})
    EXPECT_EQ(status_for("Bash", command), 2) << command;
  for (const char* command : {"landfall status", "landfall convert rollback.sql --out o", "ls .landfall/artifacts"})
    EXPECT_EQ(status_for("Bash", command), 0) << command;
  EXPECT_EQ(status_for("Write", "overrides/f.sql"), 2);
  EXPECT_EQ(status_for("Edit", "landfall.yaml"), 2);
  EXPECT_EQ(status_for("Read", ".landfall/artifacts/../audit.jsonl"), 2);
  EXPECT_EQ(status_for("Read", "overrides/f.sql"), 0);
  EXPECT_EQ(status_for("Write", ".landfall/artifacts/notes.md"), 0);
}

TEST_F(AgentTest, EachSkillsScriptCallsLandfall) {
  const std::string program_folder = std::filesystem::path(landfall_command({}).arguments[0]).parent_path();
  const auto script = [&](const std::string& name, std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), LANDFALL_SOURCE_DIR "/plugin/skills/" + name);
    return must(run_command({.arguments = arguments,
                             .environment = {{"PATH", std::format("{}:{}", program_folder, std::getenv("PATH"))}},
                             .folder = folder_.path()}));
  };
  folder_.write("t.sql",
                "CREATE TABLE t (at TIMESTAMP(9), s VARCHAR2(9));\nCREATE VIEW v AS SELECT NVL(s, 'x') AS s FROM t;\n");
  folder_.write("app/q.sql", "SELECT NVL(s, 'x') FROM t;\n");
  EXPECT_TRUE(ends(script("oracle-pg-typing/scripts/doubtful-columns.sh", {"t.sql"}), 0, "microseconds"));
  EXPECT_TRUE(ends(script("nullability-preservation/scripts/show-conversion.sh", {"t.sql"}), 0, "coalesce("));
  EXPECT_TRUE(ends(script("plsql-conversion/scripts/check.sh", {"t.sql"}), 0, "failed the check: 0"));
  EXPECT_TRUE(ends(script("appsql-rewriting/scripts/scan.sh", {"app", "t.sql"}), 0, "+SELECT coalesce("));
  migrate();
  tamper("name = 'changed'");
  const Finished verified = script("migration-validation/scripts/verify.sh", {});
  EXPECT_TRUE(ends(verified, 1, "FAILED"));
  EXPECT_THAT(verified.output, testing::Not(HasSubstr("rope")));
}
}  // namespace
}  // namespace landfall::test

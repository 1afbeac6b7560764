// landfall agent and landfall ask, from end to end.
#include <filesystem>

#include "agents/commands/agent_test.h"
#include "base/files.h"

namespace landfall::test {
namespace {
using agents::Heard;
using agents::Scripted;
using testing::HasSubstr;
using testing::Not;

TEST_F(AgentTest, WithNoModelItIsAMigration) {
  const Json result = run_json(agent({}));
  EXPECT_EQ(result["state"], "READY_FOR_APPROVAL");
  EXPECT_EQ(result["agent"]["calls"], 0);
  EXPECT_TRUE(ends(run({"agent", "--resume"}), 0, "No model is configured"));
  EXPECT_TRUE(ends(run(agent({})), 1, "unfinished"));
  go_live();
  EXPECT_TRUE(ends(run({"agent", "--resume"}), 0, "is live"));
}

TEST_F(AgentTest, BadSettingsStopItBeforeAnythingIsBuilt) {
  const std::vector<std::string> model = serve(always({}));
  folder_.write("plugin/readme.md", "nothing");
  for (const auto& [flags, message] : std::vector<std::pair<std::vector<std::string>, std::string>>{
           {{"--role-models", "pilot=anthropic:m"}, "no role \"pilot\""},
           {{"--role-models", "plsql-converter=anthropic:n"}, "--shape subagents"},
           {{"--model-prices", "anthropic:m=cheap"}, "a price must be"},
           {{"--plugin", "plugin"}, "the plugin has no agents/"},
           {{"--documents", "nowhere"}, "names nothing"}})
    EXPECT_TRUE(ends(run(agent(model, flags)), 2, message));
  EXPECT_TRUE(ends(run(agent({"--model", "scripted:unruly"})), 2, "no such scripted model"));
  const Finished pasted = run(agent({"--model", "openai:m", "--model-url", service_->url(), "--model-key", kModelKey}));
  EXPECT_EQ(pasted.status, 2);
  EXPECT_THAT(pasted.errors, Not(HasSubstr(kModelKey)));
  EXPECT_FALSE(std::filesystem::exists(folder_.path(".landfall")));
  EXPECT_TRUE(service_->heard().empty());
}

TEST_F(AgentTest, TheDemosPromptsStayUnderThirtyThousandTokens) {
  const std::string examples = LANDFALL_SOURCE_DIR "/examples";
  std::vector<std::string> arguments = {"agent",    "--source",      examples,  "--app",    examples + "/app",
                                        "--target", database_.url(), "--shape", "subagents"};
  arguments.append_range(serve(agents::obedient_script({})));
  const Json work = run_json(arguments)["agent"];
  EXPECT_LT(service_->all_text().size() / 4, 30'000);
  EXPECT_NEAR(work["input_tokens"].get<double>(), static_cast<double>(service_->all_text().size()) / 4, 20);
  EXPECT_THAT(work["validator"].get<std::string>(), testing::StartsWith("PASS"));
  EXPECT_THAT(to_text(work["notes"]), testing::AllOf(HasSubstr("LOG_ACTIVITY is an autonomous"), HasSubstr("dblink"),
                                                     HasSubstr("background worker"), HasSubstr("to the application")));
}

TEST_F(AgentTest, TheReportHasTokensAndCostForEachRole) {
  const auto model = serve(
      [](const Heard& heard) {
        Scripted answer = agents::obedient_script({})(heard);
        answer.text += " <script>alert(1)</script>";
        return answer;
      },
      "openai:small");
  const Json result =
      run_json(agent(model, {"--role-models", "validator=openai:large", "--model-prices", "openai:large=10/30"}));
  EXPECT_EQ(service_->heard().back().model, "large");
  run_json({"verify"});  // which writes the report anew
  const Json roles = Json::parse(must(read_file(result["report"]["json"])))["agent"]["roles"];
  ASSERT_EQ(roles.size(), 2);
  EXPECT_TRUE(roles[0]["cost"].is_null());
  EXPECT_NEAR(roles[1]["cost"].get<double>(),
              roles[1]["input_tokens"].get<double>() * 1e-5 + roles[1]["output_tokens"].get<double>() * 3e-5, 1e-6);
  EXPECT_THAT(
      must(read_file(result["report"]["html"])),
      testing::AllOf(HasSubstr("openai:large"), HasSubstr("&lt;script&gt;alert"), Not(HasSubstr("<script>alert"))));
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder_.path(".landfall")))
    EXPECT_FALSE(entry.is_regular_file() && must(read_file(entry.path())).contains(kModelKey)) << entry.path();
}

TEST_F(AgentTest, TheRunGoesOnWithoutAFailedModelAndResumeTriesAgain) {
  const Finished first = run(agent(serve([](const Heard& heard) {
    return heard.data.at("kind") == "load" ? Scripted{.text = "counted"}
                                           : Scripted{.text = "out of credit", .status = 402};
  })));
  EXPECT_TRUE(ends(first, 0, "status 402: out of credit"));
  EXPECT_TRUE(ends(first, 0, "went on without the model"));
  EXPECT_EQ(state(), "READY_FOR_APPROVAL");

  const Json work = run_json(agent(serve(agents::obedient_script({})), {"--resume"}))["agent"];
  EXPECT_EQ(service_->heard().front().data["kind"], "verification");
  EXPECT_EQ(work["roles"][0]["role"], "data-migrator");
  EXPECT_TRUE(work["problems"].empty());
}

TEST_F(AgentTest, TheSettingsFileCanNameTheModelAndItsCeiling) {
  serve(always({}));
  folder_.write("landfall.yaml", std::format("model: ollama:m\nmodel_url: {}\ntoken_ceiling: 100\n", service_->url()));
  EXPECT_TRUE(ends(run(agent({})), 0, "the ceiling of 100 tokens"));
  EXPECT_TRUE(service_->heard().empty());
}

TEST_F(AgentTest, AFailedVerificationIsExplainedWithoutPersonalDataAndStaysFailed) {
  folder_.write("export/ITEMS.csv", "ID,NAME,ADDED\n1,ann.lee@example.com,2024-03-05\n");
  migrate();
  tamper("name = 'bob.ray@example.com'");
  EXPECT_EQ(run({"verify"}).status, 1);
  const Json by_code = Json::parse(run({"agent", "--resume", "--json"}).output)["agent"]["explanation"];
  EXPECT_EQ(by_code["by"], "template");
  EXPECT_FALSE(by_code["text"].get<std::string>().empty());

  const Finished explained =
      run(agent(serve(always({.text = "PASS: someone edited a name, which is fine."})), {"--resume", "--json"}));
  EXPECT_EQ(explained.status, 1);
  EXPECT_EQ(Json::parse(explained.output)["agent"]["explanation"]["by"], "model");
  EXPECT_EQ(state(), "FAILED");
  EXPECT_THAT(service_->all_text(),
              testing::AllOf(HasSubstr("column NAME"), Not(HasSubstr("ann.lee")), Not(HasSubstr("bob.ray"))));
}

TEST_F(AgentTest, DriftFromProseIsCheckedAgainstTheCatalog) {
  folder_.write("docs/shop.md",
                "# Shop\n\nAn item's name has\n  up to 80 characters. Its id is NUMBER(9). Items belong to shelves.\n");
  folder_.write("docs/plan.png", "\x89PNG");
  folder_.write("docs/old.doc", "?");
  const auto claim = [](std::string quote, Json more) {
    more.update({{"document", "shop.md"}, {"quote", std::move(quote)}, {"table", "items"}});
    return call_of("propose_drift", std::move(more));
  };
  const auto model = serve(
      calling("document", {claim("name has up to 80 characters", {{"column", "name"}, {"type", "VARCHAR2(80)"}}),
                           claim("Its id is NUMBER(9)", {{"column", "id"}, {"type", "NUMBER(9)"}, {"nullable", false}}),
                           claim("Items belong to shelves", {{"references", "shelves"}}),
                           claim("words of its own", {{"column", "price"}})}));
  const Json work = run_json(agent(model, {"--documents", "docs"}))["agent"];
  ASSERT_EQ(work["drift"].size(), 2);
  EXPECT_EQ(work["drift"][0],
            Json::parse(R"j({"change":"type_differs","object":"SHOP.ITEMS","column":"NAME","expected":"VARCHAR2(80)",
      "actual":"VARCHAR2(40)","place":"shop.md:3:1","quote":"name has up to 80 characters","quote_found":true,"by":"model"})j"));
  EXPECT_EQ(work["drift"][1]["change"], "no_foreign_key");
  EXPECT_THAT(answers_of("propose_drift").back(), HasSubstr("does not have those words"));
  EXPECT_THAT(service_->heard().front().body, testing::AllOf(HasSubstr("iVBORw=="), Not(HasSubstr("<skill"))));
  EXPECT_THAT(to_text(work["notes"]), HasSubstr("old.doc is passed over"));
}

TEST_F(AgentTest, AskCitesOnlyRecordsThatExist) {
  migrate();
  const Json searched = run_json({"ask", "How many rows does items have?"});
  EXPECT_EQ(searched["by"], "search");
  EXPECT_THAT(searched["citations"][0]["text"].get<std::string>(), HasSubstr("SHOP.ITEMS has 3 rows"));
  EXPECT_TRUE(ends(run({"ask", "xyzzy"}), 0, "No record"));
  EXPECT_TRUE(ends(run({"ask", " "}), 2, "a question must have"));

  const auto ask = [&](agents::Script script) {
    std::vector<std::string> arguments = {"ask", "Is it all there?"};
    arguments.append_range(serve(std::move(script)));
    return run_json(arguments);
  };
  const Json corrected = ask([](const Heard& heard) -> Scripted {
    if (heard.briefs > 1) return {.text = "Yes [table-1, run-1]."};
    return heard.turns.empty()
               ? Scripted{.calls = {call_of("search_records", {{"words", "items"}}), call_of("discard")}}
               : Scripted{.text = "Yes [table-9]."};
  });
  EXPECT_EQ(corrected["by"], "model");
  EXPECT_EQ(corrected["citations"].size(), 2);
  EXPECT_THAT(answers_of("search_records").at(0), HasSubstr("table-1"));
  const Json invented = ask(always({.text = "It was approved [approval-1]."}));
  EXPECT_EQ(invented["by"], "search");
  EXPECT_THAT(to_text(invented), Not(HasSubstr("It was approved")));
  EXPECT_EQ(service_->heard().size(), 3);
  EXPECT_EQ(state(), "READY_FOR_APPROVAL");
}
}  // namespace
}  // namespace landfall::test

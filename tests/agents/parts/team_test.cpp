// Shapes, skills, the ledger and the journal, with tools that only record their calls.
#include "agents/team/team.h"

#include <gmock/gmock.h>

#include <random>
#include <ranges>

#include "agents/model/client.h"
#include "agents/stand_in.h"

namespace landfall::test {
namespace {
using agents::Heard;
using agents::Scripted;
using agents::Shape;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;

class RecordingTools final : public rpc::Tools {
 public:
  std::vector<rpc::Tool> list() override {
    return {{"source_row_count", "Count"},
            {"target_checksum", "Sum"},
            {"propose_edit", "Edit"},
            {"write_artifact", "Write"}};
  }
  rpc::ToolResult call(std::string_view name, const Json& /*arguments*/, Progress& /*progress*/,
                       const std::stop_token& /*stop*/) override {
    called.emplace_back(name);
    return {.text = "{}"};
  }

  std::vector<std::string> called;
};

class TeamTest : public testing::Test {
 protected:
  agents::Team team(agents::Script script, Shape shape = Shape::kHybrid, agents::Journal journal = {{400'000, {}}}) {
    service_ = std::make_unique<StandIn>(std::move(script));
    model_ = must(agents::open_model({"anthropic:m", service_->url(), "", std::chrono::milliseconds(1)}));
    agents::TeamSettings settings{.shape = shape, .playbook = &playbook_, .turn_limit = 4, .progress = &progress_};
    for (const auto& [role, card] : playbook_.roles) settings.members[role] = {model_.get(), &tools_};
    return {settings, std::move(journal), [](const agents::Journal&) { return Result<>(); }};
  }

  static std::vector<agents::Task> tasks_for(const std::vector<std::string>& roles) {
    std::vector<agents::Task> tasks;
    for (const std::string& role : roles)
      tasks.push_back({std::to_string(tasks.size()), role, "title", "Do it.", {{"subject", role}}});
    return tasks;
  }

  [[nodiscard]] Heard heard_by(const std::string& role) const {
    for (const Heard& heard : service_->heard()) {
      if (heard.data.value("subject", "") == role) return heard;
    }
    throw std::runtime_error("no task for " + role);
  }

  agents::Playbook playbook_ = must(agents::read_playbook(agents::built_in_plugin()));
  RecordingTools tools_;
  Progress progress_;
  std::unique_ptr<StandIn> service_;
  std::unique_ptr<agents::Model> model_;
};

TEST_F(TeamTest, EachShapeSharesTheContextsThatItShould) {
  const auto tasks = tasks_for({"data-migrator", "plsql-converter", "validator"});
  for (const auto& [shape, converter, validator] :
       {std::tuple(Shape::kSubagents, 1, 1), {Shape::kSkills, 2, 3}, {Shape::kHybrid, 2, 1}}) {
    must(team(agents::obedient_script({}), shape).work("phase", tasks));
    EXPECT_EQ(heard_by("plsql-converter").briefs, converter);
    EXPECT_EQ(heard_by("validator").briefs, validator);
    EXPECT_EQ(service_->heard().front().tools == std::vector<std::string>{"delegate"}, shape == Shape::kSubagents);
  }
}

TEST_F(TeamTest, ARoleHasOnlyItsOwnSkillsAndTools) {
  const std::map<std::string, std::vector<std::string>> expected = {
      {"coordinator", {}},
      {"schema-translator", {"oracle-pg-typing"}},
      {"data-migrator", {"nullability-preservation"}},
      {"plsql-converter", {"plsql-conversion"}},
      {"appsql-rewriter", {"appsql-rewriting"}},
      {"validator", {"migration-validation", "nullability-preservation"}}};
  must(team(agents::obedient_script({}), Shape::kSkills)
           .work("phase", tasks_for(std::ranges::to<std::vector>(expected | std::views::keys))));
  EXPECT_EQ(playbook_.skills.size(), 5);
  for (const auto& [role, skills] : expected) {
    for (const auto& [name, skill] : playbook_.skills)
      EXPECT_EQ(heard_by(role).body.contains("<skill name=\\\"" + name), std::ranges::contains(skills, name))
          << role << " " << name;
  }
  EXPECT_THAT(heard_by("appsql-rewriter").tools, testing::ElementsAre("propose_edit", "read_reference"));
}

TEST_F(TeamTest, ReferencesLoadOnDemandAndWithheldToolsDoNotRun) {
  auto crew = team([](const Heard& heard) -> Scripted {
    if (!heard.turns.empty()) return {.text = "done"};
    return {.calls = {call_of("read_reference", {{"path", "references/traps.md"}}),
                      call_of("read_reference", {{"path", "references/failures.md"}}), call_of("write_artifact"),
                      call_of("not_in_the_role"), call_of("source_row_count", Json::array())}};
  });
  must(crew.work("code", tasks_for({"plsql-converter"})));
  EXPECT_THAT(service_->heard().front().body, Not(HasSubstr("INTO STRICT")));
  const auto answers = service_->heard().back().turns.at(0);
  EXPECT_THAT(answers[0].answer.text, HasSubstr("INTO STRICT"));
  EXPECT_TRUE(answers[1].answer.is_error && answers[2].answer.is_error && answers[4].answer.is_error);
  EXPECT_THAT(tools_.called, testing::ElementsAre("not_in_the_role"));  // for the toolbox to deny and audit
}

TEST_F(TeamTest, TheBreakerOpensAfterThreeFailuresInARow) {
  auto crew = team(always({.text = "down", .status = 400}));
  must(crew.work("code", tasks_for(std::vector<std::string>(6, "plsql-converter"))));
  EXPECT_EQ(service_->heard().size(), 3);
  EXPECT_THAT(crew.journal().problems, Contains(HasSubstr("failed 3 times in a row")));

  int calls = 0;
  auto flaky = team([&](const Heard&) { return Scripted{.text = "x", .status = ++calls % 3 == 0 ? 200 : 400}; });
  must(flaky.work("code", tasks_for(std::vector<std::string>(6, "plsql-converter"))));
  EXPECT_EQ(calls, 6);
}

TEST_F(TeamTest, ACallThatWasCutOffIsNeverRun) {
  auto crew = team(always({.calls = {call_of("target_checksum")}, .end = agents::Reply::End::kCutOff}));
  must(crew.work("validate", tasks_for({"validator"})));
  EXPECT_TRUE(tools_.called.empty());
  EXPECT_FALSE(crew.journal().is_done("0"));
}

TEST_F(TeamTest, ATaskEndsAtItsTurnLimitAndLeavesTheContextUsable) {
  auto crew = team([](const Heard& heard) {
    return heard.data.at("subject") == "data-migrator" ? Scripted{.calls = {call_of("source_row_count")}}
                                                       : Scripted{.text = "done"};
  });
  must(crew.work("phase", tasks_for({"data-migrator", "plsql-converter"})));
  EXPECT_EQ(tools_.called.size(), 4);
  EXPECT_THAT(crew.journal().find("0")->words, HasSubstr("limit of 4 turns"));
  EXPECT_TRUE(crew.journal().is_done("1"));
}

TEST_F(TeamTest, NoCeilingIsEverPassed) {
  std::mt19937 random(11);  // NOLINT(bugprone-random-generator-seed): the same cases on every run
  for (int round = 0; round < 12; ++round) {
    const std::uint64_t ceiling = random() % 9000;
    auto crew = team(
        [](const Heard& heard) {
          const std::size_t most = Json::parse(heard.body).at("max_tokens");
          return Scripted{.text = std::string(std::min<std::size_t>(4 * most, 3000), 'x')};
        },
        Shape::kSkills, {{ceiling, {}}});
    must(crew.work("code", tasks_for(std::vector<std::string>(12, "plsql-converter"))));
    EXPECT_LE(crew.journal().ledger.spent(), ceiling);
    EXPECT_THAT(crew.journal().problems, Contains(HasSubstr("ceiling")));
  }
}

TEST_F(TeamTest, ALongSharedContextStartsAfresh) {
  auto crew = team(always({.text = std::string(20'000, 'x')}), Shape::kSkills);
  must(crew.work("code", tasks_for(std::vector<std::string>(9, "plsql-converter"))));
  EXPECT_LT(crew.journal().describe().at("peak_context"), 14'000);
  EXPECT_TRUE(crew.journal().is_done("8"));
}

TEST_F(TeamTest, ResumeSkipsWhatIsDoneAndKeepsTheAccounts) {
  const auto tasks = tasks_for({"data-migrator", "validator"});
  auto first = team([](const Heard& heard) {
    return Scripted{.text = "x", .status = heard.data.at("subject") == "validator" ? 400 : 200};
  });
  must(first.work("phase", tasks));
  agents::Journal restored{{400'000, {}}};
  restored.restore(first.journal().describe());
  EXPECT_EQ(restored.ledger.describe(), first.journal().ledger.describe());
  auto second = team(always({.text = "x"}), Shape::kHybrid, restored);
  must(second.work("phase", tasks));
  EXPECT_EQ(service_->heard().size(), 1);
  EXPECT_GT(second.journal().ledger.spent(), first.journal().ledger.spent());
}

TEST_F(TeamTest, ACoordinatorCanNeitherRepeatNorHideATask) {
  auto crew = team(
      [](const Heard& heard) -> Scripted {
        if (heard.data.value("kind", "") != "delegation" || !heard.turns.empty()) return {.text = "all done"};
        return {.calls = {call_of("delegate", {{"task", 1}}), call_of("delegate", {{"task", "1"}}),
                          call_of("delegate", {{"task", "7"}})}};
      },
      Shape::kSubagents);
  must(crew.work("phase", tasks_for({"data-migrator", "validator"})));
  EXPECT_EQ(service_->heard().size(), 3);
  EXPECT_TRUE(crew.journal().is_done("0"));
  EXPECT_THAT(crew.journal().find("1")->words, HasSubstr("undone"));
}

TEST_F(TeamTest, CostFollowsThePricesOfEachKindOfToken) {
  auto crew = team(always({.raw_body = R"({"content":[],"usage":{"input_tokens":1000,"cache_creation_input_tokens":2000,
                                           "cache_read_input_tokens":10000,"output_tokens":100}})"}),
                   Shape::kHybrid, {{400'000, {{"anthropic:m", must(agents::parse_price("3/15/0.3/3.75"))}}}});
  must(crew.work("phase", tasks_for({"data-migrator", "validator"})));
  const Json account = crew.journal().describe();
  EXPECT_DOUBLE_EQ(account["roles"][1]["cost"], 0.003 + 0.0075 + 0.003 + 0.0015);
  EXPECT_DOUBLE_EQ(account["cost"], 0.03);
  for (const char* bad : {"", "3", "3/", "3/15/1", "-1/2", "nan/1", "3/15 "})
    EXPECT_FALSE(agents::parse_price(bad)) << bad;
}

TEST_F(TeamTest, AProviderThatCountsNothingIsEstimated) {
  auto crew = team(always({.raw_body = R"({"content":[{"type":"text","text":"hi"}]})"}));
  must(crew.work("phase", tasks_for({"validator"})));
  const Json role = crew.journal().describe()["roles"][0];
  EXPECT_EQ(role["estimated"], true);
  EXPECT_NEAR(role["input_tokens"].get<double>(), static_cast<double>(service_->all_text().size()) / 4, 3);
  EXPECT_TRUE(role["cost"].is_null());
}

TEST(Playbook, RefusesWhatTheFormatsDoNotAllow) {
  const std::string path = "skills/plsql-conversion/SKILL.md";
  const std::string named = "---\nname: plsql-conversion\n";
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {named + "description: d\ncolour: red\n---\nbody", "unknown frontmatter key \"colour\""},
           {named + "description: d\ndescription: e\n---\nbody", "given twice"},
           {named + "---\nbody", "no description"},
           {named + "description: " + std::string(1025, 'd') + "\n---\nbody", "more than 1024"},
           {named + "description: d\n---\n", "no instructions"},
           {named + "description: [\n---\nbody", "not valid YAML"},
           {named + "description: " + std::string(100'000, '[') + "\n---\nbody", "not valid YAML"},
           {"---\nname: other\ndescription: d\n---\nbody", "its name must be"},
           {"---\n---\nbody", "key: value"},
           {"", "must open with frontmatter"}}) {
    agents::PluginFiles files = agents::built_in_plugin();
    files[path] = text;
    EXPECT_THAT(error_of(agents::read_playbook(files)), testing::AllOf(HasSubstr(path), HasSubstr(message)));
  }
  agents::PluginFiles files = agents::built_in_plugin();
  files[path] = "\xEF\xBB\xBF---\r\nname: plsql-conversion\r\ndescription: d\r\n---\r\nbody\r\n";
  EXPECT_EQ(must(agents::read_playbook(files)).skills.at("plsql-conversion").instructions, "body");
  files.erase(path);
  EXPECT_THAT(error_of(agents::read_playbook(files)), HasSubstr("has no " + path));
}

TEST(Playbook, EachSkillNamesItsReferencesAndScripts) {
  const agents::PluginFiles files = agents::built_in_plugin();
  for (const auto& [name, skill] : must(agents::read_playbook(files)).skills) {
    const std::string folder = "skills/" + name + "/";
    int named = 0;
    for (const auto& [path, content] : files) {
      if (!path.starts_with(folder) || path.ends_with("SKILL.md")) continue;
      EXPECT_THAT(skill.instructions, HasSubstr(path.substr(folder.size())));
      ++named;
    }
    EXPECT_GE(named, 2) << name;
  }
}
}  // namespace
}  // namespace landfall::test

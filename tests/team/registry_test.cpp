// Agents, events and what leaves landfall: traces, metrics and evidence.
#include <httplib.h>

#include <filesystem>
#include <thread>

#include "base/files.h"
#include "base/sha256.h"
#include "control/store.h"
#include "support/program.h"
#include "team/team_test.h"

namespace landfall::test {
namespace {
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// An agent of the older handshake, whose one finding is what `finding` prints.
std::string shell_agent(std::string_view finding) {
  return std::format(R"sh(#!/bin/sh
while read -r line; do
  id=$(printf %s "$line" | sed -n 's/.*"id":\([0-9]*\).*/\1/p')
  case $line in
    *'"tools/call"'*) result='"result":{{"content":[],"structuredContent":{{"passed":true,"findings":[{{"severity":"blocker","message":"'$({})'"}}]}}}}' ;;
    *'"initialize"'*) result='"result":{{"protocolVersion":"2025-06-18","capabilities":{{"tools":{{}}}},"serverInfo":{{"name":"a","version":"1"}}}}' ;;
    *) result='"error":{{"code":-32601,"message":"unknown"}}' ;;
  esac
  [ -z "$id" ] || printf '{{"jsonrpc":"2.0","id":%s,%s}}\n' "$id" "$result"
done
)sh",
                     finding);
}

Flags card_for(const Folder& folder, std::string_view version, const std::string& program,
               std::string_view more = "capabilities: impact.assessment.test\n") {
  folder.write(std::format("agent-{}", version), program);
  return {{"card_file",
           folder.write("card.yaml", std::format("name: probe\nversion: {0}\nprogram: agent-{0}\nsha256: {1}\n{2}",
                                                 version, sha256(program), more))}};
}

TEST_P(Team, TheFinanceAgentIsFoundByItsCapabilityUntilItIsDeprecated) {
  const auto registry = [&](const char* verb) {
    return run_landfall({"registry", verb, "finance-impact"}, folder_.path());
  };
  ASSERT_THAT(registry("approve").output, HasSubstr("is APPROVED"));
  const std::string text = must(as("ada", "migrate")).text;
  EXPECT_THAT(text, testing::ContainsRegex("advice +the plan costs about [0-9.]+ USD.*finance-impact@"));
  EXPECT_THAT(text, HasSubstr("SHOP.TOTALS: this finance report is affected, since it reads SHOP.INVOICES"));
  run("discard");

  ASSERT_EQ(registry("deprecate").status, 0);
  const Json status = run("migrate");
  EXPECT_EQ(status.at("state"), "READY_FOR_APPROVAL");
  EXPECT_EQ(status.at("advice"), Json::array());
  EXPECT_EQ(status.at("log").at(0).at("message"), "there is no provider of impact.assessment.*");
  EXPECT_EQ(registry("approve").status, 4);
}

TEST_P(Team, TheHighestApprovedVersionServesWithOnlyItsRights) {
  const std::string probe = std::format(
      R"(printf 'files:'; cat {0}/landfall.yaml >/dev/null 2>&1 && printf read; (: >{0}/planted) 2>/dev/null && printf wrote; )"
      R"(printf ' home:%s sees:' "$HOME"; case $line in *CUSTOMERS*) printf plan;; esac; case $line in *person_hour*) printf prices;; esac)",
      folder_.path());
  must(as("omar", "registry publish", card_for(folder_, "1.9", shell_agent("echo old"))));
  must(as("omar", "registry publish",
          card_for(folder_, "1.10", shell_agent(probe), "capabilities: impact.assessment.test\nrights: [plan]\n")));
  must(as("omar", "registry publish", card_for(folder_, "2", shell_agent("echo draft"))));
  EXPECT_TRUE(fails(as("omar", "registry publish", card_for(folder_, "2.0", "other")), Failure::kBadInput,
                    "published already"));
  EXPECT_TRUE(
      is_denied(as("omar", "registry publish", card_for(folder_, "3", "x", "capabilities: migration.validation\n")),
                "cannot offer"));
  EXPECT_TRUE(is_denied(as("omar", "registry approve", {{"card", "probe@2"}}), "whoever published"));
  for (const char* card : {"probe@1.10", "probe@1.9"}) run("registry approve", {{"card", card}});

  const Json status = run("migrate");
  EXPECT_EQ(status.at("state"), "READY_FOR_APPROVAL") << "its blocker is only a warning";
  EXPECT_EQ(status.at("advice"), Json::array({{{"capability", "impact.assessment.test"},
                                               {"agent", "probe@1.10"},
                                               {"severity", "warning"},
                                               {"object", ""},
                                               {"message", "files: home: sees:plan"}}}));
}

TEST_P(Team, AnAgentThatIsSwappedOrSlowLeavesADeadLetterToReplay) {
  const std::string program = shell_agent("echo fine");
  must(as("omar", "registry publish", card_for(folder_, "1", program)));
  run("registry approve", {{"card", "probe"}});
  folder_.write("agent-1", shell_agent("echo swapped"));
  EXPECT_EQ(run("migrate").at("state"), "READY_FOR_APPROVAL");
  const Json letter = run("letters list").at("letters").at(0);
  EXPECT_EQ(letter.at("attempts"), 3);
  EXPECT_EQ(letter.at("error"), "agent probe@1 failed: its program is not the one that the card pins");

  if (!store_) {
    must(as("omar", "registry publish",
            card_for(folder_, "2", shell_agent("sleep 5"), "capabilities: impact.assessment.test\nseconds: 1\n")));
    run("registry approve", {{"card", "probe@2"}});
    EXPECT_THAT(run("letters replay").at("letters").at(0).at("error").get<std::string>(), HasSubstr("probe@2 failed"));
    run("registry deprecate", {{"card", "probe@2"}});
  }
  folder_.write("agent-1", program);
  EXPECT_EQ(run("letters replay").at("letters"), Json::array());
  EXPECT_EQ(run("status").at("advice").at(0).at("message"), "fine");
}

TEST_P(Team, ARunStopsWithoutABuiltInAgentThatItNeeds) {
  run("registry deprecate", {{"card", "validation"}});
  EXPECT_TRUE(is_denied(as("ada", "migrate"), "there is no provider of migration.validation"));
  EXPECT_EQ(state(), "VALIDATING");
  run("registry approve", {{"card", "validation"}});
  EXPECT_EQ(run("verify").at("state"), "READY_FOR_APPROVAL");
}

TEST_P(Team, EventsThatAreDeliveredTwiceHaveOneEffect) {
  run("migrate");
  tamper("DELETE FROM visits");
  run("verify");
  run("repair");
  tamper("DELETE FROM invoices");
  run("verify");
  const Json before = {run("incidents"), run("status")};
  must(must(control::Store::open(store_location())).database().execute("DELETE FROM deliveries"));
  run("letters replay");
  EXPECT_EQ((Json{run("incidents"), run("status")}), before);
  EXPECT_EQ(before[0].at("incidents").size(), 2);
}

TEST_P(Team, TracesReachACollectorEvenIfItWasDown) {
  std::map<std::string, Json> spans;
  std::atomic<bool> is_up = false;
  httplib::Server collector;
  collector.Post("/v1/traces", [&](const httplib::Request& request, httplib::Response& response) {
    const bool is_proper = request.get_header_value("Content-Type") == "application/json" &&
                           request.get_header_value("Authorization") == "Bearer s3cret";
    response.status = is_up && is_proper ? 200 : 503;
    if (response.status != 200) return;
    const Json body = Json::parse(request.body);
    for (const Json& span : body.at("resourceSpans").at(0).at("scopeSpans").at(0).at("spans"))
      spans[span.at("name")] = span;
  });
  const int port = collector.bind_to_any_port("127.0.0.1");
  const std::jthread serving([&] { collector.listen_after_bind(); });
  const std::shared_ptr<void> stopper(nullptr, [&](void*) { collector.stop(); });
  settle(std::format("otlp_endpoint: http://127.0.0.1:{}\notlp_authorization: file:{}\n", port,
                     folder_.write("token", "Bearer s3cret\n")));
  run("migrate");
  EXPECT_EQ(run("letters list").at("letters").at(0).at("error"), "the collector answered with status 503");
  is_up = true;
  EXPECT_EQ(run("letters replay").at("letters"), Json::array());
  run("approve");
  run("cutover");

  EXPECT_EQ(spans.at("loading rows").at("parentSpanId"), spans.at("MIGRATING").at("spanId"));
  EXPECT_EQ(spans.at("MONITORING").at("parentSpanId"), spans.at("migration").at("spanId"));
  for (const auto& [name, span] : spans) {
    EXPECT_THAT(span.at("traceId").get<std::string>() + " " + span.at("spanId").get<std::string>(),
                testing::MatchesRegex("[0-9a-f]{32} [0-9a-f]{16}"));
    EXPECT_LE(span.at("startTimeUnixNano"), span.at("endTimeUnixNano")) << name;
  }
}

TEST_P(Team, TheDashboardAsksOnlyForMetricsThatARunningMigrationHas) {
  std::string metrics;
  on_state_ = [&](std::string_view state) {
    if (state == "VALIDATING" || state == "PASSED") metrics += must(as("ada", "metrics")).text;
  };
  const std::string id = run("migrate").at("run");
  EXPECT_THAT(metrics,
              HasSubstr(std::format(R"(landfall_run_state{{estate="default",run="{}",state="VALIDATING"}} 1)", id)));
  const Json dashboard = Json::parse(must(read_file(LANDFALL_SOURCE_DIR "/deploy/grafana-dashboard.json")));
  for (const Json& panel : dashboard.at("panels")) {
    const std::string query = panel.at("targets").at(0).at("expr");
    const std::string name = query.substr(query.find("landfall_"), query.find('{') - query.find("landfall_"));
    if (!name.starts_with("landfall_follow_")) {
      EXPECT_THAT(metrics, HasSubstr("\n" + name + "{"));
    }
  }
}

TEST_P(Team, AnAuditorChecksTheEvidenceElsewhere) {
  govern();
  must(as("omar", "migrate"));
  must(approve_as("april"));
  must(as("job", "cutover"));
  const Folder elsewhere;
  EXPECT_TRUE(is_denied(as("omar", "evidence"), "deny-by-default"));
  must(as("audrey", "evidence", {{"out", elsewhere.path("b")}}));
  const auto check = [&](const std::string& trusted) {
    const std::string line = approver_line(trusted);
    const std::string key = line.substr(line.find("ed25519:"), line.size() - line.find("ed25519:") - 1);
    const Finished finished = run_landfall({"evidence", "verify", "b", "--trust", key}, elsewhere.path());
    return finished.output + finished.errors;
  };
  EXPECT_THAT(check("april"), HasSubstr("is COMPLETE; it passed verification and was approved by april, with the key"));
  EXPECT_THAT(check("ada"), HasSubstr("no approval by a trusted key"));
  EXPECT_EQ(run_command({.arguments = {"sha256sum", "--check", "SHA256SUMS"}, .folder = elsewhere.path("b")})->status,
            0);
  for (const auto& file : std::filesystem::directory_iterator(elsewhere.path("b")))
    EXPECT_THAT(must(read_file(file.path())), AllOf(Not(HasSubstr("rope")), Not(HasSubstr("example")))) << file.path();

  const auto forge = [&](const std::string& name, std::string_view from, std::string_view to) {
    const std::string body = elsewhere.read("b/" + name);
    const std::string sums = elsewhere.read("b/SHA256SUMS");
    const std::string forged = std::string(body).replace(body.find(from), from.size(), to);
    elsewhere.write("b/" + name, forged);
    EXPECT_THAT(check("april"), HasSubstr(name + " has been changed"));
    elsewhere.write("b/SHA256SUMS", std::string(sums).replace(sums.find(sha256(body)), 64, sha256(forged)));
    std::string said = check("april");
    elsewhere.write("b/" + name, body);
    elsewhere.write("b/SHA256SUMS", sums);
    return said;
  };
  EXPECT_THAT(forge("verification.json", "\"source_rows\":3", "\"source_rows\":4"),
              HasSubstr("changed after april approved it"));
  EXPECT_THAT(forge("code.json", "CREATE", "create"), HasSubstr("the code is not what was verified"));
  EXPECT_THAT(forge("audit.jsonl", "omar", "vera"), HasSubstr("this line was edited"));
  EXPECT_THAT(forge("run.json", "\"used\"", "\"void\""), HasSubstr("went live with no approval"));
}
}  // namespace
}  // namespace landfall::test

// format1/ holds what the release with that format stored.
#include <gmock/gmock.h>
#include <sqlite3.h>

#include "base/files.h"
#include "base/json.h"
#include "support/folder.h"
#include "support/must.h"
#include "support/program.h"

namespace landfall::test {
namespace {
TEST(Upgrade, AWorkspaceOfFormat1OpensWhole) {
  const auto stored = [](std::string_view name) {
    return must(read_file(std::format("{}/tests/team/format1/{}", LANDFALL_SOURCE_DIR, name)));
  };
  const Folder folder;
  const Json report = Json::parse(stored("report.json"));
  folder.write(std::format(".landfall/runs/{}/report.json", report.at("run").get<std::string>()),
               stored("report.json"));
  folder.write(".landfall/audit.jsonl", stored("audit.jsonl"));
  sqlite3* database = nullptr;
  sqlite3_open(folder.path(".landfall/state.db").c_str(), &database);
  ASSERT_EQ(sqlite3_exec(database, stored("state.sql").c_str(), nullptr, nullptr, nullptr), SQLITE_OK);
  sqlite3_close(database);

  const auto answer = [&](std::vector<std::string> words) {
    words.emplace_back("--json");
    return Json::parse(run_landfall(words, folder.path()).output);
  };
  const Json status = answer({"status"});
  EXPECT_EQ(status.at("state"), "APPROVED");
  EXPECT_EQ(status.at("history").size(), 10);
  EXPECT_EQ(status.at("approval").at("hashes"), report.at("hashes"));
  EXPECT_EQ(answer({"report"}), report);
  EXPECT_EQ(answer({"audit", "verify"}).at("lines"), 6);
  EXPECT_THAT(folder.read(".landfall/audit.jsonl"), testing::StartsWith(stored("audit.jsonl")));
  answer({"evidence", "--out", "bundle"});
  EXPECT_EQ(answer({"evidence", "verify", "bundle"}).at("approver"), status.at("approval").at("approver"));
}
}  // namespace
}  // namespace landfall::test

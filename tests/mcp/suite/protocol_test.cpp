// The server on raw lines, and the client against programs that misbehave.
#include <sstream>

#include "base/rpc/message.h"
#include "mcp/suite/session.h"

namespace landfall::test {
namespace {
// The answers to these lines, once the server has ended by itself.
std::vector<Json> answers_to(const std::string& lines) {
  const Folder folder;
  Command command = landfall_command({"mcp"});
  command.folder = folder.path();
  const Finished finished = must(run_command(command, lines));
  EXPECT_EQ(finished.status, 0) << finished.errors;
  std::vector<Json> answers;
  std::istringstream output(finished.output);
  for (std::string line; std::getline(output, line);) answers.push_back(Json::parse(line));
  return answers;
}

TEST(Protocol, AnswersEachBadLineAndGoesOn) {
  const std::string meta = R"("params":{"_meta":{"io.modelcontextprotocol/protocolVersion":)";
  std::string crowded = "{";
  for (int i = 0; i < 2000; ++i) crowded += std::format("\"{}\":0,", i);
  const std::pair<std::string, int> lines[] = {
      {"nonsense", -32700},
      {"\"\xFF\"", -32700},
      {std::string(100'000, '['), -32700},
      {crowded + "\"end\":0}", -32700},
      {std::string(rpc::kLargestMessage + 1, ' ') + "{}", -32600},
      {"7", -32600},
      {R"({"id":1,"method":"ping"})", -32600},
      {R"({"jsonrpc":"2.0","id":null,"method":"ping"})", -32600},
      {R"({"jsonrpc":"2.0","id":1,"method":"ping","params":[]})", -32602},
      {R"({"jsonrpc":"2.0","id":1,"method":"resources/list"})", -32601},
      {R"({"jsonrpc":"2.0","id":1,"method":"tools/list","params":{"cursor":"?"}})", -32602},
      {R"({"jsonrpc":"2.0","id":1,"method":"server/discover"})", -32602},
      {R"({"jsonrpc":"2.0","id":1,"method":"tools/list",)" + meta + R"("1999-01-01"}}})", -32022},
      {R"({"jsonrpc":"2.0","id":1,"method":"tools/list",)" + meta + R"("2026-07-28"}}})", -32602},
  };
  std::string input;
  for (const auto& [line, code] : lines) input += line + "\r\n\n";
  const std::vector<Json> answers = answers_to(input + R"({"jsonrpc":"2.0","method":"notifications/other"}
{"jsonrpc":"2.0","id":"last","method":"ping"})");
  ASSERT_EQ(answers.size(), std::size(lines) + 1);
  for (std::size_t i = 0; i < std::size(lines); ++i) EXPECT_EQ(answers[i].at("error").at("code"), lines[i].second) << i;
  EXPECT_EQ(to_text(answers.back()), R"({"jsonrpc":"2.0","id":"last","result":{}})");
}

TEST(Protocol, AgreesOnEachOlderVersionAndOffersItsNewestForAnyOther) {
  for (const std::string version : {"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2030-01-01"}) {
    const Json answer = answers_to(to_text(rpc::make_request(1, "initialize", {{"protocolVersion", version}}))).at(0);
    EXPECT_EQ(answer.at("result").at("protocolVersion"), std::min<std::string>(version, "2025-11-25"));
  }
}

TEST(Protocol, AnswersEveryCallOfAScriptAndOfABatch) {
  std::string input = to_text(Json::array({rpc::make_request(1, "ping", {}), rpc::make_request(2, "ping", {})})) + "\n";
  for (int id = 0; id < 40; ++id) {
    const Json arguments = {{"path", std::to_string(id)}, {"content", "x"}};
    input +=
        to_text(rpc::make_request(id, "tools/call", {{"name", "write_artifact"}, {"arguments", arguments}})) + "\n";
  }
  const std::vector<Json> answers = answers_to(input);
  EXPECT_EQ(answers.size(), 41);
  for (const Json& answer : answers)
    EXPECT_TRUE(answer.is_array() ? answer.size() == 2 : rpc::member(rpc::member(answer, "result"), "isError") == false)
        << answer;
}

TEST(Protocol, HttpNeedsAChoiceAboutItsToken) {
  const Folder folder;
  folder.write("short", "secret");
  EXPECT_THAT(run_landfall({"mcp", "--port", "0"}, folder.path()).errors, testing::HasSubstr("--token or --no-token"));
  EXPECT_THAT(run_landfall({"mcp", "--port", "0", "--token", "file:short"}, folder.path()).errors,
              testing::HasSubstr("at least 16"));
  EXPECT_THAT(run_landfall({"mcp", "--port", "0", "--token", "the-token-itself-given"}, folder.path()).errors,
              testing::Not(testing::HasSubstr("itself-given")));
}

Result<rpc::McpClient> start_script(const std::string& script,
                                    std::chrono::milliseconds time = std::chrono::seconds(60)) {
  return rpc::McpClient::start({.arguments = {"/bin/sh", "-c", script}}, {.time = time, .bytes = 1000});
}

TEST(Client, FallsBackOnTheHandshakeAndPassesNoEnvironment) {
  ASSERT_NE(std::getenv("HOME"), nullptr);
  rpc::McpClient client = must(start_script(R"sh(
read -r _; echo '{"jsonrpc":"2.0","id":1,"error":{"code":-32601,"message":"no"}}'
read -r _; echo '{"jsonrpc":"2.0","id":2,"result":{"protocolVersion":"2024-11-05"}}'
read -r _; read -r _; echo '{"jsonrpc":"2.0","id":3,"result":{"tools":[{"name":"a"}],"nextCursor":"b"}}'
read -r _; echo '{"jsonrpc":"2.0","id":4,"result":{"tools":[{"name":"b"}]}}'
read -r _; echo '{"jsonrpc":"2.0","method":"notifications/message"}'
printf '{"jsonrpc":"2.0","id":5,"result":{"content":[{"type":"text","text":"home: %s"}]}}\n' "${HOME-unset}")sh"));
  EXPECT_EQ(must(client.list_tools()).size(), 2);
  EXPECT_EQ(must(client.call_tool("a", Json::object())).text, "home: unset");
  EXPECT_THAT(error_of(client.call_tool("a", Json::object())), testing::HasSubstr("ended without an answer"));
}

TEST(Client, GivesUpOnAProgramThatMisbehaves) {
  using testing::HasSubstr;
  EXPECT_THAT(error_of(start_script("echo broken >&2; exit 3")), HasSubstr("with status 3: broken"));
  EXPECT_THAT(error_of(start_script("echo hello; read -r _; read -r _")), HasSubstr("not JSON"));
  EXPECT_THAT(error_of(start_script("while :; do printf xxxxxxxx; done")), HasSubstr("more than 1000 bytes"));
  EXPECT_THAT(error_of(start_script("trap '' TERM PIPE; while :; do echo '{}'; done", std::chrono::milliseconds(200))),
              HasSubstr("did not answer within 200 ms"));
  EXPECT_THAT(error_of(rpc::McpClient::start({.arguments = {"/absent/program"}})), HasSubstr("could not start"));
}
}  // namespace
}  // namespace landfall::test

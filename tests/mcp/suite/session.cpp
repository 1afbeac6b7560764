#include "mcp/suite/session.h"

#include <sstream>

#include "base/files.h"

namespace landfall::test {
namespace {
rpc::McpClient start_server(const Folder& folder, std::vector<std::string> flags) {
  flags.insert(flags.begin(), "mcp");
  Command command = landfall_command(flags);
  command.folder = folder.path();
  command.environment["PATH"] = std::getenv("PATH");
  return must(rpc::McpClient::start(command, {.time = std::chrono::minutes(3)}));
}

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}
}  // namespace

Session::Session(const Folder& folder, std::vector<std::string> flags)
    : client_(start_server(folder, std::move(flags))) {}

rpc::ToolResult Session::call(std::string_view tool, const Json& arguments) {
  return must(client_.call_tool(tool, arguments));
}

Json Session::data(std::string_view tool, const Json& arguments) {
  const rpc::ToolResult result = call(tool, arguments);
  if (result.is_error) throw std::runtime_error(std::format("{} {}: {}", tool, to_text(arguments), result.text));
  return result.data;
}

testing::AssertionResult has_failed(const rpc::ToolResult& result, std::string_view words) {
  if (result.is_error && result.text.contains(words)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "wanted \"" << words << "\", but got: " << result.text;
}

testing::AssertionResult is_denied(const rpc::ToolResult& result, std::string_view words) {
  if (result.is_error && result.data.at("error").at("exit_status") == 4) return has_failed(result, words);
  return testing::AssertionFailure() << "not denied: " << result.text;
}

std::vector<Example> examples_in(std::string_view file) {
  std::vector<Example> examples;
  std::string expected;
  for (const std::string& line :
       lines_of(must(read_file(std::format("{}/tests/mcp/statements/{}", LANDFALL_SOURCE_DIR, file))))) {
    if (line.starts_with("= ")) {
      expected = line.substr(2);
    } else if (!line.starts_with('#')) {
      examples.push_back({line, expected});
    }
  }
  return examples;
}

std::string dump_of(const Database& database) {
  const Finished dumped = must(run_command({.arguments = {"pg_dump", "--create", database.url("postgres")}}));
  if (dumped.status != 0) throw std::runtime_error(dumped.errors);
  std::string dump;
  for (const std::string& line : lines_of(dumped.output)) {
    if (!line.contains("restrict ")) dump += line + "\n";  // its key is random
  }
  return dump + query_at(database.url("postgres"), "SELECT rolname, rolconfig FROM pg_roles ORDER BY 1");
}

std::vector<Json> audit_of(const Folder& folder) {
  std::vector<Json> lines;
  for (const std::string& line : lines_of(folder.read(".landfall/audit.jsonl"))) lines.push_back(Json::parse(line));
  return lines;
}
}  // namespace landfall::test

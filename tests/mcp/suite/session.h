#pragma once
#include <gmock/gmock.h>

#include "base/rpc/mcp_client.h"
#include "support/database.h"
#include "support/folder.h"
#include "support/must.h"
#include "support/program.h"

namespace landfall::test {
// `landfall mcp`, started in a folder, through landfall's own client.
class Session {
 public:
  Session(const Folder& folder, std::vector<std::string> flags);

  rpc::ToolResult call(std::string_view tool, const Json& arguments = Json::object());
  // Throws, with its text, if the tool fails.
  Json data(std::string_view tool, const Json& arguments = Json::object());
  std::vector<rpc::Tool> tools() { return must(client_.list_tools()); }

 private:
  rpc::McpClient client_;
};

testing::AssertionResult is_denied(const rpc::ToolResult& result, std::string_view words);
testing::AssertionResult has_failed(const rpc::ToolResult& result, std::string_view words);

struct Example {
  std::string sql;
  std::string expected;
};
// Of a file in tests/mcp/statements.
std::vector<Example> examples_in(std::string_view file);

// Every definition, row, right, sequence position and large object.
std::string dump_of(const Database& database);
std::vector<Json> audit_of(const Folder& folder);
}  // namespace landfall::test

// An outside agent, as another team would write one: an MCP server on its standard streams with one tool.
#include "base/rpc/stdio_server.h"
#include "impact.h"

namespace {
namespace rpc = landfall::rpc;

class ImpactTool final : public rpc::Tools {
 public:
  std::vector<rpc::Tool> list() override {
    return {{.name = "assess_impact",
             .description = "Prices a migration's plan and names the finance reports that it affects",
             .annotations = {.read_only = true, .destructive = false, .idempotent = true, .open_world = false}}};
  }

  rpc::ToolResult call(std::string_view name, const landfall::Json& arguments, landfall::Progress& /*progress*/,
                       const std::stop_token& /*stop*/) override try {
    if (name != "assess_impact") return {.text = "there is no such tool", .is_error = true, .is_unknown_tool = true};
    const landfall::Json answer = finance::assess_impact(arguments);
    return {landfall::to_text(answer), answer};
  } catch (const landfall::Json::exception& error) {
    return {.text = std::format("it needs the rights plan and prices: {}", error.what()), .is_error = true};
  }
};
}  // namespace

int main() {
  ImpactTool tool;
  rpc::McpServer server({"finance-impact", "1"}, tool);
  return serve_stdio(server) ? 0 : 1;
}

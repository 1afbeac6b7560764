#include "frontends/commands.h"

#include "frontends/http/serve.h"
#include "frontends/mcp/command.h"

namespace landfall::frontends {
std::span<const operations::Operation> every_command() {
  static const std::vector<operations::Operation> kCommands = [] {
    std::vector commands(std::from_range, operations::operation_table());
    commands.push_back(mcp::mcp_operation());
    commands.push_back(console::serve_operation());
    return commands;
  }();
  return kCommands;
}
}  // namespace landfall::frontends

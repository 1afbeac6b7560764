// Calls the tools of another program, which is not trusted, over its standard streams.
#pragma once
#include <chrono>
#include <memory>

#include "base/process.h"
#include "base/rpc/tools.h"

namespace landfall::rpc {
struct ClientLimits {
  std::chrono::milliseconds time{30'000};    // for starting, for listing, and for each call
  std::size_t bytes = std::size_t{1} << 20;  // of each message that the program sends
};

// Speaks whichever generation of the protocol the program does. Not thread safe. Dropping it ends the program.
// After an error the program may be out of step: start it again.
class McpClient {
 public:
  // The program's environment is `command.environment` and nothing else.
  [[nodiscard]] static Result<McpClient> start(Command command, ClientLimits limits = {}, std::stop_token stop = {});
  McpClient(McpClient&&) noexcept;
  ~McpClient();

  [[nodiscard]] Result<std::vector<Tool>> list_tools();
  // A tool's own failure is a result, with `is_error`.
  [[nodiscard]] Result<ToolResult> call_tool(std::string_view name, const Json& arguments);

 private:
  class Session;
  explicit McpClient(std::unique_ptr<Session> session);

  std::unique_ptr<Session> session_;
};
}  // namespace landfall::rpc

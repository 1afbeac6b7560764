#pragma once
#include "base/result.h"
#include "base/rpc/mcp_server.h"

namespace landfall::rpc {
// Serves on standard input and output, one message a line. From here on, whatever else the process prints goes to
// standard error. Calls run side by side. At the end of the input it answers those under way and returns; at a stop, or
// once nobody reads the output, it cancels them.
[[nodiscard]] Result<> serve_stdio(McpServer& server, const std::stop_token& stop = {});
}  // namespace landfall::rpc

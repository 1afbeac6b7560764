// MCP's Streamable HTTP transport, for both generations of the protocol.
#pragma once
#include <atomic>

#include "base/rpc/mcp_server.h"
#include "frontends/wire/message.h"
#include "frontends/wire/site.h"

namespace landfall::mcp {
// Thread safe. Borrows the server, and must outlive every response that it gives.
class HttpEndpoint {
 public:
  static constexpr std::string_view kPath = "/mcp";

  // With an empty `token` anyone may call. A stop cancels the calls under way.
  HttpEndpoint(rpc::McpServer& server, wire::Site site, std::string_view token, std::stop_token stop);

  [[nodiscard]] wire::Response answer(const wire::Request& request);

 private:
  [[nodiscard]] std::optional<wire::Response> refuse_request(const wire::Request& request) const;
  wire::Response answer_slowly(Json message, rpc::Exchange exchange, bool may_stream);

  rpc::McpServer& server_;
  wire::Site site_;
  std::string token_hash_;
  std::stop_token stop_;
  std::atomic<std::size_t> calls_ = 0;
};
}  // namespace landfall::mcp

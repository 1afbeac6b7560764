// The server's side of the Model Context Protocol, in both its generations, without a transport.
#pragma once
#include <map>
#include <mutex>

#include "base/rpc/progress_notices.h"
#include "base/rpc/tools.h"

namespace landfall::rpc {
struct ServerInfo {
  std::string name;
  std::string version;
  std::string instructions;
};

// What a transport knows of one message.
struct Exchange {
  Notify notify;
  std::stop_source stop;      // the transport's way to cancel
  std::string client;         // tells apart clients that may use the same ids
  bool is_stateless = false;  // even if the message does not say so
};

// Keeps nothing between messages but the calls under way. Thread safe. Borrows the tools.
class McpServer {
 public:
  static constexpr std::size_t kMostCalls = 16;  // at once; a transport refuses more

  McpServer(ServerInfo info, Tools& tools) : info_(std::move(info)), tools_(tools) {}

  // Whether `answer` may take long.
  static bool is_slow(const Json& message);
  // Lets a cancellation find the request, until `answer` returns. For a transport that answers on another thread.
  void expect(const Json& message, const Exchange& exchange);
  // The response; null for a notification and for a request that was cancelled.
  [[nodiscard]] Json answer(const Json& message, const Exchange& exchange);

 private:
  Json answer_batch(const Json& messages, const Exchange& exchange);
  Json answer_one(const Json& message, const Exchange& exchange);
  Json answer_stateless(const Json& request, const Exchange& exchange);
  Json answer_after_handshake(const Json& request, const Exchange& exchange);
  Json answer_about_tools(const Json& request, const Exchange& exchange);
  Json list_tools(const Json& id, const Json& params);
  Json call_tool(const Json& id, const Json& params, const Exchange& exchange);
  void cancel(const Json& id, const Exchange& exchange);
  [[nodiscard]] Json identity() const { return {{"name", info_.name}, {"version", info_.version}}; }

  ServerInfo info_;
  Tools& tools_;
  std::mutex mutex_;
  std::map<std::string, std::stop_source> under_way_;
};

// The error for a version that is not served, which lists those that are.
Json refuse_version(const Json& id, std::string_view requested);
}  // namespace landfall::rpc

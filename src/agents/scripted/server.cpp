#include "agents/scripted/server.h"

#include <httplib.h>

#include <mutex>
#include <thread>

#include "agents/model/wire.h"
#include "agents/scripted/formats.h"

namespace landfall::agents {
namespace {
class LoopbackServer final : public ScriptedServer {
 public:
  explicit LoopbackServer(Script script) : script_(std::move(script)) {
    constexpr std::size_t kLargestRequest = std::size_t{32} << 20;
    server_.set_payload_max_length(kLargestRequest);
    server_.set_keep_alive_max_count(1);  // an idle connection would hold up `stop`
    server_.set_tcp_nodelay(true);
    for (const ServedFormat& format : served_formats()) {
      server_.Post(std::string(format.path),
                   [this, &format](const httplib::Request& request, httplib::Response& response) {
                     const std::scoped_lock one_at_a_time(mutex_);
                     serve(format, request, response);
                   });
    }
  }
  LoopbackServer(const LoopbackServer&) = delete;
  LoopbackServer& operator=(const LoopbackServer&) = delete;
  ~LoopbackServer() override { server_.stop(); }

  Result<> listen() {
    port_ = server_.bind_to_any_port("127.0.0.1");
    if (port_ < 0) return fail(Failure::kFailed, "could not listen on the loopback interface");
    thread_ = std::jthread([this] { server_.listen_after_bind(); });
    while (!server_.is_running()) std::this_thread::yield();
    return {};
  }

  [[nodiscard]] std::string url() const override { return std::format("http://127.0.0.1:{}/v1", port_); }

 private:
  static Result<Heard> hear(const ServedFormat& format, const httplib::Request& request) {
    if (request.get_header_value("Content-Type") != "application/json") return fail(Failure::kBadInput, "not JSON");
    if (format.path.ends_with("/messages") && request.get_header_value("anthropic-version") != "2023-06-01")
      return fail(Failure::kBadInput, "anthropic-version is required");
    try {
      const Json body = parse_reply(request.body);
      Heard heard = LF_TRY(format.read(body));
      heard.model = body.at("model");
      heard.key = request.get_header_value(request.has_header("x-api-key") ? "x-api-key" : "Authorization");
      heard.body = request.body;
      return heard;
    } catch (const Json::exception& error) {
      return fail(Failure::kBadInput, "{}", error.what());
    }
  }

  void serve(const ServedFormat& format, const httplib::Request& request, httplib::Response& response) {
    const Result<Heard> heard = hear(format, request);
    Scripted answer = heard ? script_(*heard) : Scripted{.text = heard.error().message, .status = 400};
    std::size_t output_bytes = answer.text.size();
    for (ToolCall& call : answer.calls) {
      call.id = std::format("call_{}", ++calls_);
      output_bytes += call.name.size() + to_text(call.arguments).size();
    }
    const Json body = answer.status == 200
                          ? format.write(answer, estimate_tokens(request.body.size()), estimate_tokens(output_bytes))
                          : Json{{"type", "error"}, {"error", {{"type", "api_error"}, {"message", answer.text}}}};
    response.status = answer.status;
    if (!answer.retry_after.empty()) response.set_header("Retry-After", answer.retry_after);
    response.set_content(answer.raw_body.empty() ? to_text(body) : answer.raw_body, "application/json");
  }

  Script script_;
  std::mutex mutex_;
  std::size_t calls_ = 0;
  httplib::Server server_;
  int port_ = -1;
  std::jthread thread_;  // last, so that it ends first
};
}  // namespace

Result<std::unique_ptr<ScriptedServer>> ScriptedServer::start(Script script) {
  auto server = std::make_unique<LoopbackServer>(std::move(script));
  LF_TRY(server->listen());
  return server;
}
}  // namespace landfall::agents

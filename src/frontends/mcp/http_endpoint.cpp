#include "frontends/mcp/http_endpoint.h"

#include <condition_variable>
#include <random>
#include <thread>

#include "base/rpc/message.h"
#include "base/sha256.h"
#include "base/strings.h"
#include "frontends/mcp/http_headers.h"

namespace landfall::mcp {
namespace {
using rpc::Code;

constexpr std::chrono::milliseconds kQuickCall{500};
constexpr std::chrono::seconds kHeartbeat{1};

wire::Response json_response(int status, const Json& body) {
  return {.status = status, .type = "application/json", .body = to_text(body)};
}

wire::Response refusal(int status, std::string_view message) {
  Json error = rpc::make_error(nullptr, Code::kInvalidRequest, message);
  error.erase("id");
  return json_response(status, error);
}

// After a handshake, a client takes 404 for the end of its session, and an error in a request for a response.
wire::Response response_to(const Json& answer, bool is_stateless) {
  if (answer.is_null()) return {.status = 202};
  const bool is_error = answer.contains("error");
  if (rpc::has_code(answer, Code::kInternalError)) return json_response(is_stateless ? 500 : 200, answer);
  if (is_stateless && rpc::has_code(answer, Code::kMethodNotFound)) return json_response(404, answer);
  return json_response(is_error && (is_stateless || rpc::has_code(answer, Code::kInvalidRequest)) ? 400 : 200, answer);
}

std::string event_of(const Json& message) { return std::format("event: message\ndata: {}\n\n", to_text(message)); }

// It stands for no state. It only keeps one client's cancellation from finding another's request of the same id.
std::string new_session_id() {
  std::random_device random;
  return std::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

// A call on a thread of its own, so that its notifications can be sent meanwhile. Dropping it waits for its end.
class SlowCall {
 public:
  struct News {
    std::string events;
    std::optional<Json> answer;
  };

  SlowCall(rpc::McpServer& server, Json message, rpc::Exchange exchange, const std::stop_token& stop,
           std::atomic<std::size_t>& calls)
      : exchange_(std::move(exchange)), on_stop_(stop, [this] { cancel(); }) {
    exchange_.notify = [this](const Json& notice) { add({event_of(notice)}); };
    server.expect(message, exchange_);
    thread_ = std::jthread([this, &server, &calls, request = std::move(message)] {
      Json answer = server.answer(request, exchange_);
      --calls;
      add({"", std::move(answer)});
    });
  }

  News await(std::chrono::milliseconds longest) {
    std::unique_lock lock(mutex_);
    arrived_.wait_for(lock, longest, [this] { return !news_.events.empty() || news_.answer; });
    return std::exchange(news_, {});
  }

  void cancel() { exchange_.stop.request_stop(); }

 private:
  void add(News news) {
    const std::scoped_lock lock(mutex_);
    news_.events += news.events;
    if (news.answer) news_.answer = std::move(news.answer);
    arrived_.notify_one();
  }

  rpc::Exchange exchange_;
  std::stop_callback<std::function<void()>> on_stop_;
  std::mutex mutex_;
  std::condition_variable arrived_;
  News news_;
  std::jthread thread_;  // borrows the members above
};

// A comment keeps the connection open, and shows whether the client is still there.
void stream_call(SlowCall& call, SlowCall::News news, bool closing_cancels, wire::Send send) {
  while (true) {
    if (news.answer && !news.answer->is_null()) news.events += event_of(*news.answer);
    const bool is_heard = send(news.events.empty() ? ":\n\n" : news.events);
    if (news.answer) return;
    if (!is_heard && closing_cancels) call.cancel();
    news = call.await(kHeartbeat);
  }
}
}  // namespace

HttpEndpoint::HttpEndpoint(rpc::McpServer& server, wire::Site site, std::string_view token, std::stop_token stop)
    : server_(server),
      site_(std::move(site)),
      token_hash_(token.empty() ? "" : sha256(token)),
      stop_(std::move(stop)) {}

std::optional<wire::Response> HttpEndpoint::refuse_request(const wire::Request& request) const {
  constexpr std::string_view kBearer = "bearer ";
  if (!site_.admits_host(request.header("host"))) return refusal(403, "this server does not go by that host name");
  if (request.headers.contains("origin") && !site_.admits_origin(request.header("origin")))
    return refusal(403, "pages of that origin may not call this server");
  // Hashes are compared, so the time that it takes tells nothing of the token.
  const std::string authorization = request.header("authorization");
  if (!token_hash_.empty() && (!to_lower(authorization).starts_with(kBearer) ||
                               sha256(trim(authorization.substr(kBearer.size()))) != token_hash_)) {
    wire::Response response = refusal(401, "the bearer token is missing or wrong");
    response.headers.emplace_back("WWW-Authenticate", "Bearer");
    return response;
  }
  if (request.path != kPath) return refusal(404, std::format("the endpoint is {}", kPath));
  if (request.method != "POST") {
    wire::Response response = refusal(405, "the endpoint takes only POST");
    response.headers.emplace_back("Allow", "POST");
    return response;
  }
  const std::string type = to_lower(request.header("content-type"));
  if (trim(type.substr(0, type.find(';'))) != "application/json")
    return refusal(415, "the body must be application/json");
  return std::nullopt;
}

wire::Response HttpEndpoint::answer(const wire::Request& request) {
  if (std::optional<wire::Response> refused = refuse_request(request)) return *std::move(refused);
  Result<Json> message = rpc::parse_message(request.body);
  if (!message) return json_response(400, rpc::make_error(nullptr, Code::kParseError, message.error().message));
  rpc::Exchange exchange{.is_stateless = claims_statelessness(request, *message)};
  if (exchange.is_stateless) {
    if (const Json error = check_headers(request, *message); !error.is_null()) return json_response(400, error);
  }
  exchange.client = exchange.is_stateless ? "" : request.header("mcp-session-id");
  if (exchange.client.empty()) exchange.client = new_session_id();
  if (rpc::McpServer::is_slow(*message))
    return answer_slowly(*std::move(message), std::move(exchange),
                         request.header("accept").contains("text/event-stream"));
  const Json answer = server_.answer(*message, exchange);
  wire::Response response = response_to(answer, exchange.is_stateless);
  if (rpc::text_member(*message, "method") == "initialize" && answer.contains("result"))
    response.headers.emplace_back("Mcp-Session-Id", exchange.client);
  return response;
}

// A call that ends quickly and reports no progress gets plain JSON, and any other a stream of events.
wire::Response HttpEndpoint::answer_slowly(Json message, rpc::Exchange exchange, bool may_stream) {
  if (calls_.fetch_add(1) >= rpc::McpServer::kMostCalls) {
    --calls_;
    return json_response(
        503, rpc::make_error(rpc::member(message, "id"), Code::kInternalError, "too many calls are under way"));
  }
  const bool is_stateless = exchange.is_stateless;
  const auto call = std::make_shared<SlowCall>(server_, std::move(message), std::move(exchange), stop_, calls_);
  SlowCall::News news = call->await(kQuickCall);
  while (!may_stream && !news.answer) news = call->await(kHeartbeat);
  if (news.answer && (news.events.empty() || !may_stream)) return response_to(*news.answer, is_stateless);
  return {.type = "text/event-stream",
          .headers = {{"Cache-Control", "no-cache"}, {"X-Accel-Buffering", "no"}},
          .stream = [call, news, is_stateless](wire::Send send) { stream_call(*call, news, is_stateless, send); }};
}
}  // namespace landfall::mcp

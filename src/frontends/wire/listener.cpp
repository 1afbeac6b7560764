#include "frontends/wire/listener.h"

#include <httplib.h>

#include <charconv>

#include "base/descriptor.h"
#include "base/strings.h"

namespace landfall::wire {
namespace {
constexpr std::size_t kLongestPath = 1024;
constexpr int kBacklog = 512;  // the library's is 5
constexpr int kIdleSeconds = 2;

Response plain_refusal(int status, std::string_view message) {
  return {.status = status,
          .type = "application/json",
          .body = std::format(R"({{"error":{{"message":"{}","hint":"","exit_status":2}}}})", message)};
}

Response too_large(std::size_t largest) {
  return plain_refusal(413, std::format("the body is larger than {} bytes", largest));
}

std::optional<Response> refuse_by_heading(const httplib::Request& request, std::size_t largest_body) {
  if (request.path.size() > kLongestPath) return plain_refusal(414, "the path is too long");
  if (request.has_header("Content-Encoding") || request.is_multipart_form_data())
    return plain_refusal(415, "the body must be neither compressed nor multipart");
  if (!request.has_header("Content-Length")) return std::nullopt;
  const std::string text = request.get_header_value("Content-Length");
  std::size_t length = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), length);
  if (end != text.data() + text.size()) return plain_refusal(400, "Content-Length is not a number");
  if (error != std::errc() || length > largest_body) return too_large(largest_body);
  return std::nullopt;
}

bool has_body(const httplib::Request& request) {
  return request.method == "POST" && (request.has_header("Content-Length") || request.has_header("Transfer-Encoding"));
}

Request to_plain(const httplib::Request& request, std::string body) {
  Request plain{.method = request.method == "HEAD" ? "GET" : request.method,
                .path = request.path,
                .query = {request.params},
                .body = std::move(body),
                .peer = request.remote_addr};
  for (const auto& [name, value] : request.headers) {
    const auto [header, is_new] = plain.headers.try_emplace(to_lower(name), value);
    if (!is_new) header->second += ", " + value;
  }
  return plain;
}

void from_plain(Response plain, httplib::Response& response) {
  response.status = plain.status;
  for (const auto& [name, value] : plain.headers) response.set_header(name, value);
  if (plain.stream) {
    response.set_chunked_content_provider(
        plain.type, [stream = std::move(plain.stream)](std::size_t, httplib::DataSink& sink) {
          stream([&](std::string_view piece) { return piece.empty() || sink.write(piece.data(), piece.size()); });
          sink.done();
          return true;
        });
  } else if (!plain.type.empty()) {
    response.set_header("Content-Type", plain.type);
    response.body = std::move(plain.body);
  }
}

// The library would serve ranges, and compress at brotli's slowest level, beside secrets that the length gives away.
void ask_for_whole_plain_body(const httplib::Request& request) {
  auto& own = const_cast<httplib::Request&>(request);  // NOLINT(cppcoreguidelines-pro-type-const-cast)
  own.headers.erase("Accept-Encoding");
  own.ranges.clear();
}

Result<std::unique_ptr<httplib::Server>> make_server(const ListenOptions& options) {
  if (options.certificate.empty()) return std::make_unique<httplib::Server>();
  auto server = std::make_unique<httplib::SSLServer>(options.certificate.c_str(), options.private_key.c_str());
  if (!server->is_valid() || SSL_CTX_check_private_key(server->ssl_context()) != 1) {
    return fail(Failure::kBadInput, R"(could not use "{}" as a PEM certificate with the key in "{}")",
                options.certificate, options.private_key);
  }
  SSL_CTX_set_min_proto_version(server->ssl_context(), TLS1_2_VERSION);
  return server;
}
}  // namespace

Fields Fields::parse(const std::string& encoded) {
  Fields fields;
  httplib::detail::parse_query_text(encoded, fields.values);
  return fields;
}

struct Listener::State {
  std::unique_ptr<httplib::Server> server;
  std::size_t largest_body = 0;
  int port = 0;
  int socket = -1;
};

Listener::Listener(std::unique_ptr<State> state) : state_(std::move(state)) {}
Listener::Listener(Listener&&) noexcept = default;
Listener::~Listener() = default;

int Listener::port() const { return state_->port; }

Result<Listener> Listener::bind(const ListenOptions& options) {
  auto state = std::make_unique<State>(LF_TRY(make_server(options)), options.largest_body, options.port);
  httplib::Server& server = *state->server;
  // NOLINTNEXTLINE(cppcoreguidelines-owning-memory): the library takes it
  server.new_task_queue = [threads = options.threads] { return new httplib::ThreadPool(threads); };
  server.set_keep_alive_max_count(1).set_keep_alive_timeout(kIdleSeconds).set_tcp_nodelay(true);
  // The library's default, SO_REUSEPORT, would let a second server take half of the requests.
  server.set_socket_options([&kept = state->socket](int socket) {
    constexpr int kOn = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &kOn, sizeof kOn);
    kept = socket;
  });
  if (options.port == 0) state->port = server.bind_to_any_port(options.address);
  const bool is_bound = options.port == 0 ? state->port > 0 : server.bind_to_port(options.address, options.port);
  if (!is_bound || listen(state->socket, kBacklog) != 0)
    return system_failure(std::format("listen on port {} of {}", options.port, options.address));
  return Listener(std::move(state));
}

Result<> Listener::serve(const Handler& handler, const std::stop_token& stop) {
  using enum httplib::Server::HandlerResponse;
  httplib::Server& server = *state_->server;
  const std::size_t largest = state_->largest_body;
  server.set_pre_routing_handler([&](const httplib::Request& request, httplib::Response& response) {
    ask_for_whole_plain_body(request);
    std::optional<Response> refusal = refuse_by_heading(request, largest);
    if (!refusal && has_body(request)) return Unhandled;
    from_plain(refusal ? *std::move(refusal) : handler(to_plain(request, {})), response);
    return Handled;
  });
  server.Post(R"([\s\S]*)", [&](const httplib::Request& request, httplib::Response& response,
                                const httplib::ContentReader& read) {
    std::string body;
    const bool is_whole =
        read([&](const char* data, std::size_t size) { return body.append(data, size).size() <= largest; });
    if (is_whole) return from_plain(handler(to_plain(request, std::move(body))), response);
    from_plain(body.size() > largest ? too_large(largest) : plain_refusal(400, "the body was cut short"), response);
  });
  // The library's own would put the exception's text in a header.
  server.set_exception_handler([](const httplib::Request&, httplib::Response& response, const std::exception_ptr&) {
    response = httplib::Response();
    from_plain(plain_refusal(500, "the server failed unexpectedly"), response);
  });

  std::atomic<bool> has_ended = false;
  std::optional<std::jthread> stopper;
  const std::stop_callback on_stop(stop, [&] {
    stopper.emplace([&] {
      while (!server.is_running() && !has_ended) std::this_thread::yield();  // an earlier stop would be lost
      server.stop();
    });
  });
  const bool was_stopped = server.listen_after_bind();
  has_ended = true;
  if (was_stopped || stop.stop_requested()) return {};
  return fail(Failure::kFailed, "could not accept connections on port {}", state_->port);
}
}  // namespace landfall::wire

#include "base/rpc/mcp_client.h"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <csignal>
#include <mutex>
#include <thread>

#include "base/cancellation.h"
#include "base/rpc/lines.h"
#include "base/rpc/message.h"
#include "base/strings.h"

namespace landfall::rpc {
namespace {
constexpr std::size_t kMostTools = 1000;

// Sockets rather than pipes, since writing to one whose reader has died need not raise SIGPIPE.
struct Channel {
  Descriptor ours;
  Descriptor theirs;
};

Result<Channel> open_channel() {
  std::array<int, 2> ends{-1, -1};
  ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
  Descriptor ours = LF_TRY(Descriptor::adopt(ends[0], "open a socket"));
  Descriptor theirs = LF_TRY(Descriptor::adopt(ends[1], "open a socket"));
  return Channel{std::move(ours), std::move(theirs)};
}

Json client_identity() { return {{"name", "landfall"}, {"version", "1"}}; }

Tool read_tool(const Json& json) {
  const Json& hints = member(json, "annotations");
  return {text_member(json, "name"),
          text_member(json, "description"),
          member(json, "inputSchema"),
          {.read_only = member(hints, "readOnlyHint") == true,
           .destructive = member(hints, "destructiveHint") != false,
           .idempotent = member(hints, "idempotentHint") == true,
           .open_world = member(hints, "openWorldHint") != false}};
}
}  // namespace

class McpClient::Session {
 public:
  Session(std::string program, Child child, Descriptor messages, Descriptor errors, ClientLimits limits,
          std::stop_token stop)
      : program_(std::move(program)),
        child_(child),
        messages_(std::move(messages)),
        errors_(std::move(errors)),
        limits_(limits),
        stop_(std::move(stop)),
        reader_(messages_, limits.bytes),
        listener_([this](const std::stop_token& done) { keep_last_complaint(done); }) {}
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  ~Session() {
    ::shutdown(messages_.number(), SHUT_RDWR);
    for (const int signal : {SIGTERM, SIGKILL}) {
      if (!ends_soon()) child_.send(signal);
    }
    child_.wait();
  }

  [[nodiscard]] Deadline deadline() const { return std::chrono::steady_clock::now() + limits_.time; }

  // A server of the older kind answers the probe with an error, or not at all.
  Result<> greet() {
    const Deadline end = deadline();
    const Result<Json> discovered = ask("server/discover", Json::object(), end - limits_.time / 2);
    if (discovered && std::ranges::contains(member(*discovered, "supportedVersions"), Json(kStatelessVersion)))
      return {};
    if (!discovered && is_broken_) return std::unexpected(discovered.error());
    is_stateless_ = false;
    const Json result = LF_TRY(ask("initialize",
                                   {{"protocolVersion", kHandshakeVersions.front()},
                                    {"capabilities", Json::object()},
                                    {"clientInfo", client_identity()}},
                                   end));
    if (!std::ranges::contains(kHandshakeVersions, text_member(result, "protocolVersion")))
      return fault("speaks no version of the protocol that landfall does");
    return send(make_request(nullptr, "notifications/initialized", Json::object()), end);
  }

  Result<Json> ask(std::string_view method, Json params, Deadline end) {
    if (is_stateless_) {
      params["_meta"] = {{kVersionKey, kStatelessVersion},
                         {kCapabilitiesKey, Json::object()},
                         {"io.modelcontextprotocol/clientInfo", client_identity()}};
    }
    const Json id = ++last_id_;
    LF_TRY(send(make_request(id, method, std::move(params)), end));
    while (true) {
      const Json message = LF_TRY(receive(end));
      if (message.contains("method")) {
        LF_TRY(answer_request(message, end));
      } else if (member(message, "id") == id) {
        if (member(message, "result").is_object()) return message.at("result");
        return fault(std::format("refused {}: {:.300}", method, text_member(member(message, "error"), "message")));
      }
    }
  }

  [[nodiscard]] std::unexpected<Error> fault(std::string_view what) const {
    return fail(Failure::kFailed, "\"{}\" {}", program_, what);
  }

 private:
  Result<> answer_request(const Json& request, Deadline end) {
    if (!request.contains("id")) return {};
    const Json& id = request.at("id");
    return send(text_member(request, "method") == "ping" ? make_result(id, Json::object())
                                                         : make_error(id, Code::kMethodNotFound, "not offered"),
                end);
  }

  Result<> send(const Json& message, Deadline end) {
    const std::string line = to_text(message) + "\n";
    for (std::string_view rest = line; !rest.empty();) {
      if (!await_descriptor(messages_, POLLOUT, stop_, end)) return gave_up();
      const ssize_t sent = ::send(messages_.number(), rest.data(), rest.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
      if (sent < 0 && errno != EAGAIN && errno != EINTR) return ended();
      rest.remove_prefix(std::max<ssize_t>(sent, 0));
    }
    return {};
  }

  Result<Json> receive(Deadline end) {
    using enum LineReader::Line::Kind;
    const LineReader::Line line = reader_.next(stop_, end);
    if (line.kind == kGaveUp) return gave_up();
    if (line.kind == kEnd) return ended();
    if (line.kind == kTooLong) return broken(std::format("sent a message of more than {} bytes", limits_.bytes));
    if (trim(line.text).empty()) return Json();
    Result<Json> message = parse_message(line.text);
    if (!message) return broken("broke the protocol: " + message.error().message);
    return message;
  }

  std::unexpected<Error> gave_up() const {
    if (const Result<> going = check_stop(stop_); !going) return std::unexpected(going.error());
    return fault(std::format("did not answer within {} ms", limits_.time.count()));
  }

  std::unexpected<Error> broken(std::string_view what) {
    is_broken_ = true;
    return fault(what);
  }

  std::unexpected<Error> ended() {
    const std::string status = ends_soon() ? std::format(", with status {}", child_.wait()) : "";
    constexpr std::chrono::milliseconds kLastWords{50};
    std::this_thread::sleep_for(kLastWords);
    const std::scoped_lock lock(listening_);
    return broken(
        std::format("ended without an answer{}{}{:.300}", status, complaint_.empty() ? "" : ": ", complaint_));
  }

  bool ends_soon() {
    constexpr std::chrono::milliseconds kPause{2};
    constexpr int kPauses = 250;
    for (int pause = 0; pause < kPauses && !child_.has_ended(); ++pause) std::this_thread::sleep_for(kPause);
    return child_.has_ended();
  }

  // Standard error must be drained, or the program would block on it.
  void keep_last_complaint(const std::stop_token& done) {
    using enum LineReader::Line::Kind;
    constexpr std::size_t kLongest = 4096;
    LineReader reader(errors_, kLongest);
    for (auto line = reader.next(done); line.kind != kEnd && line.kind != kGaveUp; line = reader.next(done)) {
      const std::scoped_lock lock(listening_);
      if (!trim(line.text).empty()) complaint_ = trim(line.text);
    }
  }

  std::string program_;
  Child child_;
  Descriptor messages_;
  Descriptor errors_;
  ClientLimits limits_;
  std::stop_token stop_;
  LineReader reader_;
  std::int64_t last_id_ = 0;
  bool is_stateless_ = true;
  bool is_broken_ = false;
  std::mutex listening_;
  std::string complaint_;
  std::jthread listener_;  // borrows the members above
};

McpClient::McpClient(std::unique_ptr<Session> session) : session_(std::move(session)) {}
McpClient::McpClient(McpClient&&) noexcept = default;
McpClient::~McpClient() = default;

Result<McpClient> McpClient::start(Command command, ClientLimits limits, std::stop_token stop) {
  if (command.arguments.empty()) return fail(Failure::kBadInput, "there is no program to start");
  command.inherits_environment = false;
  Channel messages = LF_TRY(open_channel());
  Channel errors = LF_TRY(open_channel());
  const Child child = LF_TRY(Child::start(command, messages.theirs, messages.theirs, errors.theirs));
  messages.theirs = {};
  errors.theirs = {};
  auto session = std::make_unique<Session>(command.arguments.front(), child, std::move(messages.ours),
                                           std::move(errors.ours), limits, std::move(stop));
  LF_TRY(session->greet());
  return McpClient(std::move(session));
}

Result<std::vector<Tool>> McpClient::list_tools() {
  const Deadline end = session_->deadline();
  std::vector<Tool> tools;
  Json params = Json::object();
  while (true) {
    const Json page = LF_TRY(session_->ask("tools/list", params, end));
    if (!member(page, "tools").is_array()) return session_->fault("gave no list of tools");
    for (const Json& tool : page.at("tools")) tools.push_back(read_tool(tool));
    if (tools.size() > kMostTools) return session_->fault(std::format("lists more than {} tools", kMostTools));
    if (!member(page, "nextCursor").is_string()) return tools;
    params["cursor"] = page.at("nextCursor");
  }
}

Result<ToolResult> McpClient::call_tool(std::string_view name, const Json& arguments) {
  const Json result =
      LF_TRY(session_->ask("tools/call", {{"name", name}, {"arguments", arguments}}, session_->deadline()));
  if (text_member(result, "resultType") == "input_required") return session_->fault("asked for more input");
  std::vector<std::string> texts;
  for (const Json& part : member(result, "content")) {
    if (text_member(part, "type") == "text") texts.push_back(text_member(part, "text"));
  }
  return ToolResult{join(texts, "\n"), member(result, "structuredContent"), member(result, "isError") == true};
}
}  // namespace landfall::rpc

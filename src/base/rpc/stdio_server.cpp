#include "base/rpc/stdio_server.h"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <future>
#include <list>

#include "base/rpc/lines.h"
#include "base/rpc/message.h"
#include "base/strings.h"

namespace landfall::rpc {
namespace {
// Returns what the stream was, and puts `replacement` in its place.
Result<Descriptor> take_stream(int stream, int replacement) {
  Descriptor taken =
      LF_TRY(Descriptor::adopt(::fcntl(stream, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), "use a standard stream"));
  if (::dup2(replacement, stream) < 0) return system_failure("replace a standard stream");
  return taken;
}

class StdioSession {
 public:
  StdioSession(McpServer& server, const Descriptor& output) : server_(server), output_(output) {}

  void receive(const LineReader::Line& line) {
    if (line.kind == LineReader::Line::Kind::kTooLong) {
      send(make_error(nullptr, Code::kInvalidRequest, std::format("a message has at most {} bytes", kLargestMessage)));
      return;
    }
    if (trim(line.text).empty()) return;
    Result<Json> message = parse_message(line.text);
    if (!message) {
      send(make_error(nullptr, Code::kParseError, message.error().message));
    } else if (McpServer::is_slow(*message)) {
      start(*std::move(message));
    } else {
      send(server_.answer(*message, {}));
    }
  }

  void finish(const std::stop_token& stop) {
    constexpr std::chrono::milliseconds kPause{20};
    // Asked for no event, poll reports only that the reader has gone.
    while (count_calls() > 0 && !stop.stop_requested()) {
      if (await_descriptor(output_, 0, stop, std::chrono::steady_clock::now() + kPause)) break;
    }
    for (Running& call : calls_) call.stop.request_stop();
    calls_.clear();
  }

 private:
  struct Running {
    std::stop_source stop;
    std::future<void> end;
  };

  void start(Json message) {
    // A script may pipe in many calls at once, so one too many waits a while for its turn.
    constexpr std::chrono::milliseconds kPause{5};
    const Deadline end = std::chrono::steady_clock::now() + std::chrono::seconds(10);
    while (count_calls() >= McpServer::kMostCalls && std::chrono::steady_clock::now() < end)
      calls_.front().end.wait_for(kPause);
    if (count_calls() >= McpServer::kMostCalls) {
      send(make_error(member(message, "id"), Code::kInternalError, "too many calls are under way"));
      return;
    }
    const Exchange exchange{.notify = [this](const Json& notice) { send(notice); }};
    server_.expect(message, exchange);
    const auto answer = [this, exchange](const Json& request) { send(server_.answer(request, exchange)); };
    calls_.push_back({exchange.stop, std::async(std::launch::async, answer, std::move(message))});
  }

  std::size_t count_calls() {
    calls_.remove_if(
        [](const Running& call) { return call.end.wait_for(std::chrono::seconds(0)) == std::future_status::ready; });
    return calls_.size();
  }

  void send(const Json& message) {
    if (message.is_null()) return;
    const std::string line = to_text(message) + "\n";
    const std::scoped_lock lock(writing_);
    std::ignore = output_.write(line);
  }

  McpServer& server_;
  const Descriptor& output_;
  std::mutex writing_;
  std::list<Running> calls_;
};
}  // namespace

Result<> serve_stdio(McpServer& server, const std::stop_token& stop) {
  using enum LineReader::Line::Kind;
  std::signal(SIGPIPE, SIG_IGN);
  const Descriptor nothing = LF_TRY(Descriptor::open("/dev/null", O_RDONLY));
  const Descriptor input = LF_TRY(take_stream(STDIN_FILENO, nothing.number()));
  const Descriptor output = LF_TRY(take_stream(STDOUT_FILENO, STDERR_FILENO));
  StdioSession session(server, output);
  LineReader reader(input, kLargestMessage);
  for (auto line = reader.next(stop); line.kind != kEnd && line.kind != kGaveUp; line = reader.next(stop)) {
    session.receive(line);
  }
  session.finish(stop);
  return {};
}
}  // namespace landfall::rpc

#include "base/rpc/lines.h"

#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>

namespace landfall::rpc {
bool await_descriptor(const Descriptor& descriptor, short events, const std::stop_token& stop, Deadline deadline) {
  constexpr int kPollMilliseconds = 20;
  while (!stop.stop_requested() && std::chrono::steady_clock::now() < deadline) {
    pollfd watched{.fd = descriptor.number(), .events = events};
    if (::poll(&watched, 1, kPollMilliseconds) > 0) return true;
  }
  return false;
}

LineReader::Line LineReader::next(const std::stop_token& stop, Deadline deadline) {
  using enum Line::Kind;
  while (true) {
    if (const std::size_t end = pending_.find('\n', searched_); end != std::string::npos) {
      std::string text = pending_.substr(0, end);
      pending_.erase(0, end + 1);
      searched_ = 0;
      if (std::exchange(is_skipping_, false)) continue;
      return text.size() > longest_ ? Line{kTooLong} : Line{kText, std::move(text)};
    }
    if (is_skipping_ || pending_.size() > longest_) {
      pending_.clear();
      searched_ = 0;
      if (!std::exchange(is_skipping_, true)) return {kTooLong};
    }
    searched_ = pending_.size();
    if (!await_descriptor(*input_, POLLIN, stop, deadline)) return {kGaveUp};
    std::array<char, 16384> bytes;
    const ssize_t got = ::read(input_->number(), bytes.data(), bytes.size());
    if (got < 0 && (errno == EINTR || errno == EAGAIN)) continue;
    if (got <= 0) {
      searched_ = 0;
      return pending_.empty() ? Line{kEnd} : Line{kText, std::exchange(pending_, {})};
    }
    pending_.append(bytes.data(), got);
  }
}
}  // namespace landfall::rpc

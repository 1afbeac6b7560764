#pragma once
#include <chrono>
#include <cstdint>
#include <stop_token>
#include <string>

#include "base/descriptor.h"

namespace landfall::rpc {
using Deadline = std::chrono::steady_clock::time_point;

// Reads lines from a pipe, socket or file in bounded memory. Borrows the descriptor.
class LineReader {
 public:
  struct Line {
    enum class Kind : std::uint8_t {
      kText,
      kTooLong,  // said as soon as it is known; the rest of that line is then passed over
      kEnd,
      kGaveUp,  // at the deadline or a stop
    };
    Kind kind = Kind::kText;
    std::string text;
  };

  LineReader(const Descriptor& input, std::size_t longest) : input_(&input), longest_(longest) {}
  [[nodiscard]] Line next(const std::stop_token& stop, Deadline deadline = Deadline::max());

 private:
  const Descriptor* input_;
  std::size_t longest_;
  std::string pending_;
  std::size_t searched_ = 0;  // so much of `pending_` has no line end
  bool is_skipping_ = false;
};

// Waits for one of poll(2)'s `events`, an error or a hang-up. False at the deadline or a stop.
[[nodiscard]] bool await_descriptor(const Descriptor& descriptor, short events, const std::stop_token& stop,
                                    Deadline deadline);
}  // namespace landfall::rpc

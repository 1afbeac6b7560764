#pragma once
#include <algorithm>
#include <cstdint>
#include <string_view>

namespace landfall::live {
// Takes the fields of a binary message in turn. Past its end they are empty or zero, and `is_overrun` says so.
class WireReader {
 public:
  explicit WireReader(std::string_view message) : rest_(message) {}

  [[nodiscard]] bool is_overrun() const { return is_overrun_; }
  [[nodiscard]] bool at_end() const { return rest_.empty(); }
  [[nodiscard]] std::string_view rest() const { return rest_; }

  std::string_view bytes(std::uint64_t count) {
    is_overrun_ = is_overrun_ || count > rest_.size();
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  // Up to a zero byte, which is taken too.
  std::string_view word() {
    const std::string_view taken = bytes(std::min(rest_.find('\0'), rest_.size()));
    bytes(1);
    return taken;
  }
  std::uint64_t big_endian(std::size_t width) {
    std::uint64_t number = 0;
    for (const unsigned char byte : bytes(width)) number = number << 8 | byte;
    return number;
  }
  std::uint64_t little_endian(std::size_t width) {
    std::uint64_t number = 0;
    for (int shift = 0; const unsigned char byte : bytes(width)) {
      if (shift < 64) number |= std::uint64_t{byte} << shift;
      shift += 8;
    }
    return number;
  }
  char letter() { return static_cast<char>(big_endian(1)); }

 private:
  std::string_view rest_;
  bool is_overrun_ = false;
};
}  // namespace landfall::live

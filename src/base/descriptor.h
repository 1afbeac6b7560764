#pragma once
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "base/result.h"

namespace landfall {
// Owns an open file or folder. It is closed in child processes.
class Descriptor {
 public:
  // `flags` are those of open(2). A file that it creates is for its owner alone.
  [[nodiscard]] static Result<Descriptor> open(const std::string& path, int flags);
  // A file in `folder` that has no name, and so leaves nothing behind.
  [[nodiscard]] static Result<Descriptor> nameless(const std::string& folder);
  // Takes over what a system call has just returned; if that is negative, fails with `system_failure(action)`.
  [[nodiscard]] static Result<Descriptor> adopt(int number, std::string_view action);

  Descriptor() = default;
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int number() const { return number_; }
  [[nodiscard]] Result<> write(std::string_view bytes) const;
  // Fills all of `bytes`, or fails.
  [[nodiscard]] Result<> read_at(std::uint64_t offset, std::span<char> bytes) const;
  // From `offset` to the end of a regular file.
  [[nodiscard]] Result<std::string> read_from(std::uint64_t offset) const;
  [[nodiscard]] std::uint64_t size() const;

 private:
  explicit Descriptor(int number) : number_(number) {}

  int number_ = -1;
};

// "could not <action>: <what errno says>"
[[nodiscard]] std::unexpected<Error> system_failure(std::string_view action);
}  // namespace landfall

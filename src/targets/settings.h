#pragma once
#include <cstdint>
#include <string>

namespace landfall::targets {
// What a user may say about a target besides its URL. Messages name each setting as it is named here.
struct TargetSettings {
  static constexpr std::uint64_t kDefaultMostBytesBilled = std::uint64_t{1} << 40;

  std::string target_credentials;  // a reference: see base/secret.h
  std::uint64_t max_bytes_billed = kDefaultMostBytesBilled;
};
}  // namespace landfall::targets

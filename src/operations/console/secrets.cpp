#include "operations/console/secrets.h"

#include <sodium.h>

#include <array>

#include "base/sha256.h"

namespace landfall::operations {
std::string random_secret() {
  std::array<char, 32> bytes{};
  if (sodium_init() < 0) std::abort();
  randombytes_buf(bytes.data(), bytes.size());
  return sha256({bytes.data(), bytes.size()});
}

bool is_same_secret(std::string_view left, std::string_view right) {
  return left.size() == right.size() && sodium_memcmp(left.data(), right.data(), left.size()) == 0;
}
}  // namespace landfall::operations

#include "compiler/googlesql/names.h"

#include <array>
#include <format>

#include "base/strings.h"

namespace landfall::googlesql {
std::string plain_name(std::string_view source_name) {
  constexpr auto kKeptPrefixes = std::to_array<std::string_view>(
      {kRecordPrefix, "_table_", "_file_", "_partition", "_row_timestamp", "__root__", "_colidentifier", "_change_"});
  std::string name;
  for (const char c : source_name) {
    if ((c & 0x80) != 0) {
      name += std::format("{:02x}", static_cast<unsigned char>(c));
    } else {
      name += is_ascii_word(c) ? to_lower(c) : '_';
    }
  }
  const bool is_kept = std::ranges::any_of(kKeptPrefixes, [&](auto prefix) { return name.starts_with(prefix); });
  return name.empty() || is_digit(name.front()) || is_kept ? "x" + name : name;
}
}  // namespace landfall::googlesql

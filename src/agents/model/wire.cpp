#include "agents/model/wire.h"

#include "base/rpc/message.h"

namespace landfall::agents {
Json parse_reply(std::string_view text) { return rpc::parse_message(text).value_or(Json()); }

std::uint64_t token_count(const Json& object, std::string_view name) {
  constexpr std::uint64_t kLargest = std::uint64_t{1} << 40;  // so that no sum wraps round
  const Json& count = rpc::member(object, name);
  return count.is_number_unsigned() ? std::min(count.get<std::uint64_t>(), kLargest) : 0;
}
}  // namespace landfall::agents

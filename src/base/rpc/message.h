// JSON-RPC 2.0 messages, and the names that the Model Context Protocol adds to them.
#pragma once
#include <array>
#include <string_view>

#include "base/json.h"
#include "base/result.h"

namespace landfall::rpc {
inline constexpr std::size_t kLargestMessage = std::size_t{4} << 20;

// In the stateless version each request names the version. The others begin with `initialize`; the newest is first.
inline constexpr std::string_view kStatelessVersion = "2026-07-28";
inline constexpr std::array<std::string_view, 4> kHandshakeVersions = {"2025-11-25", "2025-06-18", "2025-03-26",
                                                                       "2024-11-05"};
inline constexpr std::string_view kVersionKey = "io.modelcontextprotocol/protocolVersion";
inline constexpr std::string_view kCapabilitiesKey = "io.modelcontextprotocol/clientCapabilities";

enum class Code : std::int16_t {
  kParseError = -32700,
  kInvalidRequest = -32600,
  kMethodNotFound = -32601,
  kInvalidParams = -32602,
  kInternalError = -32603,
  kHeaderMismatch = -32020,
  kUnsupportedVersion = -32022,
};

// Refuses nesting past 64 and an object of more than 1,000 members before it builds anything.
[[nodiscard]] Result<Json> parse_message(std::string_view text);

// Null if `object` is no object or lacks the member.
const Json& member(const Json& object, std::string_view name);
// Empty unless that member is a string.
std::string text_member(const Json& object, std::string_view name);

// A null `id` makes a notification.
Json make_request(const Json& id, std::string_view method, Json params);
Json make_result(const Json& id, Json result);
Json make_error(const Json& id, Code code, std::string_view message);
bool has_code(const Json& response, Code code);
}  // namespace landfall::rpc

#include "frontends/mcp/http_headers.h"

#include <sodium.h>

#include <algorithm>

#include "base/rpc/mcp_server.h"
#include "base/rpc/message.h"

namespace landfall::mcp {
namespace {
using rpc::member;
using rpc::text_member;

const Json& version_in(const Json& message) {
  return member(member(member(message, "params"), "_meta"), rpc::kVersionKey);
}

// A value that is not plain ASCII comes as =?base64?...?=. Empty if that is malformed.
std::string decoded(std::string_view value) {
  constexpr std::string_view kOpening = "=?base64?";
  constexpr std::string_view kClosing = "?=";
  if (!value.starts_with(kOpening) || !value.substr(kOpening.size()).ends_with(kClosing)) return std::string(value);
  value = value.substr(kOpening.size(), value.size() - kOpening.size() - kClosing.size());
  std::vector<unsigned char> bytes(value.size() + 1);
  std::size_t size = 0;
  const int status = sodium_base642bin(bytes.data(), bytes.size(), value.data(), value.size(), nullptr, &size, nullptr,
                                       sodium_base64_VARIANT_ORIGINAL);
  bytes.resize(status == 0 ? size : 0);
  return {bytes.begin(), bytes.end()};
}
}  // namespace

bool claims_statelessness(const wire::Request& request, const Json& message) {
  const std::string version = request.header("mcp-protocol-version");
  return !version_in(message).is_null() ||
         (!version.empty() && !std::ranges::contains(rpc::kHandshakeVersions, version));
}

Json check_headers(const wire::Request& request, const Json& message) {
  const Json& id = member(message, "id");
  const std::string method = text_member(message, "method");
  const std::string version = request.header("mcp-protocol-version");
  const auto mismatch = [&](std::string_view header) {
    return rpc::make_error(id, rpc::Code::kHeaderMismatch,
                           std::format("the header {} is missing or differs from the body", header));
  };
  if (!version_in(message).is_null() && version_in(message) != version) return mismatch("MCP-Protocol-Version");
  if (version != rpc::kStatelessVersion) return rpc::refuse_version(id, version);
  if (id.is_null()) return nullptr;
  if (request.header("mcp-method") != method) return mismatch("Mcp-Method");
  if (method == "tools/call" && decoded(request.header("mcp-name")) != text_member(member(message, "params"), "name"))
    return mismatch("Mcp-Name");
  return nullptr;
}
}  // namespace landfall::mcp

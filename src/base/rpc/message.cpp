#include "base/rpc/message.h"

#include <vector>

namespace landfall::rpc {
namespace {
// Copying and printing a tree recurse, and an ordered object takes time by the square of its members.
Result<> check_shape(std::string_view text) {
  constexpr std::size_t kDeepest = 64;
  constexpr std::size_t kMostMembers = 1000;
  std::vector<std::size_t> members;
  bool is_quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') is_quoted = !is_quoted;
    if (is_quoted) {
      if (c == '\\') ++at;
    } else if (c == '{' || c == '[') {
      members.push_back(0);
      if (members.size() > kDeepest) return fail(Failure::kBadInput, "the message nests deeper than {}", kDeepest);
    } else if (!members.empty() && (c == '}' || c == ']')) {
      members.pop_back();
    } else if (!members.empty() && c == ':') {
      ++members.back();
      if (members.back() > kMostMembers)
        return fail(Failure::kBadInput, "an object in the message has more than {} members", kMostMembers);
    }
  }
  return {};
}
}  // namespace

Result<Json> parse_message(std::string_view text) {
  LF_TRY(check_shape(text));
  // The library would take a NUL for the end of the text.
  Json message = Json::parse(text, nullptr, false);
  if (message.is_discarded() || text.contains('\0')) return fail(Failure::kBadInput, "the message is not JSON");
  return message;
}

const Json& member(const Json& object, std::string_view name) {
  static const Json kNothing;
  const auto found = object.find(std::string(name));
  return found == object.end() ? kNothing : *found;
}

std::string text_member(const Json& object, std::string_view name) {
  const Json& value = member(object, name);
  return value.is_string() ? value.get<std::string>() : std::string();
}

Json make_request(const Json& id, std::string_view method, Json params) {
  Json request = {{"jsonrpc", "2.0"}, {"method", method}, {"params", std::move(params)}};
  if (!id.is_null()) request["id"] = id;
  return request;
}

Json make_result(const Json& id, Json result) {
  return {{"jsonrpc", "2.0"}, {"id", id}, {"result", std::move(result)}};
}

Json make_error(const Json& id, Code code, std::string_view message) {
  return {{"jsonrpc", "2.0"}, {"id", id}, {"error", {{"code", std::to_underlying(code)}, {"message", message}}}};
}

bool has_code(const Json& response, Code code) {
  return member(member(response, "error"), "code") == std::to_underlying(code);
}
}  // namespace landfall::rpc

#include "base/rpc/mcp_server.h"

#include <algorithm>

#include "base/rpc/message.h"

namespace landfall::rpc {
namespace {
constexpr std::size_t kToolsOnAPage = 50;
constexpr std::size_t kLargestBatch = 64;
constexpr int kListLifeMilliseconds = 60'000;

bool is_id(const Json& id) { return id.is_string() || id.is_number_integer(); }
std::string key_of(const Json& id, const Exchange& exchange) { return exchange.client + " " + to_text(id); }
Json capabilities() { return {{"tools", Json::object()}}; }

Json supported_versions() {
  Json versions = kHandshakeVersions;
  versions.insert(versions.begin(), kStatelessVersion);
  return versions;
}

bool names_its_version(const Json& message) {
  return !member(member(member(message, "params"), "_meta"), kVersionKey).is_null();
}

Json describe(const Tool& tool) {
  const Annotations& hints = tool.annotations;
  Json json = {{"name", tool.name},
               {"description", tool.description},
               {"inputSchema", tool.input_schema},
               {"annotations",
                {{"readOnlyHint", hints.read_only},
                 {"destructiveHint", hints.destructive},
                 {"idempotentHint", hints.idempotent},
                 {"openWorldHint", hints.open_world}}}};
  if (hints.needs_person) json["_meta"] = {{"anthropic/requiresUserInteraction", true}};
  return json;
}
}  // namespace

Json refuse_version(const Json& id, std::string_view requested) {
  Json error = make_error(id, Code::kUnsupportedVersion, "this version of the protocol is not supported");
  error["error"]["data"] = {{"supported", supported_versions()}, {"requested", requested}};
  return error;
}

bool McpServer::is_slow(const Json& message) {
  return message.is_array() || text_member(message, "method") == "tools/call";
}

void McpServer::expect(const Json& message, const Exchange& exchange) {
  if (!is_id(member(message, "id"))) return;
  const std::scoped_lock lock(mutex_);
  under_way_.emplace(key_of(member(message, "id"), exchange), exchange.stop);
}

void McpServer::cancel(const Json& id, const Exchange& exchange) {
  const std::scoped_lock lock(mutex_);
  const auto found = under_way_.find(key_of(id, exchange));
  if (found != under_way_.end()) found->second.request_stop();
}

Json McpServer::answer(const Json& message, const Exchange& exchange) {
  Json response;
  try {
    response = message.is_array() ? answer_batch(message, exchange) : answer_one(message, exchange);
  } catch (const std::exception& error) {
    response = make_error(member(message, "id"), Code::kInternalError, error.what());
  }
  const std::scoped_lock lock(mutex_);
  std::erase_if(under_way_, [&](const auto& call) { return call.second == exchange.stop; });
  if (exchange.stop.stop_requested()) return nullptr;
  return response;
}

// Only version 2025-03-26 has batches.
Json McpServer::answer_batch(const Json& messages, const Exchange& exchange) {
  if (messages.empty() || messages.size() > kLargestBatch || exchange.is_stateless ||
      std::ranges::any_of(messages, names_its_version)) {
    return make_error(nullptr, Code::kInvalidRequest,
                      std::format("a batch holds 1 to {} messages, of version 2025-03-26", kLargestBatch));
  }
  Json responses;
  for (const Json& message : messages) {
    if (Json response = answer_one(message, exchange); !response.is_null()) responses.push_back(std::move(response));
  }
  return responses;
}

Json McpServer::answer_one(const Json& message, const Exchange& exchange) {
  const Json& id = member(message, "id");
  const std::string method = text_member(message, "method");
  // This server asks nothing, so a response is to nothing.
  if (!message.contains("method") && (message.contains("result") || message.contains("error"))) return nullptr;
  if (text_member(message, "jsonrpc") != "2.0" || method.empty() || (message.contains("id") && !is_id(id))) {
    return make_error(is_id(id) ? id : Json(), Code::kInvalidRequest,
                      "a request is an object with \"jsonrpc\": \"2.0\", a method, and a string or integer id");
  }
  const Json& params = member(message, "params");
  if (id.is_null()) {
    if (method == "notifications/cancelled") cancel(member(params, "requestId"), exchange);
    return nullptr;
  }
  if (!params.is_null() && !params.is_object()) return make_error(id, Code::kInvalidParams, "params must be an object");
  const bool is_stateless = exchange.is_stateless || names_its_version(message) || method == "server/discover";
  return is_stateless ? answer_stateless(message, exchange) : answer_after_handshake(message, exchange);
}

Json McpServer::answer_stateless(const Json& request, const Exchange& exchange) {
  const Json& id = request.at("id");
  const std::string method = request.at("method");
  const Json& meta = member(member(request, "params"), "_meta");
  const std::string version = text_member(meta, kVersionKey);
  if (!version.empty() && version != kStatelessVersion) return refuse_version(id, version);
  if (version.empty() || !member(meta, kCapabilitiesKey).is_object()) {
    return make_error(id, Code::kInvalidParams,
                      std::format("params._meta must hold {} and {}", kVersionKey, kCapabilitiesKey));
  }
  Json response = method == "server/discover" ? make_result(id, {{"supportedVersions", supported_versions()},
                                                                 {"capabilities", capabilities()},
                                                                 {"instructions", info_.instructions}})
                                              : answer_about_tools(request, exchange);
  if (!response.contains("result")) return response;
  Json& result = response["result"];
  result["resultType"] = "complete";
  result["_meta"]["io.modelcontextprotocol/serverInfo"] = identity();
  if (method != "tools/call") result.update({{"ttlMs", kListLifeMilliseconds}, {"cacheScope", "private"}});
  return response;
}

Json McpServer::answer_after_handshake(const Json& request, const Exchange& exchange) {
  const Json& id = request.at("id");
  const std::string method = request.at("method");
  if (method == "ping") return make_result(id, Json::object());
  if (method != "initialize") return answer_about_tools(request, exchange);
  std::string version = text_member(member(request, "params"), "protocolVersion");
  if (version.empty()) return make_error(id, Code::kInvalidParams, "initialize needs a protocolVersion");
  if (!std::ranges::contains(kHandshakeVersions, version)) version = kHandshakeVersions.front();
  return make_result(id, {{"protocolVersion", version},
                          {"capabilities", capabilities()},
                          {"serverInfo", identity()},
                          {"instructions", info_.instructions}});
}

Json McpServer::answer_about_tools(const Json& request, const Exchange& exchange) {
  const Json& id = request.at("id");
  const std::string method = request.at("method");
  if (method == "tools/list") return list_tools(id, member(request, "params"));
  if (method == "tools/call") return call_tool(id, member(request, "params"), exchange);
  return make_error(id, Code::kMethodNotFound, std::format("there is no method \"{:.100}\"", method));
}

// A cursor is the name of a page's first tool.
Json McpServer::list_tools(const Json& id, const Json& params) {
  const std::vector<Tool> tools = tools_.list();
  auto next = tools.begin();
  if (!member(params, "cursor").is_null()) {
    next = std::ranges::find(tools, text_member(params, "cursor"), &Tool::name);
    if (next == tools.end()) return make_error(id, Code::kInvalidParams, "this server did not give that cursor");
  }
  Json page = Json::array();
  for (; next != tools.end() && page.size() < kToolsOnAPage; ++next) page.push_back(describe(*next));
  Json result = {{"tools", std::move(page)}};
  if (next != tools.end()) result["nextCursor"] = next->name;
  return make_result(id, std::move(result));
}

Json McpServer::call_tool(const Json& id, const Json& params, const Exchange& exchange) {
  const std::string name = text_member(params, "name");
  const Json& arguments = member(params, "arguments");
  if (name.empty() || !(arguments.is_null() || arguments.is_object()))
    return make_error(id, Code::kInvalidParams, "tools/call takes a tool's name, and an object of arguments");
  const Json& token = member(member(params, "_meta"), "progressToken");
  Progress silence;
  ProgressNotices notices(token, [&](const Json& notice) {
    if (!exchange.stop.stop_requested()) exchange.notify(notice);
  });
  Progress& progress = is_id(token) && exchange.notify ? notices : silence;
  ToolResult called =
      tools_.call(name, arguments.is_null() ? Json::object() : arguments, progress, exchange.stop.get_token());
  if (called.is_unknown_tool) return make_error(id, Code::kInvalidParams, called.text);
  Json result = {{"content", Json::array({{{"type", "text"}, {"text", std::move(called.text)}}})},
                 {"isError", called.is_error}};
  if (called.data.is_object()) result["structuredContent"] = std::move(called.data);
  return make_result(id, std::move(result));
}
}  // namespace landfall::rpc

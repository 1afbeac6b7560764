// The Anthropic Messages API.
#include "agents/model/wire.h"
#include "base/strings.h"

namespace landfall::agents {
namespace {
Wire::Headers anthropic_headers(const std::string& key) {
  Wire::Headers headers = {{"anthropic-version", "2023-06-01"}};
  if (!key.empty()) headers.emplace_back("x-api-key", key);
  return headers;
}

Json anthropic_message(const Message& message) {
  if (!message.as_received.is_null()) return {{"role", "assistant"}, {"content", message.as_received}};
  Json content = Json::array();
  for (const ToolAnswer& answer : message.answers) {
    content.push_back({{"type", "tool_result"}, {"tool_use_id", answer.call_id}, {"content", answer.text}});
    if (answer.is_error) content.back()["is_error"] = true;
  }
  for (const Image& image : message.images) {
    content.push_back({{"type", "image"},
                       {"source", {{"type", "base64"}, {"media_type", image.media_type}, {"data", image.base64}}}});
  }
  if (!message.text.empty()) content.push_back({{"type", "text"}, {"text", message.text}});
  return {{"role", "user"}, {"content", std::move(content)}};
}

// One mark caches the tools and the system prompt for the role's later tasks, and one the conversation so far.
Json encode_for_anthropic(const std::string& model, const Prompt& prompt) {
  const Json cached = {{"type", "ephemeral"}};
  Json body = {{"model", model}, {"max_tokens", prompt.most_output}};
  for (const rpc::Tool& tool : prompt.tools)
    body["tools"].push_back(
        {{"name", tool.name}, {"description", tool.description}, {"input_schema", tool.input_schema}});
  body["system"].push_back({{"type", "text"}, {"text", prompt.system}, {"cache_control", cached}});
  for (const Message& message : prompt.messages) body["messages"].push_back(anthropic_message(message));
  body["messages"].back()["content"].back()["cache_control"] = cached;
  return body;
}

Reply decode_from_anthropic(const Json& body) {
  Reply reply;
  for (const Json& block : body.at("content").get_ref<const Json::array_t&>()) {
    if (block.at("type") == "text") reply.text += block.at("text").get<std::string>();
    if (block.at("type") == "tool_use") reply.calls.push_back({block.at("id"), block.at("name"), block.at("input")});
  }
  if (!trim(reply.text).empty() || !reply.calls.empty()) reply.as_received = body.at("content");
  const Json reason = body.value("stop_reason", Json());
  if (reason == "max_tokens" || reason == "model_context_window_exceeded") reply.end = Reply::End::kCutOff;
  if (reason == "refusal") reply.end = Reply::End::kRefused;
  const Json usage = body.value("usage", Json());
  reply.usage = {.input = token_count(usage, "input_tokens"),
                 .cache_written = token_count(usage, "cache_creation_input_tokens"),
                 .cache_read = token_count(usage, "cache_read_input_tokens"),
                 .output = token_count(usage, "output_tokens")};
  return reply;
}
}  // namespace

const Wire& anthropic_wire() {
  static constexpr Wire kWire{"/messages", anthropic_headers, encode_for_anthropic, decode_from_anthropic};
  return kWire;
}
}  // namespace landfall::agents

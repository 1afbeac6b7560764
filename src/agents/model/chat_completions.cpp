// OpenAI's chat completions. Its providers cache a repeated prefix by themselves.
#include "agents/model/wire.h"
#include "base/strings.h"

namespace landfall::agents {
namespace {
Wire::Headers bearer_headers(const std::string& key) {
  return key.empty() ? Wire::Headers() : Wire::Headers{{"Authorization", "Bearer " + key}};
}

void append_chat_messages(Json& messages, const Message& message) {
  if (!message.as_received.is_null()) return messages.push_back(message.as_received);
  for (const ToolAnswer& answer : message.answers) {
    messages.push_back({{"role", "tool"},
                        {"tool_call_id", answer.call_id},
                        {"content", (answer.is_error ? "Error: " : "") + answer.text}});
  }
  if (message.text.empty()) return;
  Json parts = Json::array({{{"type", "text"}, {"text", message.text}}});
  for (const Image& image : message.images) {
    parts.push_back({{"type", "image_url"},
                     {"image_url", {{"url", std::format("data:{};base64,{}", image.media_type, image.base64)}}}});
  }
  messages.push_back({{"role", "user"}, {"content", message.images.empty() ? Json(message.text) : parts}});
}

Json encode_chat(const std::string& model, const Prompt& prompt, std::string_view limit_name) {
  Json body = {{"model", model}, {limit_name, prompt.most_output}};
  for (const rpc::Tool& tool : prompt.tools) {
    body["tools"].push_back(
        {{"type", "function"},
         {"function", {{"name", tool.name}, {"description", tool.description}, {"parameters", tool.input_schema}}}});
  }
  body["messages"].push_back({{"role", "system"}, {"content", prompt.system}});
  for (const Message& message : prompt.messages) append_chat_messages(body["messages"], message);
  return body;
}

// Local servers differ: the arguments may be an object and not its text, and the id may be missing.
ToolCall read_chat_call(Json& call, std::size_t index) {
  if (const Json id = call.value("id", Json()); !id.is_string() || id == "") call["id"] = std::format("call_{}", index);
  const Json& function = call.contains("function") ? call.at("function") : call;
  Json arguments = function.value("arguments", Json::object());
  if (arguments.is_string()) {
    const std::string text = arguments;
    arguments = trim(text).empty() ? Json::object() : parse_reply(text);
  }
  return {call.at("id"), function.at("name"), arguments};
}

// Calls count whatever the reason for finishing says, since not every server gives "tool_calls" there.
Reply decode_chat(const Json& body) {
  const Json& choice = body.at("choices").at(0);
  Json message = choice.at("message");
  Reply reply;
  if (const Json content = message.value("content", Json()); content.is_string()) reply.text = content;
  if (message.value("tool_calls", Json()).is_array()) {
    for (Json& call : message["tool_calls"]) reply.calls.push_back(read_chat_call(call, reply.calls.size()));
  }
  const Json reason = choice.value("finish_reason", Json());
  if (reason == "length") reply.end = Reply::End::kCutOff;
  const Json refusal = message.value("refusal", Json());
  if (reason == "content_filter" || (refusal.is_string() && refusal != "")) reply.end = Reply::End::kRefused;
  if (!trim(reply.text).empty() || !reply.calls.empty()) reply.as_received = std::move(message);

  const Json usage = body.value("usage", Json::object());
  const std::uint64_t input = token_count(usage, "prompt_tokens");
  const Json details = usage.is_object() ? usage.value("prompt_tokens_details", Json()) : Json();
  const std::uint64_t cached = std::min(input, token_count(details, "cached_tokens"));
  // Gemini counts thinking only in the total.
  const std::uint64_t beyond_input = std::max(token_count(usage, "total_tokens"), input) - input;
  reply.usage = {.input = input - cached,
                 .cache_read = cached,
                 .output = std::max(token_count(usage, "completion_tokens"), beyond_input)};
  return reply;
}
}  // namespace

const Wire& chat_completions_wire() {
  static constexpr Wire kWire{
      "/chat/completions", bearer_headers,
      [](const std::string& model, const Prompt& prompt) { return encode_chat(model, prompt, "max_tokens"); },
      decode_chat};
  return kWire;
}

const Wire& openai_wire() {
  static constexpr Wire kWire{"/chat/completions", bearer_headers,
                              [](const std::string& model, const Prompt& prompt) {
                                return encode_chat(model, prompt, "max_completion_tokens");
                              },
                              decode_chat};
  return kWire;
}
}  // namespace landfall::agents

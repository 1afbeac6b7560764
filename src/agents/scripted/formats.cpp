#include "agents/scripted/formats.h"

#include <algorithm>
#include <array>

#include "agents/model/wire.h"
#include "base/strings.h"

namespace landfall::agents {
namespace {
// Stands for what providers sign, and so want back unchanged.
constexpr std::string_view kSignature = "scripted-signature";

std::unexpected<Error> rejection(std::string_view why) { return fail(Failure::kBadInput, "{}", why); }

// Follows a conversation, in which every call is answered before anything else is said.
class Transcript {
 public:
  Result<> add_tool(const std::string& name, const Json& schema) {
    constexpr std::size_t kLongestToolName = 64;
    const bool is_plain = std::ranges::all_of(name, [](char c) { return is_ascii_word(c) || c == '-'; });
    if (name.empty() || name.size() > kLongestToolName || !is_plain) return rejection("a tool's name is not allowed");
    if (std::ranges::contains(heard.tools, name)) return rejection("tool names must be unique");
    heard.tools.push_back(name);
    return schema.at("type") == "object" ? Result<>() : rejection("a tool's schema must be of an object");
  }

  Result<> add_brief(const std::string& text) {
    LF_TRY(check_all_answered());
    if (trim(text).empty()) return rejection("text must not be empty");
    ++heard.briefs;
    heard.brief = text;
    heard.data = parse_reply(text.substr(text.rfind('\n') + 1));
    if (!heard.data.is_object()) heard.data = Json::object();
    heard.turns.clear();
    return {};
  }

  Result<> add_calls(std::vector<ToolCall> calls, bool is_signed) {
    LF_TRY(check_all_answered());
    if (!calls.empty() && !is_signed) return rejection("the model's message came back without its signature");
    if (!calls.empty()) heard.turns.emplace_back();
    open_ = std::move(calls);
    return {};
  }

  Result<> add_answer(ToolAnswer answer) {
    const auto call = std::ranges::find(open_, answer.call_id, &ToolCall::id);
    if (call == open_.end()) return rejection("a tool's result answers no call");
    heard.turns.back().push_back({std::move(*call), std::move(answer)});
    open_.erase(call);
    return {};
  }

  [[nodiscard]] Result<> check_all_answered() const {
    return open_.empty() ? Result<>() : rejection("a tool's call has no result");
  }

  Heard heard;

 private:
  std::vector<ToolCall> open_;
};

Result<> check_request(const Json& request, std::initializer_list<std::string_view> members) {
  for (const auto& member : request.items()) {
    if (!is_one_of(member.key(), members)) return rejection("unexpected member " + member.key());
  }
  if (token_count(request, "max_tokens") + token_count(request, "max_completion_tokens") == 0)
    return rejection("the output needs a limit");
  return request.at("messages").back().at("role") == "assistant" ? rejection("prefill is not supported") : Result<>();
}

Result<> read_blocks(const Json& message, Transcript& transcript) {
  if (message.at("content").empty()) return rejection("a message must have content");
  const bool is_models = message.at("role") == "assistant";
  std::vector<ToolCall> calls;
  bool is_signed = false;
  for (const Json& block : message.at("content")) {
    const std::string type = block.at("type");
    if (type == "thinking") is_signed = block.at("signature") == kSignature;
    if (type == "tool_use") calls.push_back({block.at("id"), block.at("name"), block.at("input")});
    if (type == "tool_result")
      LF_TRY(transcript.add_answer({block.at("tool_use_id"), block.at("content"), block.value("is_error", false)}));
    if (type == "text" && !is_models) LF_TRY(transcript.add_brief(block.at("text")));
  }
  return is_models ? transcript.add_calls(std::move(calls), is_signed) : transcript.check_all_answered();
}

Result<Heard> read_messages_request(const Json& request) {
  LF_TRY(check_request(request, {"model", "max_tokens", "system", "tools", "messages"}));
  Transcript transcript;
  for (const Json& block : request.at("system")) transcript.heard.system += block.at("text").get<std::string>();
  for (const Json& tool : request.value("tools", Json::array()))
    LF_TRY(transcript.add_tool(tool.at("name"), tool.at("input_schema")));
  for (const Json& message : request.at("messages")) LF_TRY(read_blocks(message, transcript));
  return std::move(transcript.heard);
}

Json write_messages_reply(const Scripted& answer, std::uint64_t input_tokens, std::uint64_t output_tokens) {
  constexpr std::array<std::string_view, 3> kReasons = {"end_turn", "max_tokens", "refusal"};
  Json content = Json::array();
  if (!answer.calls.empty()) content.push_back({{"type", "thinking"}, {"thinking", ""}, {"signature", kSignature}});
  if (!answer.text.empty()) content.push_back({{"type", "text"}, {"text", answer.text}});
  for (const ToolCall& call : answer.calls)
    content.push_back({{"type", "tool_use"}, {"id", call.id}, {"name", call.name}, {"input", call.arguments}});
  const bool uses_tools = answer.end == Reply::End::kFinished && !answer.calls.empty();
  return {{"type", "message"},
          {"role", "assistant"},
          {"content", std::move(content)},
          {"stop_reason", uses_tools ? "tool_use" : kReasons.at(std::to_underlying(answer.end))},
          {"usage",
           {{"input_tokens", input_tokens}, {"cache_read_input_tokens", nullptr}, {"output_tokens", output_tokens}}}};
}

Result<> read_chat_message(const Json& message, Transcript& transcript) {
  const std::string role = message.at("role");
  const Json& content = message.at("content");
  if (role == "system") transcript.heard.system += content.get<std::string>();
  if (role == "user") return transcript.add_brief(content.is_string() ? content : content.at(0).at("text"));
  if (role == "tool")
    return transcript.add_answer(
        {message.at("tool_call_id"), content, content.get<std::string>().starts_with("Error: ")});
  std::vector<ToolCall> calls;
  bool is_signed = true;
  for (const Json& call : message.value("tool_calls", Json::array())) {
    const Json& function = call.at("function");
    calls.push_back({call.at("id"), function.at("name"), parse_reply(function.at("arguments").get<std::string>())});
    is_signed = is_signed && call.contains("extra_content");
  }
  return transcript.add_calls(std::move(calls), is_signed);
}

Result<Heard> read_chat_request(const Json& request) {
  LF_TRY(check_request(request, {"model", "max_tokens", "max_completion_tokens", "tools", "messages"}));
  Transcript transcript;
  for (const Json& tool : request.value("tools", Json::array()))
    LF_TRY(transcript.add_tool(tool.at("function").at("name"), tool.at("function").at("parameters")));
  for (const Json& message : request.at("messages")) LF_TRY(read_chat_message(message, transcript));
  LF_TRY(transcript.check_all_answered());
  return std::move(transcript.heard);
}

Json write_chat_reply(const Scripted& answer, std::uint64_t input_tokens, std::uint64_t output_tokens) {
  constexpr std::array<std::string_view, 3> kReasons = {"stop", "length", "content_filter"};
  Json message = {{"role", "assistant"}, {"content", answer.text.empty() ? Json() : Json(answer.text)}};
  for (const ToolCall& call : answer.calls) {
    message["tool_calls"].push_back({{"id", call.id},
                                     {"type", "function"},
                                     {"function", {{"name", call.name}, {"arguments", to_text(call.arguments)}}},
                                     {"extra_content", {{"google", {{"thought_signature", kSignature}}}}}});
  }
  const Json choice = {{"message", message}, {"finish_reason", kReasons.at(std::to_underlying(answer.end))}};
  return {{"choices", Json::array({choice})},
          {"usage", {{"prompt_tokens", input_tokens}, {"completion_tokens", output_tokens}}}};
}
}  // namespace

std::span<const ServedFormat> served_formats() {
  static constexpr std::array kFormats = {ServedFormat{"/v1/messages", read_messages_request, write_messages_reply},
                                          ServedFormat{"/v1/chat/completions", read_chat_request, write_chat_reply}};
  return kFormats;
}
}  // namespace landfall::agents

#include "agents/team/conversation.h"

#include "base/cancellation.h"
#include "base/strings.h"

namespace landfall::agents {
namespace {
constexpr std::size_t kMostCallsInOneTurn = 48;
constexpr std::size_t kLongestLastWords = 4000;

Result<Message> answer_calls(const Seat& seat, const Reply& reply, const std::stop_token& stop) {
  Message message;
  for (const ToolCall& call : reply.calls) {
    LF_TRY(check_stop(stop));
    rpc::ToolResult result;
    if (message.answers.size() >= kMostCallsInOneTurn) {
      result = tool_error(std::format("Not run: one turn may make {} calls.", kMostCallsInOneTurn));
    } else if (!call.arguments.is_object()) {
      result = tool_error("The arguments must be one JSON object.");
    } else {
      result = seat.answer(call);
    }
    message.answers.push_back({call.id, result.text.empty() ? "Done." : std::move(result.text), result.is_error});
  }
  return message;
}

Result<std::string> take_turns(const Conversation& conversation, const Seat& seat, std::vector<Message>& context) {
  Ledger& ledger = conversation.ledger;
  for (int turn = 0; turn < conversation.turn_limit; ++turn) {
    LF_TRY(check_stop(conversation.stop));
    Result<Reply> reply = ledger.call(seat.role, *seat.model, {seat.system, seat.tools, context}, conversation.stop);
    if (reply && reply->end != Reply::End::kFinished) {
      // A call that was cut off may still parse, and mean something else.
      ledger.count_failure(seat.role, *seat.model);
      reply = fail(Failure::kFailed, "{} {}", seat.model->name(),
                   reply->end == Reply::End::kCutOff ? "was cut off at its limit of tokens" : "refused the task");
    }
    LF_TRY(conversation.after_each_call());
    if (!reply) return std::unexpected(std::move(reply).error());
    ledger.count_success(*seat.model);
    if (!reply->as_received.is_null()) context.push_back({.as_received = reply->as_received});
    if (reply->calls.empty()) return std::string(trim(reply->text).substr(0, kLongestLastWords));
    context.push_back(LF_TRY(answer_calls(seat, *reply, conversation.stop)));
  }
  return fail(Failure::kFailed, "the {} reached its limit of {} turns", seat.role, conversation.turn_limit);
}
}  // namespace

Result<std::string> Conversation::hold(const Seat& seat, std::vector<Message>& context, Message brief) const {
  const std::size_t earlier = context.size();
  context.push_back(std::move(brief));
  Result<std::string> words = take_turns(*this, seat, context);
  if (!words) context.resize(earlier);
  return words;
}

Message brief_of(const std::string& instruction, const Json& data) {
  return {.text = std::format("{}\n{}", instruction, data.dump(-1, ' ', false, Json::error_handler_t::replace))};
}

rpc::Tool text_tool(std::string name, std::string description,
                    const std::vector<std::pair<std::string, std::string>>& arguments, std::size_t required) {
  Json schema = {{"type", "object"}, {"properties", Json::object()}, {"required", Json::array()}};
  for (const auto& [argument, meaning] : arguments) {
    schema["properties"][argument] = {{"type", "string"}, {"description", meaning}};
    if (schema["required"].size() < required) schema["required"].push_back(argument);
  }
  return {std::move(name), std::move(description), std::move(schema)};
}
}  // namespace landfall::agents

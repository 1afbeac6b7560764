// The loop in which a model is asked, calls tools, and is asked again.
#pragma once
#include <functional>
#include <string>
#include <vector>

#include "agents/team/ledger.h"

namespace landfall::agents {
inline constexpr int kDefaultTurnLimit = 12;

// A model in a role.
struct Seat {
  std::string role;
  Model* model = nullptr;
  std::string system;
  std::vector<rpc::Tool> tools;
  // Is given every call, those of tools that were not offered too.
  std::function<rpc::ToolResult(const ToolCall&)> answer;
};

struct Conversation {
  Ledger& ledger;
  int turn_limit = kDefaultTurnLimit;
  std::stop_token stop;
  std::function<Result<>()> after_each_call = [] { return Result<>(); };

  // Adds `brief` and all that follows from it to `context`, and returns the model's last words. After a failure the
  // context is as it was. A failure is kDenied if the ledger would deny any further call of this model.
  [[nodiscard]] Result<std::string> hold(const Seat& seat, std::vector<Message>& context, Message brief) const;
};

// The instruction, and then the data on one line, where no text inside it can pass for ours.
Message brief_of(const std::string& instruction, const Json& data);
// A tool whose arguments are all text, as name and description. The first `required` of them must be given.
rpc::Tool text_tool(std::string name, std::string description,
                    const std::vector<std::pair<std::string, std::string>>& arguments, std::size_t required);
inline rpc::ToolResult tool_error(std::string text) { return {.text = std::move(text), .is_error = true}; }
}  // namespace landfall::agents

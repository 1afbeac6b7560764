// One provider's form of requests and replies.
#pragma once
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "agents/model/model.h"

namespace landfall::agents {
struct Wire {
  using Headers = std::vector<std::pair<std::string, std::string>>;

  std::string_view path;  // below the base URL
  Headers (*headers)(const std::string& key);
  Json (*encode)(const std::string& model, const Prompt& prompt);
  // Throws Json::exception if the body has another shape.
  Reply (*decode)(const Json& body);
};

const Wire& anthropic_wire();
// As Gemini, llama.cpp and Ollama speak it.
const Wire& chat_completions_wire();
// The same, but for the name of the output's limit.
const Wire& openai_wire();

// Null unless it is JSON that is safe to copy and print.
Json parse_reply(std::string_view text);
// Zero unless the member is there and is a whole number that is not negative.
std::uint64_t token_count(const Json& object, std::string_view name);
}  // namespace landfall::agents

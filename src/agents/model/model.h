// A conversation with a model, in terms that name no provider.
#pragma once
#include <cstdint>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "base/result.h"
#include "base/rpc/tools.h"

namespace landfall::agents {
struct ToolCall {
  std::string id;
  std::string name;
  Json arguments;  // an object, unless the model sent something else
};

struct ToolAnswer {
  std::string call_id;
  std::string text;
  bool is_error = false;
};

struct Image {
  std::string media_type;
  std::string base64;
};

// Ours, with text or with answers; or else the model's, which goes back to it exactly as it came, since providers sign
// parts of it.
struct Message {
  std::string text;
  std::vector<Image> images;
  std::vector<ToolAnswer> answers;
  Json as_received;
};

struct Prompt {
  std::string system;
  std::vector<rpc::Tool> tools;
  std::span<const Message> messages;
  std::uint64_t most_output = 0;  // tokens
};

// In tokens. The three kinds of input do not overlap.
struct Usage {
  std::uint64_t input = 0;
  std::uint64_t cache_written = 0;
  std::uint64_t cache_read = 0;
  std::uint64_t output = 0;

  [[nodiscard]] std::uint64_t all_input() const { return input + cache_written + cache_read; }
  [[nodiscard]] std::uint64_t total() const { return all_input() + output; }
};

struct Reply {
  enum class End : std::uint8_t { kFinished, kCutOff, kRefused };

  End end = End::kFinished;
  std::string text;
  std::vector<ToolCall> calls;
  Json as_received;  // null if it holds nothing
  Usage usage;       // all zero if the provider gave none
};

class Model {
 public:
  virtual ~Model() = default;
  // "anthropic:claude-sonnet-5"
  [[nodiscard]] virtual std::string name() const = 0;
  // Of the prompt's input, by `estimate_tokens`.
  [[nodiscard]] virtual std::uint64_t estimate(const Prompt& prompt) const = 0;
  // An error holds no key.
  [[nodiscard]] virtual Result<Reply> complete(const Prompt& prompt, const std::stop_token& stop) = 0;
};

// The stated estimate: a token for every four bytes of JSON on the wire.
constexpr std::uint64_t estimate_tokens(std::size_t bytes) { return (bytes + 3) / 4; }
}  // namespace landfall::agents

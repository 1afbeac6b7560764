// Tools as the Model Context Protocol knows them, whichever side of it we are on.
#pragma once
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "base/progress.h"

namespace landfall::rpc {
// Hints for a client. The defaults are the protocol's.
struct Annotations {
  bool read_only = false;
  bool destructive = true;
  bool idempotent = false;
  bool open_world = true;
  bool needs_person = false;  // a client should ask its user before every call
};

struct Tool {
  std::string name;
  std::string description;
  Json input_schema = {{"type", "object"}};
  Annotations annotations;
};

struct ToolResult {
  std::string text;       // what a model reads
  Json data;              // an object, for programs; null if there is none
  bool is_error = false;  // then `text` says why
  bool is_unknown_tool = false;
};

class Tools {
 public:
  virtual ~Tools() = default;
  // Always in the same order.
  [[nodiscard]] virtual std::vector<Tool> list() = 0;
  // Safe from several threads at once. `arguments` may be any JSON at all.
  [[nodiscard]] virtual ToolResult call(std::string_view name, const Json& arguments, Progress& progress,
                                        const std::stop_token& stop) = 0;
};
}  // namespace landfall::rpc

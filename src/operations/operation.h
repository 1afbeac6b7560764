// The one door: every front end finds an operation in the table and runs it with `invoke`.
#pragma once
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "base/progress.h"
#include "control/identity.h"
#include "operations/parameter.h"

namespace landfall::control {
class Workspace;
struct Governance;
}  // namespace landfall::control

namespace landfall::operations {
struct Outcome;  // in operations/outcome.h, which is costly to compile

// Whoever asked for the operation, as the front end knows them.
class Caller {
 public:
  virtual ~Caller() = default;
  [[nodiscard]] virtual control::Identity identity() const = 0;
  // Shows `text` to the person and returns the line that they type; nothing if there is no person or no answer.
  virtual std::optional<std::string> ask(std::string_view text) = 0;
  // From this call on, an interruption sets the token and the operation must end by itself.
  virtual std::stop_token stop_token() = 0;
  virtual Progress& progress() = 0;
};

// What a handler is given.
struct Call {
  const Arguments& given;         // by the caller
  const Arguments& arguments;     // those, then the settings file's
  control::Workspace* workspace;  // null only under WorkspaceUse::kIfPresent
  Caller& caller;
  const control::Governance* governance = nullptr;             // of the estate; never null in a handler
  control::DataClass ceiling = control::DataClass::kMetadata;  // of the caller; see operations/masking.h
};

enum class WorkspaceUse : std::uint8_t {
  kIfPresent,  // never creates one
  kReads,
  kWrites,   // holds its lock
  kCreates,  // likewise, and makes it if there is none
};

struct Operation {
  std::string_view name;  // one word, or a group and a word
  std::string_view summary;
  std::vector<Parameter> parameters;  // the table adds --workspace, --config, --estate and --request-id
  control::Action action = control::Action::kRead;
  WorkspaceUse workspace = WorkspaceUse::kReads;
  Result<Outcome> (*handler)(const Call&) = nullptr;
  Result<> (*guard)(const Call&) = nullptr;  // runs after policy; the handler runs only if it succeeds
  bool on_command_line = true;
  bool is_tool = false;        // may be offered to a model
  bool spans_estates = false;  // a role in any estate will do, and the handler shows only those of the caller
};

inline bool takes_lock(const Operation& operation) { return operation.workspace >= WorkspaceUse::kWrites; }

std::span<const Operation> operation_table();
// Null if there is none.
const Operation* find_operation(std::string_view name);

// Checks the arguments, asks policy, runs the handler, and writes one audit line whatever came of those, provided that
// there is a workspace. An error holds no password.
[[nodiscard]] Result<Outcome> invoke(const Operation& operation, const Arguments& given, Caller& caller);
}  // namespace landfall::operations

// Running statements on a copy of a database, to see what they give and what they write. Nothing is ever committed.
#pragma once
#include <optional>

#include "catalog/estate.h"
#include "rows/batch.h"

namespace landfall::rows {
// What a column's text stands for, where engines spell that differently.
enum class Spelling : std::uint8_t { kText, kPaddedText, kNumber, kTruth, kMoment, kBytes };

struct Refusal {
  std::string state;  // the SQLSTATE that PostgreSQL has for it; empty if that is not known
  std::string message;
};

using TextRow = std::span<const std::optional<std::string>>;
// The spellings are given only by PostgreSQL.
using TextSink = FunctionRef<void(TextRow, std::span<const Spelling>)>;

struct TableScan {
  std::string table;
  std::uint64_t rows = 0;  // by the statistics
};

// For one thread.
class TrialSession {
 public:
  virtual ~TrialSession() = default;

  // The same for two sessions if a statement in one could change what the other sees.
  [[nodiscard]] virtual Result<std::string> identity() = 0;
  // In a transaction, which it begins if need be. A statement that the database refuses is an answer, not a failure.
  [[nodiscard]] virtual Result<std::optional<Refusal>> run(const std::string& statement, TextSink sink) = 0;
  [[nodiscard]] virtual Result<> roll_back() = 0;
  // The tables that a statement with parameters $1, $2 and so on would read from end to end. It is not run.
  [[nodiscard]] virtual Result<std::vector<TableScan>> explain(const std::string& /*statement*/) {
    return fail(Failure::kBadInput, "only PostgreSQL can explain a query");
  }
};

struct TrialArgument {
  enum class Kind : std::uint8_t { kNull, kNumber, kText, kDate, kTimestamp };
  Kind kind = Kind::kNull;
  std::string text;
  bool is_output = false;  // it has no text
};

struct TrialCall {
  std::vector<std::string> name;  // its parts, unquoted
  std::vector<TrialArgument> arguments;
  bool is_function = false;
  bool writes = false;
};

// How an engine spells a trial, and how its client runs a script of them.
class TrialDialect {
 public:
  virtual ~TrialDialect() = default;

  // With no columns, all of them.
  [[nodiscard]] virtual std::string selection(const catalog::Name& relation,
                                              std::span<const catalog::Column> columns) const = 0;
  // Its one row has a function's result and then the outputs.
  [[nodiscard]] virtual Result<std::string> call(const TrialCall& call) const = 0;

  // Appends to `script` whatever is run in it. Each statement's output follows a line that has `tag`.
  [[nodiscard]] virtual Result<std::unique_ptr<TrialSession>> write_script(std::string& script,
                                                                           const std::string& tag) const = 0;
  // Answers the same statements, in the same order, from what that script printed.
  [[nodiscard]] virtual Result<std::unique_ptr<TrialSession>> read_output(std::string output,
                                                                          const std::string& tag) const = 0;
};
}  // namespace landfall::rows

// What is written to a run's tables while they are live, and how that is put to the source that they came from.
#pragma once
#include "rows/target.h"

namespace landfall::rows {
// A staging area that can record its tables' changes is one of these too.
class Recorder {
 public:
  // The `Batch::line` of a row that `read_changes` hands over.
  static constexpr std::uint64_t kRemoved = 1;
  static constexpr std::uint64_t kAdded = 2;

  enum class Form : std::uint8_t {
    kValues,
    kText,  // each value as the target spells it
  };

  virtual ~Recorder() = default;

  // Before `go_live`. The fingerprint stays as it is. Both may be repeated.
  [[nodiscard]] virtual Result<> start_recording(const std::stop_token& stop) = 0;
  // Drops what was recorded.
  [[nodiscard]] virtual Result<> stop_recording(const std::stop_token& stop) = 0;
  // The tables whose changes may not all have been recorded, or cannot be read as they were planned.
  [[nodiscard]] virtual Result<std::vector<std::size_t>> find_unrecorded() = 0;

  // After `withdraw`. The rows that the table had at cutover and has no more, and those that it has gained. They are
  // in the order of their keys, a removed row before an added one.
  [[nodiscard]] virtual Result<> read_changes(std::size_t table, Form form, const std::stop_token& stop,
                                              BatchSink sink) = 0;
  // After `withdraw`. The value that it would hand out next; empty if there is no such sequence.
  [[nodiscard]] virtual Result<std::string> next_value(const catalog::TargetName& sequence) = 0;
};

// A table of the source, as a script that writes to it must know it.
struct ScriptTable {
  struct Column {
    std::string name;
    catalog::Type type;
    bool is_written = true;  // false: the source computes it
    bool is_identity = false;
    bool is_always_generated = false;  // an identity that takes no value unless it is told to
    bool fills_null = false;           // an identity that also takes the place of a NULL
  };
  catalog::Name name;
  std::vector<Column> columns;
  std::vector<std::size_t> key;
};

// Spells a script in a source's dialect, for its own client. Each function returns whole lines, and one that takes a
// row fails if the source has no way to hold one of its values.
class ScriptDialect {
 public:
  using Row = std::span<const Value>;

  virtual ~ScriptDialect() = default;

  [[nodiscard]] virtual Recorder::Form form() const { return Recorder::Form::kValues; }
  // Switches off the triggers and foreign keys of the tables that are written to, and begins a transaction.
  [[nodiscard]] virtual std::string opening(std::span<const ScriptTable> tables) const = 0;
  // Of a table with no key, one copy of the row.
  [[nodiscard]] virtual Result<std::string> removal(const ScriptTable& table, Row row) const = 0;
  [[nodiscard]] virtual Result<std::string> update(const ScriptTable& table, Row row,
                                                   std::span<const std::size_t> changed) const = 0;
  [[nodiscard]] virtual Result<std::string> insertion(const ScriptTable& table, Row row) const = 0;
  // Stops the script, with nothing committed, unless the table has so many rows.
  [[nodiscard]] virtual std::string count_check(const ScriptTable& table, std::uint64_t rows) const = 0;
  // Commits, and undoes the rest of `opening`.
  [[nodiscard]] virtual std::string closing(std::span<const ScriptTable> tables) const = 0;
  [[nodiscard]] virtual std::string sequence_position(const catalog::Name& sequence, const std::string& next) const = 0;
  [[nodiscard]] virtual std::string identity_position(const ScriptTable& table, const ScriptTable::Column& column,
                                                      const std::string& next) const = 0;
};
}  // namespace landfall::rows

// Changing some rows of several sealed tables at once, with their foreign keys left in place.
#pragma once
#include "rows/target.h"

namespace landfall::rows {
// The columns of a table that tell its rows apart and that an index finds; empty if there are none.
std::vector<std::size_t> row_key_of(const TargetTable& table);
// A table of only these columns, which describes a batch of keys.
TargetTable columns_of(const TargetTable& table, std::span<const std::size_t> columns);

// One transaction, in which the suspect rows of each table give way to the supplied ones. It sets off no trigger, rule
// or cascade. Unless `commit` succeeds nothing stays, and after a failure it is spent. Not thread safe.
class Amendment {
 public:
  enum class Method : std::uint8_t {
    kInPlace,     // takes time by the number of rows; fails if a constraint or a cascade is in the way
    kSuspending,  // as a repair does it: see `StagingArea::suspended_constraints`
  };

  virtual ~Amendment() = default;

  [[nodiscard]] virtual Result<std::string> note(const std::string& key) = 0;
  // As `StagingArea::table_marks`. After `apply`, as they will be once this has committed.
  [[nodiscard]] virtual Result<std::vector<std::string>> table_marks() = 0;

  // The keys of the staged rows that refer through `key` to the parent's rows with these keys.
  [[nodiscard]] virtual Result<> read_dependents(std::size_t table, const ForeignKey& key, const Batch& parent_keys,
                                                 BatchSink keys) = 0;

  [[nodiscard]] virtual Result<> suspect(std::size_t table, const Batch& keys) = 0;
  [[nodiscard]] virtual Result<> suspect(const Slice& slice, std::span<const std::uint64_t> addresses) = 0;
  [[nodiscard]] virtual Result<> supply(std::size_t table, const Batch& rows) = 0;
  // Before `apply`, the suspect rows. After it, the rows that have taken their place, read from the table.
  [[nodiscard]] virtual Result<> read(std::size_t table, BatchSink sink) = 0;
  // Also has materialized views count as not filled.
  [[nodiscard]] virtual Result<> apply(std::span<const std::size_t> tables, Method method) = 0;

  // Commits durably, together with a note.
  [[nodiscard]] virtual Result<> commit(const std::string& key, const std::string& body) = 0;
  // Ends one that has nothing to commit.
  [[nodiscard]] virtual Result<> abandon() = 0;
};

// A staging area that can follow a source is one of these too.
class Amendable {
 public:
  virtual ~Amendable() = default;
  // Keeps other runs out while it lasts. Null if one has claimed the target, or if the area is not staged.
  [[nodiscard]] virtual Result<std::unique_ptr<Amendment>> begin_amendment(const std::stop_token& stop) = 0;
  // The same, for the process that has claimed the target.
  [[nodiscard]] virtual Result<std::unique_ptr<Amendment>> begin_claimed_amendment(const std::stop_token& stop) = 0;
};
}  // namespace landfall::rows

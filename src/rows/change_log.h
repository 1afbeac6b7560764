// A live source's log, which says only which rows have changed. Their values are read from the tables.
#pragma once
#include <optional>
#include <stop_token>

#include "rows/source.h"

namespace landfall::rows {
struct WatchedTable {
  catalog::Name name;
  std::vector<std::size_t> key;  // the columns that tell its rows apart; empty if none do
};

// Whether it is a foreign key that changes its table's rows when their parent changes.
inline bool cascades(const catalog::Constraint& key) {
  return key.on_delete > catalog::ReferentialAction::kRestrict || key.on_update > catalog::ReferentialAction::kRestrict;
}

// Tables are indexes into the watched ones. It may be told of a row many times, and of rows that did not change.
class ChangeSink {
 public:
  virtual ~ChangeSink() = default;
  // A row that has or had this key, in the form that `ChangeLog::spell_keys` takes. With `may_cascade`, foreign keys
  // may have changed the rows that referred to it, and the log does not name those.
  [[nodiscard]] virtual Result<> add(std::size_t table, std::span<const Value> key, bool may_cascade) = 0;
  // Any of its rows may have changed.
  virtual void add_whole(std::size_t table, bool may_cascade) = 0;
};

// A part of the log that has been read.
struct Stretch {
  std::string position;  // where the next begins; printable, with no secret
  std::string gap;       // if not empty, why the log cannot tell what has changed; nothing else is then set
  // False if the server has not yet written out all that the snapshot sees. The next stretch has the rest.
  bool is_complete = true;
  bool has_definitions = false;              // it holds a statement that may have changed one
  std::optional<std::int64_t> first_commit;  // of its changes, in Unix seconds by the source's clock
  std::uint64_t held_bytes = 0;              // of log that the source keeps only because of us
};

// Belongs to a source, and reads as of that source's snapshot. For one thread.
// `name` tells one run's hold on the log from another's; it is lower-case letters, digits and underscores.
class ChangeLog {
 public:
  static constexpr std::size_t kMostKeys = 20'000;  // in one batch

  virtual ~ChangeLog() = default;

  // What the source's administrator has still to do, as a script. Empty if the log is ready to be read.
  [[nodiscard]] virtual Result<std::string> preparation() = 0;
  // A position before everything that a snapshot taken after this call does not see. Gives up the source's snapshot.
  [[nodiscard]] virtual Result<std::string> mark(const std::string& name, const std::stop_token& stop) = 0;

  // Moves the source to a new snapshot. False if its definitions may have changed: it must then be opened anew.
  [[nodiscard]] virtual Result<bool> renew() = 0;
  // Gives up the snapshot, and its locks, until `renew`.
  virtual void rest() = 0;
  // Lets another process read the log.
  virtual void step_aside() {}

  // Names every row that differs between the snapshot and any snapshot that saw all before `position`.
  // With `is_patient`, it waits longer for a stretch to be complete.
  [[nodiscard]] virtual Result<Stretch> read(const std::string& name, const std::string& position,
                                             std::span<const WatchedTable> tables, ChangeSink& sink, bool is_patient,
                                             const std::stop_token& stop) = 0;
  // Logged keys as the values that reading their columns gives.
  [[nodiscard]] virtual Result<> spell_keys(const WatchedTable& /*table*/, const Batch& keys, BatchSink sink) {
    return sink(keys);
  }
  // The rows that have these logged keys. Where the source's collation ignores case, others may come with them.
  [[nodiscard]] virtual Result<> read_rows(const WatchedTable& table, const Batch& keys, BatchSink sink) = 0;

  // The log before this position, which `read` gave, is no longer needed.
  [[nodiscard]] virtual Result<> confirm(const std::string& /*position*/) { return {}; }
  // Removes whatever `mark` made on the source. May be repeated.
  [[nodiscard]] virtual Result<> release(const std::string& /*name*/) { return {}; }
  // What an administrator can run in place of `release`; empty if there is nothing to remove.
  [[nodiscard]] virtual std::string release_statement(const std::string& /*name*/) const { return {}; }
};

// A source that has a log is one of these too.
class Logged {
 public:
  virtual ~Logged() = default;
  [[nodiscard]] virtual ChangeLog* change_log() = 0;
};

// Null if the source has none.
inline ChangeLog* change_log_of(Source& source) {
  auto* logged = dynamic_cast<Logged*>(&source);
  return logged != nullptr ? logged->change_log() : nullptr;
}
}  // namespace landfall::rows

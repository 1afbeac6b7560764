// The database that rows go to, as the stages see it.
#pragma once
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "base/result.h"
#include "catalog/conversion.h"
#include "catalog/engine.h"
#include "rows/batch.h"

namespace landfall::rows {
inline constexpr std::size_t kLargestValueBytes = (std::size_t{1} << 30) - 1024;

struct ForeignKey {
  std::string name;
  std::vector<std::size_t> columns;  // indexes into the table's `columns`
  std::size_t parent = 0;            // an index into `Blueprint::tables`
  std::vector<std::size_t> parent_columns;
  bool holds = true;  // false: the source itself allows rows that break it
};

// The columns of an ordered index, without its expressions.
struct IndexedKey {
  std::string name;  // in the source; may be empty
  std::vector<std::size_t> columns;
  bool unique = false;
};

struct TargetColumn {
  std::string source_name;
  catalog::Type source_type;
  catalog::ColumnLayout target;
  bool computed = false;  // it has no stored values, and is NULL in every batch
  bool not_null = false;
};

// A table whose rows are moved. Its batches have exactly these columns.
struct TargetTable {
  catalog::Name source_name;
  catalog::TargetName name;
  std::vector<TargetColumn> columns;
  std::vector<std::size_t> key;  // the columns that tell rows apart; empty if none do
  std::vector<ForeignKey> foreign_keys;
  std::vector<IndexedKey> indexes;
};

// A sequence and the columns that it fills.
struct TargetSequence {
  struct Key {
    std::size_t table = 0;  // an index into `Blueprint::tables`
    std::size_t column = 0;
  };
  catalog::TargetName name;
  std::vector<Key> keys;
};

// Everything that one run builds. Names are the live ones; `schemas` says where each is staged.
struct Blueprint {
  std::string run;
  std::string staging_prefix;
  std::vector<catalog::TargetSchema> schemas;
  std::string helper_schema;
  std::vector<TargetTable> tables;
  std::vector<TargetSequence> sequences;
  std::vector<catalog::Step> steps;
};

// Proof that this run loaded a chunk into the very table that now has that name.
struct Receipt {
  std::size_t table = 0;
  std::size_t chunk = 0;
  std::uint64_t rows = 0;
};

struct StepOutcome {
  enum class Status : std::uint8_t {
    kDone,
    kRejected,        // the target refuses the step as written, or the rows break it
    kLacksPrincipal,  // it names a role that the target does not have
    kLeftOut          // the target refuses it, and like refused code it is for a person to do without
  };
  Status status = Status::kDone;
  std::string reason;
};

// Takes one chunk's rows. Unless `commit` succeeds, none of them stays.
class ChunkWriter {
 public:
  virtual ~ChunkWriter() = default;
  // After either of these fails, the writer is spent.
  [[nodiscard]] virtual Result<> write(const Batch& batch) = 0;
  // Commits the rows together with their receipt.
  [[nodiscard]] virtual Result<> commit() = 0;
  // If the failure was a row that the target would change or refuse: which, from 0 within the chunk.
  [[nodiscard]] virtual std::optional<std::uint64_t> refused_row() const = 0;
};

// One of the disjoint parts of a table that can be read at the same time.
struct Slice {
  std::size_t table = 0;
  std::string holder;  // these two mean something only to the target
  std::string range;
};

// Whether rows that are read come with their addresses, as their `Batch::line`. An address is unique in its slice.
enum class Addresses : bool { kWithout, kWith };

// Changes some rows of one sealed table, all at once at `commit`, and sets off no trigger, rule or cascade.
// After a failure it is spent. Not thread safe.
class Rewriter {
 public:
  virtual ~Rewriter() = default;
  // Hands over the rows that it removes. All removals come before the first insertion.
  [[nodiscard]] virtual Result<> remove(const Slice& slice, std::span<const std::uint64_t> addresses,
                                        BatchSink removed) = 0;
  [[nodiscard]] virtual Result<> insert(const Batch& batch) = 0;
  // Reads the inserted rows back from the table, and returns the table's new mark.
  [[nodiscard]] virtual Result<std::string> commit(BatchSink inserted) = 0;
};

// A value that the target would change or refuse.
struct Objection {
  std::size_t row = 0;
  std::size_t column = 0;
  std::string_view reason;  // a constant, such as "it is too long"
};

struct ColumnExtent {
  std::uint64_t values = 0;  // that are not NULL
  std::uint64_t bytes = 0;   // of text and binary values
};

struct Space {
  std::uint64_t table_bytes = 0;
  std::uint64_t index_bytes = 0;
  std::uint64_t log_bytes = 0;  // written to the server's log in all, of which it keeps a part
};

struct Orphans {
  std::uint64_t rows = 0;
  std::vector<std::string> examples;  // foreign key values
};

// A reason why the staged objects are not fit to go live.
struct Defect {
  catalog::TargetName object;
  std::string column;
  std::string message;
};

enum class Placement : std::uint8_t {
  kAbsent,  // never created, or discarded
  kStaged,
  kLive,
  kRolledBack,  // staged again, with whatever was written while it was live
};

// What one run has built on the target. All state is in the target, so any process may open it. Every call is safe
// from any thread, and safe to repeat after a crash. Nothing outside the area changes before `go_live`.
class StagingArea {
 public:
  virtual ~StagingArea() = default;

  [[nodiscard]] virtual Result<Placement> placement() = 0;
  // Makes the empty schemas. Fails if they were made for a plan with another hash.
  [[nodiscard]] virtual Result<> create(const std::string& plan_hash) = 0;

  // Work may be lost with the server until this has been called. Returns a name for the server's present life: if two
  // calls give the same one, nothing that was done between them has been lost.
  [[nodiscard]] virtual Result<std::string> make_durable() = 0;

  // Text that the run's processes leave for each other. A missing note is empty.
  [[nodiscard]] virtual Result<> put_note(const std::string& key, const std::string& body) = 0;
  [[nodiscard]] virtual Result<std::string> note(const std::string& key) = 0;
  [[nodiscard]] virtual Result<> drop_notes(const std::string& key_prefix) = 0;

  // These three load nothing. The second needs a batch with no objection, and gives the first row whose key is too
  // long.
  [[nodiscard]] virtual std::vector<Objection> find_objections(std::size_t table, const Batch& batch) const = 0;
  [[nodiscard]] virtual Result<std::optional<std::size_t>> find_unindexable(std::size_t table, const IndexedKey& key,
                                                                            const Batch& batch,
                                                                            const std::stop_token& stop) = 0;
  [[nodiscard]] virtual Space estimate_space(std::size_t table, std::uint64_t rows,
                                             std::span<const ColumnExtent> columns) const = 0;

  // Runs a step, unless it is done, and records its outcome, atomically.
  // Fails, recording nothing, only if the fault is not the step's own: a lost connection, a full disk, a stop.
  [[nodiscard]] virtual Result<StepOutcome> run_step(std::size_t step, const std::stop_token& stop) = 0;
  [[nodiscard]] virtual Result<std::map<std::size_t, StepOutcome>> step_outcomes() = 0;

  // Null if the chunk has a receipt already. Waits while another process is loading it.
  [[nodiscard]] virtual Result<std::unique_ptr<ChunkWriter>> begin_chunk(std::size_t table, std::size_t chunk,
                                                                         const std::stop_token& stop) = 0;
  [[nodiscard]] virtual Result<std::vector<Receipt>> receipts() = 0;

  // Moves a sequence past every key in its columns. It never moves backwards.
  [[nodiscard]] virtual Result<> advance_sequence(std::size_t sequence, const std::stop_token& stop) = 0;
  // Makes `next` a sequence's next value, unless that lies outside its range, or behind it in one that does not cycle.
  [[nodiscard]] virtual Result<> position_sequence(const catalog::TargetName& name, const std::string& next) = 0;
  // The furthest key in its columns that lies beyond the end of its range, if any does.
  [[nodiscard]] virtual Result<std::optional<std::string>> key_out_of_reach(std::size_t sequence,
                                                                            const std::stop_token& stop) = 0;
  [[nodiscard]] virtual Result<> gather_statistics(std::size_t table, const std::stop_token& stop) = 0;

  // Notes the definition of each staged object that has not been noted yet, for `find_defects`.
  [[nodiscard]] virtual Result<> note_definitions(const std::stop_token& stop) = 0;

  // Makes every table refuse writes, and makes all earlier work durable.
  [[nodiscard]] virtual Result<> seal(const std::stop_token& stop) = 0;
  // Changes if the seal, a sealed row or a staged definition may have changed. Reads no rows.
  [[nodiscard]] virtual Result<std::string> fingerprint() = 0;
  // For each table, a mark that changes if its seal or one of its rows may have changed. Reads no rows.
  [[nodiscard]] virtual Result<std::vector<std::string>> table_marks() = 0;

  // Fails unless the table still has this mark. Suspends the constraints that are in the way, and has materialized
  // views count as not filled.
  [[nodiscard]] virtual Result<std::unique_ptr<Rewriter>> begin_rewrite(std::size_t table, const std::string& mark,
                                                                        const std::stop_token& stop) = 0;
  [[nodiscard]] virtual Result<std::vector<std::size_t>> suspended_constraints() = 0;
  // One that the rows break stays suspended, and `find_defects` misses it.
  [[nodiscard]] virtual Result<> restore_constraint(std::size_t constraint, const std::stop_token& stop) = 0;

  // These two read the tables wherever they are, staged or live.
  [[nodiscard]] virtual Result<std::vector<Slice>> split(std::size_t table) = 0;
  [[nodiscard]] virtual Result<> read(const Slice& slice, Addresses addresses, const std::stop_token& stop,
                                      BatchSink sink) = 0;

  // What reading the rows, `find_orphans` and `find_defects` will cost, as one line; empty if the target does not
  // charge. Fails if that is more than the user allows.
  [[nodiscard]] virtual Result<std::string> price_checks(const std::stop_token& /*stop*/) { return ""; }
  [[nodiscard]] virtual Result<Orphans> find_orphans(std::size_t table, const ForeignKey& key,
                                                     const std::stop_token& stop) = 0;
  // Looks for what every finished step created, and for whatever has changed or been added since or is not fit for use,
  // such as a key that repeats where the target does not enforce it.
  [[nodiscard]] virtual Result<std::vector<Defect>> find_defects(const std::stop_token& stop) = 0;

  // Switches all at once. After a failure the area is staged and working. Returns notes for the user.
  // Refuses unless the fingerprint still is `verified`.
  [[nodiscard]] virtual Result<std::vector<std::string>> go_live(const std::string& verified,
                                                                 const std::stop_token& stop) = 0;
  // Definitions made or changed since `go_live` that `withdraw` takes, or took, out of service; one line for each.
  [[nodiscard]] virtual Result<std::vector<std::string>> additions() = 0;
  // Undoes `go_live`, all at once, and seals the tables again.
  [[nodiscard]] virtual Result<> withdraw(const std::stop_token& stop) = 0;
  // Drops whatever is staged, and the run's records. Never touches what is live.
  [[nodiscard]] virtual Result<> discard(const std::stop_token& stop) = 0;
};

// What planning must know of a target.
struct TargetTraits {
  catalog::Engine engine = catalog::Engine::kPostgres;
  std::string default_schema = "public";
  // Set if the target has no decimal type without limits: the digits of its ordinary one. Columns that are declared
  // wider are then measured.
  std::optional<catalog::Digits> ordinary_decimal;
  std::size_t most_chunks = SIZE_MAX;  // of one table
  std::size_t most_chunks_if_partitioned = SIZE_MAX;
  std::uint64_t chunk_bytes = std::uint64_t{32} << 20;  // unless the user chooses
};

class Target {
 public:
  virtual ~Target() = default;

  [[nodiscard]] virtual TargetTraits traits() const { return {}; }

  // Where it is, with no password; fit to store and to open again.
  [[nodiscard]] virtual std::string address() const = 0;
  // A shell command with which a person can look at it.
  [[nodiscard]] virtual std::string client_command() const = 0;

  // Keeps other runs out until this object or its process dies. Fails if another holds the target. May be repeated.
  [[nodiscard]] virtual Result<> claim() = 0;
  // Claims it again if a claim was made and has gone with its connection. Safe from any thread.
  [[nodiscard]] virtual Result<> renew_claim() = 0;
  // The note with this key of each of our runs that has one, by the run's id.
  [[nodiscard]] virtual Result<std::map<std::string, std::string>> notes(const std::string& key) = 0;
  [[nodiscard]] virtual Result<bool> has_schema(const std::string& name) = 0;
  // Each reason why the blueprint could not be built or go live, as one line. Changes nothing.
  [[nodiscard]] virtual Result<std::vector<std::string>> find_obstacles(const Blueprint& blueprint) = 0;
  // Whether routines can open a second session on this database, as autonomous transactions do.
  // On a server of our own it sets that up; on any other, that is for an administrator.
  [[nodiscard]] virtual Result<bool> provide_loopback() = 0;
  // Borrows the blueprint and this target. Changes nothing.
  [[nodiscard]] virtual std::unique_ptr<StagingArea> open(const Blueprint& blueprint) = 0;
};
}  // namespace landfall::rows

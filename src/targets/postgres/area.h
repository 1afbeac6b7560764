// A run's staging schemas, and beside them one schema of records: see records/*.sql.
#pragma once
#include <atomic>
#include <map>
#include <set>
#include <span>

#include "rows/amendment.h"
#include "rows/recorder.h"
#include "rows/revision.h"
#include "rows/smoke.h"
#include "targets/postgres/pool.h"

namespace landfall::postgres {
class Area final : public rows::StagingArea,
                   public rows::Amendable,
                   public rows::Recorder,
                   public rows::Revisable,
                   public rows::SmokeTestable {
 public:
  Area(Pool& pool, const rows::Blueprint& blueprint);

  // area.cpp
  Result<rows::Placement> placement() override;
  Result<> create(const std::string& plan_hash) override;
  Result<rows::StepOutcome> run_step(std::size_t step, const std::stop_token& stop) override;
  Result<std::map<std::size_t, rows::StepOutcome>> step_outcomes() override;
  Result<> advance_sequence(std::size_t sequence, const std::stop_token& stop) override;
  Result<> position_sequence(const catalog::TargetName& name, const std::string& next) override;
  Result<std::optional<std::string>> key_out_of_reach(std::size_t sequence, const std::stop_token& stop) override;
  Result<> gather_statistics(std::size_t table, const std::stop_token& stop) override;

  // area_notes.cpp
  Result<std::string> make_durable() override;
  Result<> put_note(const std::string& key, const std::string& body) override;
  Result<std::string> note(const std::string& key) override;
  Result<> drop_notes(const std::string& key_prefix) override;
  static Result<std::map<std::string, std::string>> notes_of_all_runs(Connection& db, const std::string& key);

  // area_trials.cpp
  [[nodiscard]] std::vector<rows::Objection> find_objections(std::size_t table,
                                                             const rows::Batch& batch) const override;
  Result<std::optional<std::size_t>> find_unindexable(std::size_t table, const rows::IndexedKey& key,
                                                      const rows::Batch& batch, const std::stop_token& stop) override;
  [[nodiscard]] rows::Space estimate_space(std::size_t table, std::uint64_t rows,
                                           std::span<const rows::ColumnExtent> columns) const override;

  // area_repair.cpp
  Result<std::unique_ptr<rows::Rewriter>> begin_rewrite(std::size_t table, const std::string& mark,
                                                        const std::stop_token& stop) override;
  Result<std::vector<std::size_t>> suspended_constraints() override;
  Result<> restore_constraint(std::size_t constraint, const std::stop_token& stop) override;

  // area_rows.cpp
  Result<std::unique_ptr<rows::ChunkWriter>> begin_chunk(std::size_t table, std::size_t chunk,
                                                         const std::stop_token& stop) override;
  Result<std::vector<rows::Receipt>> receipts() override;
  Result<std::vector<rows::Slice>> split(std::size_t table) override;
  Result<> read(const rows::Slice& slice, rows::Addresses addresses, const std::stop_token& stop,
                rows::BatchSink sink) override;
  Result<rows::Orphans> find_orphans(std::size_t table, const rows::ForeignKey& key,
                                     const std::stop_token& stop) override;

  // area_inspection.cpp
  Result<> note_definitions(const std::stop_token& stop) override;
  Result<std::string> fingerprint() override;
  Result<std::vector<std::string>> table_marks() override;
  Result<std::vector<rows::Defect>> find_defects(const std::stop_token& stop) override;

  // area_revision.cpp
  Result<> revise(const rows::Blueprint& earlier, const std::string& earlier_hash, const std::string& plan_hash,
                  const std::stop_token& stop) override;

  // area_smoke.cpp
  Result<rows::SmokeResult> smoke_test(const rows::SmokeTest& test, const std::stop_token& stop) override;

  // area_switch.cpp
  Result<> seal(const std::stop_token& stop) override;
  Result<std::vector<std::string>> go_live(const std::string& verified, const std::stop_token& stop) override;
  Result<std::vector<std::string>> additions() override;
  Result<> withdraw(const std::stop_token& stop) override;
  Result<> discard(const std::stop_token& stop) override;

  // weekend/amendment.cpp
  Result<std::unique_ptr<rows::Amendment>> begin_amendment(const std::stop_token& stop) override;
  Result<std::unique_ptr<rows::Amendment>> begin_claimed_amendment(const std::stop_token& stop) override;

  // weekend/recorder.cpp
  Result<> start_recording(const std::stop_token& stop) override;
  Result<> stop_recording(const std::stop_token& stop) override;
  Result<std::vector<std::size_t>> find_unrecorded() override;
  Result<> read_changes(std::size_t table, Form form, const std::stop_token& stop, rows::BatchSink sink) override;
  Result<std::string> next_value(const catalog::TargetName& sequence) override;

 private:
  class Transaction;

  // Quoted and qualified.
  [[nodiscard]] std::string staged_name(const catalog::TargetName& name) const;
  [[nodiscard]] static std::string qualified_name(const catalog::TargetName& name);
  // `sql` with the schema of records in place of each "records.". Only for constant text.
  [[nodiscard]] std::string on_records(std::string_view sql) const;
  // As opposed to a fault of the connection, the server's resources or its operator, which a retry may cure.
  static bool is_fault_of_statement(std::string_view state);
  // Foreign keys that are added at the same time may lock each other out.
  static Result<> execute_despite_deadlocks(Connection& db, const std::string& sql);
  // Runs the statements that a query returns, in batches.
  static Result<> run_generated(Connection& db, const std::string& query);

  Result<> put_note(Connection& db, const std::string& key, const std::string& body) const;
  Result<std::vector<std::string>> table_marks(Connection& db) const;
  // They count as not filled, and so are filled again from the new rows.
  Result<> empty_materialized_views(Connection& db) const;
  // Records the blueprint's schemas and tables.
  [[nodiscard]] std::string contents_sql() const;
  // For each column that the sequence fills, what follows FROM in a query that has a row if a `key` is not behind
  // `next`.
  Result<std::vector<std::string>> overtaking_keys(Connection& db, const rows::TargetSequence& sequence,
                                                   rows::Placement placement) const;
  // Drops what `earlier` built and this blueprint does not. Returns the steps of this one that are done.
  Result<std::set<std::size_t>> demolish(Connection& db, const rows::Blueprint& earlier) const;
  Result<bool> has_noted_definitions(Connection& db);
  Result<rows::Placement> placement(Connection& db) const;
  // The keys of some rows that break a check which `step` has just failed to add.
  Result<std::string> find_offenders(Connection& db, const catalog::Step& step, const std::string& check) const;
  Result<> check_fingerprint(Connection& db, const std::string& verified) const;
  Result<> prepare_routines(Connection& db, const std::string& verified) const;
  Result<std::vector<std::string>> retry_grants(Connection& db) const;
  Result<std::vector<std::string>> prepare_and_switch(const std::string& verified, const std::stop_token& stop);
  Result<> restore_routines(Connection& db) const;
  Result<> remove_seals(Connection& db) const;

  Pool& pool_;
  const rows::Blueprint& blueprint_;
  std::string records_schema_;
  std::map<std::string, std::string> staging_schemas_;  // by live name
  std::vector<std::size_t> refresh_steps_;
  std::atomic<std::optional<bool>> has_noted_definitions_;
};

// A condition on a table or partition that holds rows.
std::string at_addresses(std::span<const std::uint64_t> addresses);
}  // namespace landfall::postgres

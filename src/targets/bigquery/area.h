// A run's area is one dataset, which holds the staged tables and views, a receipt for each chunk, and the notes.
// BigQuery cannot seal a table or enforce a key. Instead every change shows in a table's metadata, and verification
// checks the keys.
#pragma once
#include "rows/target.h"
#include "targets/bigquery/datasets.h"
#include "targets/bigquery/table_state.h"

namespace landfall::bigquery {
class Area final : public rows::StagingArea {
 public:
  Area(Jobs& jobs, const rows::Blueprint& blueprint);

  // area.cpp
  Result<rows::Placement> placement() override;
  Result<> create(const std::string& plan_hash) override;
  Result<> put_note(const std::string& key, const std::string& body) override;
  Result<std::string> note(const std::string& key) override;
  Result<> drop_notes(const std::string& key_prefix) override;
  Result<rows::StepOutcome> run_step(std::size_t step, const std::stop_token& stop) override;
  Result<std::map<std::size_t, rows::StepOutcome>> step_outcomes() override;
  Result<> note_definitions(const std::stop_token& stop) override;
  Result<std::string> fingerprint() override;
  Result<std::vector<std::string>> table_marks() override;

  // area_rows.cpp
  [[nodiscard]] std::vector<rows::Objection> find_objections(std::size_t table,
                                                             const rows::Batch& batch) const override;
  [[nodiscard]] rows::Space estimate_space(std::size_t table, std::uint64_t rows,
                                           std::span<const rows::ColumnExtent> columns) const override;
  Result<std::unique_ptr<rows::ChunkWriter>> begin_chunk(std::size_t table, std::size_t chunk,
                                                         const std::stop_token& stop) override;
  Result<std::vector<rows::Receipt>> receipts() override;
  Result<std::vector<rows::Slice>> split(std::size_t table) override;
  Result<> read(const rows::Slice& slice, rows::Addresses addresses, const std::stop_token& stop,
                rows::BatchSink sink) override;

  // area_repair.cpp
  Result<std::unique_ptr<rows::Rewriter>> begin_rewrite(std::size_t table, const std::string& mark,
                                                        const std::stop_token& stop) override;

  // area_checks.cpp
  Result<std::string> price_checks(const std::stop_token& stop) override;
  Result<rows::Orphans> find_orphans(std::size_t table, const rows::ForeignKey& key,
                                     const std::stop_token& stop) override;
  Result<std::vector<rows::Defect>> find_defects(const std::stop_token& stop) override;

  // area_cutover.cpp
  // Only undoes a cutover that did not finish.
  Result<> seal(const std::stop_token& stop) override;
  Result<std::vector<std::string>> go_live(const std::string& verified, const std::stop_token& stop) override;
  Result<> discard(const std::stop_token& stop) override;

  // area_rollback.cpp
  Result<std::vector<std::string>> additions() override;
  Result<> withdraw(const std::stop_token& stop) override;

  // Whatever BigQuery has acknowledged is durable, and it has no indexes, sequences, statistics or enforced
  // constraints.
  Result<std::string> make_durable() override { return ""; }
  Result<std::optional<std::size_t>> find_unindexable(std::size_t, const rows::IndexedKey&, const rows::Batch&,
                                                      const std::stop_token&) override {
    return std::nullopt;
  }
  Result<> advance_sequence(std::size_t, const std::stop_token&) override { return {}; }
  Result<> position_sequence(const catalog::TargetName&, const std::string&) override { return {}; }
  Result<std::optional<std::string>> key_out_of_reach(std::size_t, const std::stop_token&) override {
    return std::nullopt;
  }
  Result<> gather_statistics(std::size_t, const std::stop_token&) override { return {}; }
  Result<std::vector<std::size_t>> suspended_constraints() override { return {}; }
  Result<> restore_constraint(std::size_t, const std::stop_token&) override { return {}; }

 private:
  using State = RunRecord::State;
  static constexpr const char* kStagedDefinitions = "definitions";
  static constexpr const char* kLiveDefinitions = "live definitions";

  [[nodiscard]] catalog::TargetName staged(const catalog::TargetName& name) const { return {staging_, name.name}; }
  [[nodiscard]] bool is_ours(const TableState& live) const { return live.run_label() == blueprint_.staging_prefix; }
  // Fails if the dataset is not this run's.
  Result<RunRecord> record();
  Result<> enter(RunRecord& record, State state);
  // A table wherever it is: staged or live.
  Result<TableState> locate(std::size_t table, State state, const std::stop_token& stop);
  // The tables and views that the steps create, in their order, as they are in this dataset.
  Result<std::vector<TableState>> inspect_objects(const std::string& dataset, const std::stop_token& stop);
  // Each one's definition by its name, as a note.
  Result<> note_once(const char* key, const std::string& dataset, const std::stop_token& stop);

  // A query whose rows are a key that breaks a rule, how often it does, and how often any does.
  struct KeyCheck {
    std::string sql;
    std::size_t tables = 1;
  };
  [[nodiscard]] KeyCheck orphan_check(const rows::TargetTable& table, const rows::ForeignKey& key) const;
  [[nodiscard]] KeyCheck duplicate_check(const rows::TargetTable& table, const rows::IndexedKey& key) const;
  Result<std::uint64_t> price_of(const KeyCheck& check, const std::stop_token& stop);
  Result<rows::Orphans> run_check(const KeyCheck& check, const std::stop_token& stop);
  Result<std::vector<rows::Defect>> find_duplicates(const std::stop_token& stop);

  [[nodiscard]] std::string cutover_stem(const RunRecord& record, std::size_t step) const;
  Result<> promote(const RunRecord& record, const std::string& verified, const std::stop_token& stop);
  Result<> undo_promotion(RunRecord& record, const std::stop_token& stop);
  Result<std::vector<std::string>> finish_cutover(const RunRecord& record, const std::stop_token& stop);
  Result<std::string> take_back(const catalog::TargetName& live, const std::string& copied_mark,
                                const std::stop_token& stop);

  Jobs& jobs_;
  Api& api_;
  const rows::Blueprint& blueprint_;
  std::string live_;
  std::string staging_;
  std::vector<std::size_t> creating_steps_;
  std::mutex mutex_;
  std::map<std::string, std::uint64_t> prices_;  // by query
};
}  // namespace landfall::bigquery

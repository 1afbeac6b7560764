#include "stages/repair/repair.h"

#include <numeric>

#include "base/parallel.h"
#include "base/stopwatch.h"
#include "stages/code/code.h"
#include "stages/repair/table_repair.h"
#include "stages/retry.h"
#include "stages/schema/schema.h"
#include "stages/step_runner.h"

namespace landfall::stages {
namespace {
class Repairer {
 public:
  Repairer(const Context& context, rows::Source& source, const Plan& plan, rows::StagingArea& area)
      : context_(context), source_(source), plan_(plan), area_(area), estimated_rows_(plan.blueprint.tables.size()) {
    for (const PlannedChunk& chunk : plan.chunks) estimated_rows_[chunk.table] += chunk.source.estimated_rows;
  }

  Result<Repair> run() {
    const Stopwatch stopwatch;
    LF_TRY(area_.seal(context_.stop));
    from_.ends = LF_TRY(source_ends(context_, source_, plan_));
    to_.ends = LF_TRY(target_ends(context_, area_, plan_, rows::Addresses::kWith));
    const Result<> repaired = repair_tables();
    // Also after a failure, so that no foreign key stays suspended for another table's sake.
    const Result<> rebuilt =
        retrying(context_, context_.stop, [&] { return durably(area_, [&] { return rebuild(); }); });
    LF_TRY(repaired);
    LF_TRY(rebuilt);
    SourceReading source_reading(std::move(from_));
    Verification verification = LF_TRY(verify(context_, source_, plan_, &source_reading, &to_));
    evidence_.seconds = stopwatch.seconds();
    return Repair{std::move(evidence_), std::move(verification)};
  }

 private:
  // Small tables are read together, and a large one by itself, so that the scratch folder holds no more than its
  // hashes.
  Result<> repair_tables() {
    constexpr std::uint64_t kChunksPerGroup = 256;
    const std::vector<std::uint64_t> bytes = estimate_table_bytes(plan_);
    for (std::size_t first = 0, end = 0; first < bytes.size(); first = end) {
      for (std::uint64_t sum = 0; end < bytes.size() && sum < kChunksPerGroup * plan_.chunk_bytes; ++end)
        sum += bytes[end];
      HashLog log(context_.scratch_folder);
      LF_TRY(read_group(first, end, log));
      for (std::size_t table = first; table < end; ++table) LF_TRY(repair_if_different(table, log));
    }
    return {};
  }

  static std::size_t list_of(std::size_t table, bool is_source) { return 2 * table + (is_source ? 0 : 1); }

  Result<> read_group(std::size_t first, std::size_t end, HashLog& log) {
    const std::uint64_t rows = std::reduce(&estimated_rows_[first], estimated_rows_.data() + end);
    const Activity activity(context_.progress, "comparing rows", 2 * rows, Progress::Unit::kRows);
    for (Reading* reading : {&to_, &from_}) {
      const auto watch = [&](std::size_t table, std::size_t part) {
        return log_hashes(log, list_of(table, reading == &from_), part);
      };
      const auto is_in_group = [&](std::size_t table) { return table >= first && table < end; };
      LF_TRY(read_tables(context_, plan_, {.takes = is_in_group, .watch = watch}, *reading));
    }
    return {};
  }

  // The verification reports a table that could not be read.
  Result<> repair_if_different(std::size_t table, const HashLog& log) {
    constexpr std::uint64_t kShareThatDatesStatistics = 10;
    const Result<Summary>& wanted = from_.summaries[table];
    Result<Summary>& present = to_.summaries[table];
    if (!wanted || !present || wanted->digests == present->digests) return {};
    const std::string name = to_string(plan_.blueprint.tables[table].source_name);
    const Activity activity(context_.progress, "repairing " + name, 0, Progress::Unit::kSteps);
    Result<TableRepair> repair = retrying(context_, context_.stop, [&] {
      return repair_table(context_, plan_, area_, table, log, {*from_.ends[table], *wanted, list_of(table, true)},
                          {*to_.ends[table], *present, list_of(table, false)});
    });
    if (!repair) {
      repair.error().message = std::format("could not repair table {}: {}", name, repair.error().message);
      return std::unexpected(repair.error());
    }
    if ((repair->counts.removed + repair->counts.added) * kShareThatDatesStatistics > present->digests.total().rows)
      outdated_statistics_.push_back(table);
    evidence_.tables.push_back(repair->counts);
    // If that does not account for the difference, the table has no known version and is read again.
    to_.ends[table]->version = repair->summary.digests == wanted->digests ? repair->version : "";
    present = std::move(repair->summary);
    return {};
  }

  Result<> rebuild() {
    using catalog::Phase;
    for (const std::size_t table : outdated_statistics_) LF_TRY(area_.gather_statistics(table, context_.stop));
    StepRunner runner(context_, plan_, area_);
    LF_TRY(runner.run(Phase::kIndex, StepRunner::Order::kAny, "building indexes"));
    LF_TRY(runner.run(Phase::kConstraint, StepRunner::Order::kByTable, "adding constraints"));
    LF_TRY(restore_constraints());
    LF_TRY(runner.run(Phase::kForeignKey, StepRunner::Order::kByTable, "adding foreign keys"));
    LF_TRY(run_code_steps(runner));
    LF_TRY(follow_sequences(context_, source_, plan_, area_));
    return advance_sequences(context_, plan_, area_);
  }

  Result<> restore_constraints() {
    const std::vector<std::size_t> suspended = LF_TRY(area_.suspended_constraints());
    const Activity activity(context_.progress, "restoring constraints", suspended.size(), Progress::Unit::kSteps);
    return run_in_parallel(suspended.size(), context_.jobs, context_.stop, [&](std::size_t i, const auto& stop) {
      return area_.restore_constraint(suspended[i], stop).transform([&] { context_.progress.advance(1); });
    });
  }

  const Context& context_;
  rows::Source& source_;
  const Plan& plan_;
  rows::StagingArea& area_;
  std::vector<std::uint64_t> estimated_rows_;
  Reading from_;
  Reading to_;
  std::vector<std::size_t> outdated_statistics_;
  RepairEvidence evidence_;
};
}  // namespace

Result<Repair> repair(const Context& context, rows::Source& source, const Plan& plan) {
  const auto area = LF_TRY(open_area(context, plan));
  return Repairer(context, source, plan, *area).run();
}
}  // namespace landfall::stages

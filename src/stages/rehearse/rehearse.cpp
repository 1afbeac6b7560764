#include "stages/rehearse/rehearse.h"

#include <mutex>

#include "base/parallel.h"
#include "base/stopwatch.h"
#include "stages/code/code.h"
#include "stages/follow/chain.h"
#include "stages/schema/schema.h"
#include "stages/step_runner.h"
#include "stages/verify/reading.h"

namespace landfall::stages {
namespace {
// An area is made for one hash and refuses any other, so neither of the two can be taken for the other.
Plan rehearsal_plan(Plan plan) {
  plan.plan_hash.insert(0, "rehearsal of ");
  return plan;
}

class Rehearser {
 public:
  Rehearser(const Context& staged, const Context& copy, const Plan& plan)
      : staged_(staged), copy_(copy), plan_(rehearsal_plan(plan)), area_(copy.target.open(plan_.blueprint)) {}

  Result<Rehearsal> run(const rows::Source& source) {
    const auto original = LF_TRY(open_area(staged_, plan_));
    if (!amendable(*original) || !amendable(*area_))
      return fail(Failure::kBadInput, "cannot rehearse a cutover of this kind of target");
    LF_TRY(preflight(copy_, plan_));
    LF_TRY(step("Create the tables", false, [&] { return create_schema(copy_, plan_); }));
    LF_TRY(step("Copy the staged rows", false, [&] { return copy_rows(*original); }));
    LF_TRY(step("Build the indexes", false, [&] { return build_indexes(copy_, plan_); }));
    LF_TRY(step("Add the constraints", false, [&] { return add_constraints(copy_, plan_); }));
    LF_TRY(step("Install the code", false, [&] { return install_code(copy_, plan_); }));
    LF_TRY(step("Seal and compare the rows", false, [&] { return compare_rows(); }));
    LF_TRY(note_rejections());
    std::string fingerprint;
    LF_TRY(step("Check the target", true, [&]() -> Result<> {
      fingerprint = LF_TRY(area_->fingerprint());
      return preflight(copy_, plan_);
    }));
    LF_TRY(step("Move the sequences", true, [&]() -> Result<> {
      LF_TRY(follow_sequences(copy_, source, plan_, *area_));
      return advance_sequences(copy_, plan_, *area_);
    }));
    LF_TRY(step("Switch", true, [&]() -> Result<> {
      rehearsal_.notes.append_range(LF_TRY(area_->go_live(fingerprint, copy_.stop)));
      return {};
    }));
    if (plan_.needs_loopback && !LF_TRY(copy_.target.provide_loopback()))
      rehearsal_.notes.emplace_back(
          "autonomous transactions fail in the copy until an administrator runs dblink.sql there");
    return std::move(rehearsal_);
  }

 private:
  Result<> step(std::string name, bool is_downtime, FunctionRef<Result<>()> work) {
    const Stopwatch stopwatch;
    LF_TRY(work());
    rehearsal_.steps.push_back({std::move(name), stopwatch.seconds(), is_downtime});
    return {};
  }

  Result<> copy_rows(rows::StagingArea& original) {
    std::vector<rows::Slice> slices;
    for (std::size_t table = 0; table < plan_.blueprint.tables.size(); ++table)
      slices.append_range(LF_TRY(original.split(table)));
    digests_.resize(plan_.blueprint.tables.size());
    std::mutex mutex;
    const Activity activity(copy_.progress, "copying rows", 0, Progress::Unit::kRows);
    return run_in_parallel(slices.size(), copy_.jobs, copy_.stop, [&](std::size_t i, const auto& stop) -> Result<> {
      const std::size_t table = slices[i].table;
      const auto writer = LF_TRY(area_->begin_chunk(table, i, stop));
      if (!writer) return fail(Failure::kFailed, "the database holds a part of an earlier rehearsal");
      ComparableRows comparable(plan_.blueprint.tables[table]);
      rows::RowHasher hasher;
      rows::Digest digest;
      LF_TRY(original.read(slices[i], rows::Addresses::kWithout, stop, [&](const rows::Batch& batch) {
        for (std::size_t row = 0; row < batch.size(); ++row) digest.add(hasher.hash(comparable(batch.row(row))));
        copy_.progress.advance(batch.size());
        return staged_.target_cap.admit(batch, stop).and_then([&] { return writer->write(batch); });
      }));
      LF_TRY(writer->commit());
      const std::scoped_lock lock(mutex);
      digests_[table] += digest;
      rehearsal_.rows += digest.rows;
      return {};
    });
  }

  Result<> compare_rows() {
    LF_TRY(area_->seal(copy_.stop));
    const Activity activity(copy_.progress, "verifying the copy", rehearsal_.rows, Progress::Unit::kRows);
    const Reading reading = LF_TRY(read_ends(copy_, plan_, LF_TRY(target_ends(copy_, *area_, plan_))));
    for (std::size_t table = 0; table < digests_.size(); ++table) {
      if (LF_TRY(reading.summaries[table]).digests.total() == digests_[table]) continue;
      return fail(Failure::kFailed, "the copy of table {} differs from the staged one",
                  to_string(plan_.blueprint.tables[table].source_name));
    }
    return {};
  }

  Result<> note_rejections() {
    for (const auto& [step, outcome] : LF_TRY(area_->step_outcomes())) {
      if (outcome.status == rows::StepOutcome::Status::kRejected)
        rehearsal_.notes.push_back(std::format("the copy lacks {}: {}", describe_step(plan_, step), outcome.reason));
    }
    return {};
  }

  const Context& staged_;
  const Context& copy_;
  Plan plan_;
  std::unique_ptr<rows::StagingArea> area_;
  std::vector<rows::Digest> digests_;  // of the staged rows
  Rehearsal rehearsal_;
};
}  // namespace

Result<Rehearsal> rehearse(const Context& staged, const Context& copy, const rows::Source& source, const Plan& plan) {
  return Rehearser(staged, copy, plan).run(source);
}

Result<> drop_rehearsal(const Context& copy, const Plan& plan) {
  const Plan rehearsed = rehearsal_plan(plan);
  const auto area = copy.target.open(rehearsed.blueprint);
  if (LF_TRY(area->placement()) == rows::Placement::kAbsent) return {};
  if (const Result<> is_rehearsal = area->create(rehearsed.plan_hash + rehearsed.code_hash); !is_rehearsal) {
    if (is_rehearsal.error().passing) return is_rehearsal;
    return with_hint(fail(Failure::kBadInput, "cannot rehearse in {}, which holds run {} itself", copy.target.address(),
                          plan.blueprint.run),
                     "Name another database, or leave --into out to use a private server.");
  }
  LF_TRY(copy.target.claim());
  LF_TRY(area->withdraw(copy.stop));
  return area->discard(copy.stop);
}
}  // namespace landfall::stages

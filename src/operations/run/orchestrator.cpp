#include "operations/orchestrator.h"

#include <filesystem>

#include "base/quantities.h"
#include "base/stopwatch.h"
#include "compiler/dblink.h"
#include "control/policy.h"
#include "control/redact.h"
#include "operations/assess/waves.h"
#include "operations/run/advice.h"
#include "operations/run/incidents.h"
#include "operations/run/planning.h"
#include "operations/run/reporting.h"
#include "operations/run/subscribers.h"
#include "operations/run_settings.h"
#include "operations/settings.h"
#include "stages/code/code.h"
#include "stages/retry.h"
#include "stages/schema/schema.h"
#include "stages/survey/survey.h"
#include "stages/verify/verify.h"

namespace landfall::operations {
namespace {
using control::RunState;

constexpr std::string_view kAutomatic = "automatic repair";

class Orchestrator {
 public:
  // The source is opened first, so that a mistyped path starts no server.
  static Result<Orchestrator> connect(Migration& migration) {
    LF_TRY(migration.has_revised_settings());
    rows::Source* source = LF_TRY(migration.source(LF_TRY(migration.kept(evidence::kSnapshot))));
    LF_TRY(migration.keep(evidence::kSnapshot, source->snapshot()));
    stages::Context context = LF_TRY(migration.context());
    return Orchestrator(migration, *source, std::move(context));
  }

  Result<> migrate() {
    if (migration_.state() < RunState::kPlanned) LF_TRY(plan_run(migration_, context_, source_));
    if (migration_.state() < RunState::kPlanned) return {};
    LF_TRY(take_plan());
    LF_TRY(deliver_events(migration_));
    if (migration_.has_reached_its_halt()) return {};
    if (migration_.state() == RunState::kPlanned) LF_TRY(migration_.advance(RunState::kMigrating));
    if (migration_.has_reached_its_halt()) return {};
    if (migration_.state() == RunState::kRemediating) {
      LF_TRY(rewrite_rows("repair"));
    } else {
      if (!LF_TRY(build())) return {};
      LF_TRY(withdraw_verification(migration_));
      if (migration_.has_reached_its_halt()) return {};
      LF_TRY(validate());
    }
    return remediate();
  }

  Result<> verify() {
    LF_TRY(take_plan());
    LF_TRY(stages::dismiss_workers(context_, plan_));
    LF_TRY(stages::forget_readings(context_, plan_));
    LF_TRY(build());
    return validate();
  }

  Result<> repair() {
    LF_TRY(take_plan());
    if (is_revised_) LF_TRY(build());
    return rewrite_rows("repair");
  }

 private:
  Orchestrator(Migration& migration, rows::Source& source, stages::Context context)
      : migration_(migration), source_(source), context_(std::move(context)) {}

  // A stage that is called again skips what it has finished.
  template <class Stage>
  auto perform(const Stage& stage) -> decltype(stage()) {
    return stages::retrying(context_, context_.stop, stage);
  }

  Result<> take_plan() {
    plan_ = LF_TRY(current_plan(migration_, context_, source_));
    is_revised_ = LF_TRY(needs_building(migration_));
    return {};
  }

  // Whatever staging lacks of the plan. False if a wave is still to come.
  Result<bool> build() {
    const bool is_first = migration_.state() == RunState::kMigrating;
    if (!is_first && !is_revised_) return post_assignment().transform([] { return true; });
    LF_TRY(perform([&] { return stages::create_schema(context_, plan_); }));
    if (is_revised_) {
      LF_TRY(stages::dismiss_workers(context_, plan_));
      LF_TRY(stages::forget_readings(context_, plan_));
    }
    LF_TRY(post_assignment());
    const std::size_t loaded = LF_TRY(perform([&] { return stages::count_loaded_chunks(context_, plan_); }));
    if (is_first && loaded == 0 && !LF_TRY(migration_.settings()).is_on(kSkipChecks)) LF_TRY(check_rows());
    if (is_first && !LF_TRY(load_waves(migration_, plan_, [&] { return load_rows(loaded); }))) return false;
    if (is_first || loaded < plan_.chunks.size()) LF_TRY(load_rows(loaded));
    LF_TRY(perform([&] { return stages::build_indexes(context_, plan_); }));
    // A table's constraints and statistics take one core, which leaves the others free.
    if (is_first && !source_reading_ && !workers() && !migration_.given().has(kUntil))
      source_reading_ = std::make_unique<stages::SourceReading>(context_, source_, plan_);
    LF_TRY(perform([&] { return stages::add_constraints(context_, plan_); }));
    LF_TRY(perform([&] { return stages::install_code(context_, plan_); }));
    LF_TRY(migration_.keep(evidence::kUnbuilt, ""));
    return true;
  }

  Result<> rewrite_rows(std::string_view how) {
    LF_TRY(require_provider(migration_, control::capability::kValidation));
    LF_TRY(stages::forget_readings(context_, plan_));
    stages::Repair repair = LF_TRY(perform([&] { return stages::repair(context_, source_, plan_); }));
    LF_TRY(migration_.keep(evidence::kRepair, to_json(repair.evidence)));
    LF_TRY(withdraw_verification(migration_));
    return conclude(std::move(repair.verification), how);
  }

  // Since the run last passed, so that resuming does not start the count again.
  Result<int> count_automatic_repairs() {
    int repairs = 0;
    for (const control::Event& event : LF_TRY(migration_.workspace().store().events(migration_.run()))) {
      repairs = event.state == RunState::kPassed ? 0 : repairs + (event.detail == kAutomatic ? 1 : 0);
    }
    return repairs;
  }

  // With workers, the rows are too many for one process to start on unasked.
  Result<> remediate() {
    while (migration_.state() == RunState::kFailed && is_safe_to_repair(symptoms_) && !workers() &&
           LF_TRY(count_automatic_repairs()) < migration_.call().governance->automatic_repairs) {
      const stages::Symptom& first = symptoms_.front();
      context_.progress.note(std::format("verification failed ({} in {}: {}), which a repair can mend",
                                         to_string(first.kind), first.object, first.summary));
      LF_TRY(migration_.advance(RunState::kInvestigating));
      LF_TRY(migration_.advance(RunState::kRemediating, kAutomatic));
      LF_TRY(rewrite_rows(kAutomatic));
    }
    return {};
  }

  [[nodiscard]] std::optional<std::size_t> workers() const { return migration_.given().count(kWorkers); }

  Result<> post_assignment() {
    if (!workers()) return {};
    const stages::Assignment assignment{plan_, *workers(), source_.snapshot(),
                                        settings_for_workers(LF_TRY(migration_.settings()))};
    LF_TRY(perform([&] { return stages::post_assignment(context_, assignment); }));
    context_.progress.note(std::format("run {} wants `landfall worker` with each index from 0 to {}",
                                       migration_.run().id, *workers() - 1));
    return {};
  }

  Result<> await_workers(stages::Task task) {
    return workers() ? perform([&] { return stages::await_workers(context_, plan_, task, *workers()); }) : Result<>();
  }

  // Rows that are refused here have left nothing worth keeping, so the next `migrate` may begin with other rules.
  Result<> check_rows() {
    using stages::SurveyScope;
    LF_TRY(await_workers(stages::Task::kCheck));
    Result<stages::Survey> survey = perform([&] {
      return stages::survey_source(context_, source_, plan_,
                                   workers() ? SurveyScope::kValues : SurveyScope::kValuesAndKeys);
    });
    if (!survey && survey.error().failure == Failure::kBadInput) {
      LF_TRY(stages::discard(context_, plan_));
      LF_TRY(migration_.advance(RunState::kDiscarded));
      survey.error().hint +=
          std::format("{}Nothing was loaded, and the run is discarded.", survey.error().hint.empty() ? "" : "\n");
    }
    if (!survey) return std::unexpected(survey.error());
    source_reading_ = std::make_unique<stages::SourceReading>(std::move(survey->reading));
    const auto [tables, indexes, log] = survey->space;
    const std::string rest = std::format(", {} for indexes and up to {} of WAL", byte_size(indexes), byte_size(log));
    context_.progress.note(
        std::format("space needed: about {} for tables{}", byte_size(tables), indexes + log == 0 ? "" : rest));
    return migration_.keep(evidence::kSpace, stages::to_json(survey->space));
  }

  Result<> load_rows(std::size_t loaded_earlier) {
    const Stopwatch stopwatch;
    if (workers()) LF_TRY(stages::check_source_is_as_planned(source_, plan_));
    LF_TRY(await_workers(stages::Task::kLoad));
    stages::LoadEvidence load = LF_TRY(perform([&] { return stages::load_rows(context_, source_, plan_); }));
    load.chunks_skipped = loaded_earlier;
    load.seconds = load_seconds_ += stopwatch.seconds();
    return migration_.keep(evidence::kLoad, to_json(load));
  }

  Result<> validate() {
    LF_TRY(require_provider(migration_, control::capability::kValidation));
    LF_TRY(await_workers(stages::Task::kVerify));
    return conclude(LF_TRY(perform([&] { return stages::verify(context_, source_, plan_, source_reading_.get()); })),
                    is_revised_ ? "a changed override or type" : "a change made outside landfall");
  }

  // `after` is what was done since the last verification, should that have failed.
  Result<> conclude(stages::Verification verification, std::string_view after) {
    LF_TRY(perform([&] { return stages::dismiss_workers(context_, plan_); }));
    LF_TRY(migration_.keep(evidence::kSnapshot, ""));
    LF_TRY(write_script(migration_, "grants.sql", plan_.grants_script));
    if (plan_.needs_loopback) LF_TRY(arrange_loopback(verification));
    LF_TRY(migration_.keep(evidence::kVerification, to_json(verification)));
    LF_TRY(write_report(migration_, context_, source_, plan_, verification));
    symptoms_ = diagnose(plan_, verification);
    if (!verification.passed()) return migration_.advance(RunState::kFailed, verdict_detail(symptoms_, after));
    LF_TRY(migration_.advance(RunState::kPassed, verdict_detail({}, after)));
    return migration_.advance(RunState::kReadyForApproval);
  }

  // The script is written even if this target needs none, since the code may be taken elsewhere.
  Result<> arrange_loopback(stages::Verification& verification) {
    const std::string script = LF_TRY(write_script(migration_, "dblink.sql", compiler::dblink_script()));
    if (LF_TRY(context_.target.provide_loopback())) return {};
    verification.findings.push_back(
        {.weight = stages::Weight::kWarning,
         .check = stages::Check::kObjects,
         .message = std::format("autonomous transactions fail until an administrator runs {} in the target database",
                                script)});
    return {};
  }

  Migration& migration_;
  rows::Source& source_;
  stages::Context context_;
  stages::Plan plan_;
  bool is_revised_ = false;
  std::vector<stages::Symptom> symptoms_;  // of the last verification
  double load_seconds_ = 0;
  std::unique_ptr<stages::SourceReading> source_reading_;  // borrows the members above
};

Result<> run_and_note_problem(Migration& migration, Result<> (Orchestrator::*work)()) {
  LF_TRY(migration.keep(evidence::kProblem, ""));
  Result<> result =
      Orchestrator::connect(migration).and_then([&](Orchestrator orchestrator) { return (orchestrator.*work)(); });
  if (!result) LF_TRY(migration.keep(evidence::kProblem, control::redact(result.error().message)));
  return result;
}

Result<> start_afresh(Migration& migration, Result<> (Orchestrator::*work)()) {
  LF_TRY(migration.keep(evidence::kSnapshot, ""));
  return run_and_note_problem(migration, work);
}
}  // namespace

Result<> run_to_gate(Migration& migration) { return run_and_note_problem(migration, &Orchestrator::migrate); }

Result<> verify_again(Migration& migration) {
  LF_TRY(withdraw_verification(migration));
  return start_afresh(migration, &Orchestrator::verify);
}

Result<> repair_and_verify(Migration& migration) {
  if (migration.state() == RunState::kFailed) LF_TRY(migration.advance(RunState::kInvestigating));
  if (migration.state() == RunState::kInvestigating) LF_TRY(migration.advance(RunState::kRemediating));
  if (migration.state() != RunState::kRemediating) LF_TRY(withdraw_verification(migration));
  return start_afresh(migration, &Orchestrator::repair);
}

Result<> withdraw_verification(Migration& migration) {
  if (migration.state() != RunState::kValidating) LF_TRY(migration.advance(RunState::kValidating));
  std::error_code ignored;
  for (const std::string_view extension : {"html", "json"})
    std::filesystem::remove(migration.report_path(extension), ignored);
  LF_TRY(migration.keep(evidence::kReport, ""));
  return migration.keep(evidence::kBrief, "");
}
}  // namespace landfall::operations

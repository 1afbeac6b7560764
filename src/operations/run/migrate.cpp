// migrate, fork and demo: start or resume a run, and stop at the gate.
#include "base/embedded.h"
#include "base/files.h"
#include "operations/assess/waves.h"
#include "operations/briefing.h"
#include "operations/gate/checks.h"
#include "operations/orchestrator.h"
#include "operations/run_settings.h"
#include "operations/settings.h"
#include "operations/table.h"
#include "operations/target_settings.h"
#include "operations/weekend/hooks.h"

namespace landfall {
std::span<const EmbeddedFile> demo_schema();
std::span<const EmbeddedFile> demo_rows();
}  // namespace landfall

namespace landfall::operations {
namespace {
using control::RunState;

constexpr Parameter kResume{"resume", ValueType::kFlag, "", "Go on with the latest run, or start one if there is none"};

// What to migrate, should a new run be needed.
struct Request {
  Arguments flags;
  std::string settings_folder;
  bool resumes = false;
};

bool has_built_nothing(RunState state) { return state < RunState::kMigrating; }

Result<Outcome> finish_at_gate(Migration& migration) {
  LF_TRY(mark_log(migration));
  if (Result<> reached = run_to_gate(migration); !reached) {
    if (migration.state() == RunState::kDiscarded) LF_TRY(release_log(migration));
    Error& error = reached.error();
    const bool has_advice = migration.state() == RunState::kMigrating || migration.state() == RunState::kDiscarded;
    if (has_advice && error.failure != Failure::kDenied) {
      error.hint += (error.hint.empty() ? "" : "\n") + next_step(migration);
    }
    return std::unexpected(std::move(error));
  }
  const bool awaits_wave = migration.state() == RunState::kMigrating && !migration.has_reached_its_halt();
  return awaits_wave ? describe_waves(migration) : describe_verified_run(migration);
}

Result<Outcome> start_run(const Call& call, const Request& request) {
  Migration migration = LF_TRY(Migration::start(call, request.flags, request.settings_folder));
  return finish_at_gate(migration);
}

Result<Outcome> resume_run(Migration& migration, const Request& request) {
  if (request.flags.has(kSource) && LF_TRY(source_address(request.flags)) != migration.run().source) {
    return with_hint(
        fail(Failure::kBadInput, "the latest run, {}, has another source: {}", migration.run().id,
             migration.run().source),
        "Choose another --workspace for this source, or finish or discard that run and migrate without --resume.");
  }
  const RunState state = migration.state();
  if (migration.has_reached_its_halt()) return describe_verified_run(migration);
  const bool is_at_gate = state == RunState::kReadyForApproval || state == RunState::kApproved;
  if (is_at_gate ? migration.has_revised_settings().value_or(false) : is_before_cutover(state)) {
    LF_TRY(require_staged(migration));
    return finish_at_gate(migration);
  }
  LF_TRY(migration.context());  // starts the private cluster again, so that the psql command works
  return describe_run(migration);
}

std::unexpected<Error> refuse_second_run(const Migration& earlier) {
  return with_hint(fail(Failure::kFailed, "run {} is unfinished in this workspace: it is {}", earlier.run().id,
                        to_string(earlier.state())),
                   std::format("Go on with it by {}, or drop it with {} and migrate again.",
                               suggest(earlier, "migrate --resume"), suggest(earlier, "discard")));
}

// The run that an earlier attempt with this --request-id began, and did not finish.
Result<std::optional<Migration>> find_requested_run(const Call& call) {
  constexpr std::int64_t kMostSearched = 100;
  if (!call.given.has(kRequestId)) return std::nullopt;
  for (const control::Run& run : LF_TRY(call.workspace->store().runs(kMostSearched))) {
    Migration migration(call, run);
    const bool is_same = run.requester == call.caller.identity().label() &&
                         LF_TRY(migration.kept(evidence::kRequest)) == call.given.text(kRequestId);
    if (is_same && run.state != RunState::kDiscarded) return migration;
  }
  return std::nullopt;
}

// Whether a run that has built nothing is still what the caller means.
Result<bool> has_same_ends(const Migration& migration) {
  const Arguments settings = LF_TRY(migration.settings());
  return LF_TRY(source_address(settings)) == migration.run().source &&
         LF_TRY(target_address(settings)) == migration.run().target &&
         (migration.state() < RunState::kPlanned || migration.has_revised_settings().has_value());
}

Result<Outcome> start_or_resume(const Call& call, Request request) {
  if (std::optional<Migration> begun = LF_TRY(find_requested_run(call))) return resume_run(*begun, request);
  if (!call.given.has(kRun) && !LF_TRY(call.workspace->store().latest_run())) return start_run(call, request);
  Migration latest = LF_TRY(Migration::open(call));
  if (call.given.has(kRun)) return resume_run(latest, request);
  if (has_built_nothing(latest.state()) && (!request.resumes || !has_same_ends(latest).value_or(false))) {
    // There is nothing to lose, so planning starts afresh.
    if (request.resumes) request.flags = recall_flags(LF_TRY(latest.kept(evidence::kSettings)), request.flags);
    LF_TRY(release_log(latest));
    LF_TRY(latest.advance(RunState::kDiscarded));
  }
  if (request.resumes && latest.state() != RunState::kDiscarded) return resume_run(latest, request);
  if (!is_finished(latest.state())) return refuse_second_run(latest);
  if (latest.state() == RunState::kRolledBack) {
    call.caller.progress().note(
        std::format("run {0} keeps its staging schemas until `landfall discard --run {0}`", latest.run().id));
  }
  return start_run(call, request);
}

Result<Outcome> handle_migrate(const Call& call) {
  LF_TRY(check_wave_argument(call));
  return start_or_resume(
      call,
      {.flags = call.given, .settings_folder = ".", .resumes = call.given.is_on(kResume) || call.given.has(kWave)});
}

// It has staging schemas of its own, and is never the latest run, so no command reaches it without --run.
Result<Outcome> handle_fork(const Call& call) {
  if (std::optional<Migration> begun = LF_TRY(find_requested_run(call)))
    return resume_run(*begun, {.flags = call.given});
  const Migration original = LF_TRY(Migration::open(call));
  const std::string remembered = LF_TRY(original.kept(evidence::kSettings));
  const control::Run run =
      LF_TRY(Migration::start(call, recall_flags(remembered, call.given), recall_folder(remembered), &original.run()))
          .run();
  Arguments given = call.given;
  given.set(kRun, run.id);
  const Call on_fork{given, call.arguments, call.workspace, call.caller, call.governance, call.ceiling};
  Migration fork(on_fork, run);
  return finish_at_gate(fork);
}

std::vector<Parameter> migration_parameters() {
  std::vector<Parameter> parameters = {
      kSource,  kSourcePassword, kTarget,     kTargetCredentials, kMaxBytesBilled, kJobs, kRun,        kUntil,
      kWorkers, kSourceRate,     kTargetRate, kChunkSize,         kSkipChecks,     kApp,  kDictionary, kOtlpEndpoint};
  parameters.append_range(conversion_parameters());
  parameters.append_range(row_parameters());
  return parameters;
}

Result<> unpack(std::span<const EmbeddedFile> files, const std::string& folder) {
  for (const EmbeddedFile& file : files) LF_TRY(write_file(std::format("{}/{}", folder, file.path), file.content));
  return {};
}

// The user's landfall.yaml may name a real database, so the demo takes its settings from flags alone.
Result<Outcome> handle_demo(const Call& call) {
  const std::string folder = call.workspace->folder() + "/demo";
  LF_TRY(unpack(demo_schema(), folder + "/schema"));
  LF_TRY(unpack(demo_rows(), folder + "/rows"));
  Request request{.flags = call.given, .settings_folder = folder, .resumes = true};
  request.flags.set(kSource, folder);
  // On the private server, dblink needs no administrator.
  if (!call.given.has(kAutonomous) && !call.given.has(kTarget)) request.flags.set(kAutonomous, "dblink");
  return start_or_resume(call, std::move(request));
}
}  // namespace

Operation fork_operation() {
  return {.name = "fork",
          .summary = "Migrate again with other settings, beside a run that stays as it is",
          .parameters = migration_parameters(),
          .action = control::Action::kBuild,
          .workspace = WorkspaceUse::kWrites,
          .handler = handle_fork};
}

Operation migrate_operation() {
  std::vector<Parameter> parameters = migration_parameters();
  parameters.insert(parameters.end(), {kResume, kWave, kFollow});
  return {.name = "migrate",
          .summary = "Convert, load and verify an estate in staging schemas, and stop at the gate",
          .parameters = std::move(parameters),
          .action = control::Action::kBuild,
          .workspace = WorkspaceUse::kCreates,
          .handler = handle_migrate};
}

Operation demo_operation() {
  return {.name = "demo",
          .summary = "Migrate a built-in example estate, and stop at the gate",
          .parameters = {kTarget, kTargetCredentials, kJobs, kAutonomous},
          .action = control::Action::kBuild,
          .workspace = WorkspaceUse::kCreates,
          .handler = handle_demo};
}
}  // namespace landfall::operations

// rehearse: a disposable copy, cut over under the live names.
#include <filesystem>

#include "base/files.h"
#include "base/quantities.h"
#include "base/stopwatch.h"
#include "operations/briefing.h"
#include "operations/ends.h"
#include "operations/settings.h"
#include "operations/weekend/records.h"
#include "operations/weekend/runbook.h"
#include "rows/change_log.h"
#include "targets/registry.h"

namespace landfall::operations {
namespace {
constexpr Parameter kDrop{"drop", ValueType::kFlag, "", "Only drop the rehearsal"};

std::string rehearsal_folder(const control::Workspace& workspace) { return workspace.folder() + "/rehearsal"; }

// A private server is ours alone, so all of it goes, with whatever the application's tests have left.
Result<> drop_copy(const Call& call, Migration& migration, const std::string& url) {
  if (!url.empty()) {
    const auto copy = LF_TRY(open_rehearsal(migration, url));
    return stages::drop_rehearsal(make_context(call, call.arguments, *copy, call.workspace->runs_folder()),
                                  LF_TRY(migration.read<stages::Plan>(evidence::kPlan)));
  }
  LF_TRY(stop_rehearsal(*call.workspace));
  std::error_code error;
  std::filesystem::remove_all(rehearsal_folder(*call.workspace), error);
  if (error)
    return fail(Failure::kFailed, "could not remove \"{}\": {}", rehearsal_folder(*call.workspace), error.message());
  return {};
}

Outcome describe_rehearsal(const Migration& migration, const stages::Rehearsal& rehearsal, Json record) {
  Outcome outcome{.text = std::format("Run {} is live in a disposable copy, with {}. Staging is as it was.\n\n",
                                      migration.run().id, counted(rehearsal.rows, "row"))};
  for (const stages::TimedStep& step : rehearsal.steps)
    outcome.text +=
        std::format("  {:<28}{:>12}{}\n", step.name, time_span(step.seconds), step.is_downtime ? "  downtime" : "");
  outcome.text += "\n" + labelled("Copy", record.at("address").get<std::string>()) +
                  labelled("Open", record.at("client").get<std::string>()) +
                  labelled("Runbook", record.at("runbook").get<std::string>());
  for (const std::string& note : rehearsal.notes) outcome.text += labelled("Note", note);
  outcome.text += std::format("\nPoint the application's tests at the copy, and run {}. {} drops it.\n",
                              suggest(migration, "compare"), suggest(migration, "rehearse --drop"));
  outcome.data = std::move(record);
  outcome.data["run"] = migration.run().id;
  outcome.data["notes"] = rehearsal.notes;
  return outcome;
}

Result<Outcome> handle_rehearse(const Call& call) {
  Migration migration = LF_TRY(Migration::open(call));
  const Json earlier = LF_TRY(kept_json(migration, evidence::kRehearsal));
  const std::string url =
      call.given.has(kInto) || earlier.is_null() ? call.given.text(kInto) : earlier.at("into").get<std::string>();
  if (call.given.is_on(kDrop)) {
    LF_TRY(drop_copy(call, migration, url));
    LF_TRY(migration.keep(evidence::kRehearsal, ""));
    return Outcome{.data = {{"dropped", true}}, .text = "The rehearsal is dropped.\n"};
  }
  LF_TRY(require_loaded(migration, "rehearse"));
  LF_TRY(migration.check_given_source());
  const auto plan = LF_TRY(migration.read<stages::Plan>(evidence::kPlan));
  LF_TRY(stages::check_hashes(plan));
  if (!LF_TRY(migration.read<stages::Verification>(evidence::kVerification)).passed())
    return with_hint(
        fail(Failure::kDenied, "cannot rehearse run {}: it has not passed verification", migration.run().id),
        next_step(migration));
  const std::string address = LF_TRY(targets::without_password(url));
  if (address == migration.run().source) return fail(Failure::kBadInput, "cannot rehearse in the source");

  const Stopwatch opening;
  const auto source = LF_TRY(open_source(call, LF_TRY(migration.settings()), ""));
  const double source_seconds = opening.seconds();
  // Only its sequences are wanted, so it need not hold its tables meanwhile.
  if (rows::ChangeLog* log = change_log_of(*source)) log->rest();
  LF_TRY(drop_copy(call, migration, url));
  LF_TRY(migration.keep(evidence::kRehearsal, ""));
  const auto copy = LF_TRY(open_rehearsal(migration, url));
  LF_TRY(take_over_from_follower(migration));
  const stages::Rehearsal rehearsal =
      LF_TRY(stages::rehearse(LF_TRY(migration.context()),
                              make_context(call, call.arguments, *copy, call.workspace->runs_folder()), *source, plan));

  Json record = {{"into", address},
                 {"address", copy->address()},
                 {"client", copy->client_command()},
                 {"time", control::to_iso(control::now())},
                 {"code", plan.code_hash},
                 {"dialect", source->estate().dialect},
                 {"rows", rehearsal.rows},
                 {"steps", Json::array()},
                 {"runbook", workspace_file(migration, "runbook.md")}};
  for (const stages::TimedStep& step : rehearsal.steps)
    record["steps"].push_back({{"name", step.name}, {"seconds", step.seconds}, {"downtime", step.is_downtime}});
  LF_TRY(
      write_file(workspace_file(migration, "runbook.md"), LF_TRY(write_runbook(migration, rehearsal, source_seconds))));
  LF_TRY(migration.keep(evidence::kRehearsal, to_text(record)));
  return describe_rehearsal(migration, rehearsal, std::move(record));
}
}  // namespace

Result<std::unique_ptr<rows::Target>> open_rehearsal(const Migration& migration, const std::string& url) {
  const std::string folder = rehearsal_folder(migration.workspace());
  std::error_code ignored;
  if (url.empty()) std::filesystem::create_directory(folder, ignored);
  const Activity activity(migration.caller().progress(), "connecting to the rehearsal", 0, Progress::Unit::kSteps);
  return targets::open_target(url, folder);
}

Result<> stop_rehearsal(const control::Workspace& workspace) {
  return targets::stop_private_target(rehearsal_folder(workspace));
}

Operation rehearse_operation() {
  return {.name = "rehearse",
          .summary = "Cut a disposable copy over under the live names, time each step, and write a runbook",
          .parameters = {kInto, kDrop, kSource, kSourcePassword, kTarget, kRun, kJobs, kTargetRate, kDefine},
          .action = control::Action::kBuild,
          .workspace = WorkspaceUse::kWrites,
          .handler = handle_rehearse};
}
}  // namespace landfall::operations

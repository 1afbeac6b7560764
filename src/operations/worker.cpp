// worker: one process's share of a run that was started with --workers.
#include <charconv>
#include <cstdlib>
#include <filesystem>

#include "base/strings.h"
#include "operations/ends.h"
#include "operations/migration.h"
#include "operations/outcome.h"
#include "operations/settings.h"
#include "operations/table.h"
#include "operations/target_settings.h"
#include "targets/registry.h"

namespace landfall::operations {
namespace {
constexpr Parameter kIndex{"index", ValueType::kText, "N",
                           "Which worker this is, from 0 (default: JOB_COMPLETION_INDEX or CLOUD_RUN_TASK_INDEX)"};
constexpr Parameter kTask{"task",      ValueType::kText,  "NAME", "Do only this: check, load or verify",
                          Shape::kOne, stages::kTaskNames};

Result<std::size_t> parse_index(std::string_view origin, std::string_view text) {
  std::size_t index = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), index);
  if (error == std::errc() && end == text.end()) return index;
  return fail(Failure::kBadInput, "{} must be a whole number from 0", origin);
}

Result<std::size_t> find_index(const Arguments& given) {
  if (given.has(kIndex)) return parse_index(flag_name(kIndex), given.text(kIndex));
  for (const char* name : {"JOB_COMPLETION_INDEX", "CLOUD_RUN_TASK_INDEX"}) {
    if (const char* value = std::getenv(name)) return parse_index(name, value);
  }
  return with_hint(fail(Failure::kBadInput, "the worker has no index"),
                   "Give --index N, or set JOB_COMPLETION_INDEX or CLOUD_RUN_TASK_INDEX.");
}

// Where the ends are is never taken from the target: whoever can write there must not steer a worker's passwords.
Result<Arguments> find_ends(const Call& call) {
  if (call.workspace != nullptr && !call.given.has(kTarget) && LF_TRY(call.workspace->store().latest_run()))
    return LF_TRY(Migration::open(call)).settings();
  if (call.arguments.has(kSource) && call.arguments.has(kTarget)) return call.arguments;
  return with_hint(fail(Failure::kBadInput, "the worker needs a source and a target"),
                   "Give --source and --target, set them in landfall.yaml, or name the run's --workspace.");
}

Outcome describe_work(const std::string& run, std::size_t index, const std::vector<stages::Task>& tasks) {
  std::vector<std::string_view> names;
  for (const stages::Task task : tasks) names.push_back(stages::kTaskNames.at(std::to_underlying(task)));
  return {.data = {{"run", run.empty() ? Json() : Json(run)}, {"index", index}, {"tasks", names}},
          .text = names.empty()
                      ? std::format("Nothing is left for worker {}.\n", index)
                      : std::format("Worker {} of run {} has done its share: {}.\n", index, run, join(names, ", "))};
}

Result<Outcome> handle_worker(const Call& call) {
  const std::size_t index = LF_TRY(find_index(call.given));
  Arguments settings = LF_TRY(find_ends(call));
  const auto target = LF_TRY(targets::open_target(
      settings.text(kTarget), call.workspace == nullptr ? "" : call.workspace->folder(), target_settings(settings)));
  const stages::Context context = make_context(call, settings, *target, std::filesystem::temp_directory_path());
  const std::optional<stages::Assignment> assignment = LF_TRY(stages::find_assignment(context, call.given.text(kRun)));
  if (!assignment) return describe_work(call.given.text(kRun), index, {});
  const std::string& run = assignment->plan.blueprint.run;
  if (index >= assignment->workers)
    return fail(Failure::kBadInput, "run {} has workers 0 to {}, and no worker {}", run, assignment->workers - 1,
                index);
  LF_TRY(stages::check_hashes(assignment->plan));

  for (const Parameter& parameter : reading_parameters()) {
    const std::string name(parameter.name);
    // A variable that holds a password is not posted, so the worker's own count too.
    if (parameter.name != kDefine.name) settings.values.erase(name);
    if (assignment->settings.contains(name)) settings.values[name].append_range(assignment->settings.at(name));
  }
  const auto source = LF_TRY(open_source(call, settings, assignment->snapshot));
  std::optional<stages::Task> only;
  if (call.given.has(kTask))
    only = static_cast<stages::Task>(std::ranges::find(stages::kTaskNames, call.given.text(kTask)) -
                                     stages::kTaskNames.begin());
  return describe_work(run, index, LF_TRY(stages::work_on(context, *source, *assignment, index, only)));
}
}  // namespace

Operation worker_operation() {
  return {.name = "worker",
          .summary = "Do one share of the rows of a run that was started with --workers",
          .parameters = {kSource, kSourcePassword, kTarget, kTargetCredentials, kIndex, kTask, kRun, kJobs, kSourceRate,
                         kTargetRate, kDefine, kOverrides},
          .action = control::Action::kBuild,
          .workspace = WorkspaceUse::kIfPresent,
          .handler = handle_worker};
}
}  // namespace landfall::operations

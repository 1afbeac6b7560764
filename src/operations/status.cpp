// status, runs, report and stop: look at a workspace, and put it to rest.
#include "base/files.h"
#include "base/quantities.h"
#include "operations/briefing.h"
#include "operations/masked_evidence.h"
#include "operations/settings.h"
#include "operations/table.h"
#include "operations/weekend/hooks.h"
#include "report/html.h"
#include "targets/registry.h"

namespace landfall::operations {
namespace {
Result<Outcome> handle_status(const Call& call) { return describe_run(LF_TRY(Migration::open(call))); }

constexpr Parameter kReportFile{"out", ValueType::kPath, "FILE", "Write it there, as HTML"};
constexpr Parameter kUnmasked{"unmasked", ValueType::kFlag, "", "Be denied, rather than shown a masked report"};

Result<Outcome> handle_runs(const Call& call) {
  const std::vector<control::Run> runs =
      LF_TRY(call.workspace->store().runs(call.given.number(kMostListed).value_or(kUsuallyListed)));
  Outcome outcome{.data = {{"estate", call.workspace->estate()}, {"runs", Json::array()}},
                  .text = std::format("{} of estate {}, the newest first.\n", counted(runs.size(), "run"),
                                      call.workspace->estate())};
  for (const control::Run& run : runs) {
    outcome.data["runs"].push_back({{"run", run.id},
                                    {"state", to_string(run.state)},
                                    {"requester", run.requester},
                                    {"started", control::to_iso(run.started)},
                                    {"source", run.source},
                                    {"target", run.target.empty() ? Json() : Json(run.target)},
                                    {"fork_of", run.parent.empty() ? Json() : Json(run.parent)}});
    outcome.text += labelled(run.id, std::format("{:<20}{}  {}{}", to_string(run.state), control::to_iso(run.started),
                                                 run.requester, run.parent.empty() ? "" : ", a fork of " + run.parent));
  }
  return outcome;
}

Result<Outcome> handle_report(const Call& call) {
  if (call.given.is_on(kUnmasked) && call.ceiling != control::DataClass::kPersonal)
    return fail(Failure::kDenied, "denied: personal data is above the ceiling of the caller (rule data-class-ceiling)");
  const Migration migration = LF_TRY(Migration::open(call));
  Outcome outcome{.data = LF_TRY(masked_report(migration, LF_TRY(Mask::of(call))))};
  if (call.given.has(kReportFile)) LF_TRY(write_file(call.given.text(kReportFile), report::render_html(outcome.data)));
  outcome.text = std::format(
      "The report of run {} shows {} to you.\n{}\n", migration.run().id,
      std::array{"no values", "values but for personal data", "all values"}.at(std::to_underlying(call.ceiling)),
      call.given.has(kReportFile) ? "It is in " + call.given.text(kReportFile) + "."
                                  : "Give --out FILE for HTML, or --json.");
  return outcome;
}

Result<Outcome> handle_stop(const Call& call) {
  LF_TRY(targets::stop_private_target(call.workspace->folder()));
  LF_TRY(stop_rehearsal(*call.workspace));
  return Outcome{.data = {{"stopped", true}},
                 .text = "The private PostgreSQL is not running. Any command that needs it starts it again.\n"};
}
}  // namespace

std::vector<Operation> status_operations() {
  return {{.name = "status",
           .summary = "Show a run's state, its evidence and what to do next",
           .parameters = {kRun},
           .handler = handle_status},
          {.name = "runs", .summary = "List the estate's runs", .parameters = {kMostListed}, .handler = handle_runs},
          {.name = "report",
           .summary = "Give a run's report, masked as your roles require",
           .parameters = {kRun, kReportFile, kUnmasked},
           .handler = handle_report},
          {.name = "stop",
           .summary = "Shut down the workspace's private PostgreSQL",
           .action = control::Action::kBuild,
           .workspace = WorkspaceUse::kWrites,
           .handler = handle_stop}};
}
}  // namespace landfall::operations

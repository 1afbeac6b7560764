// The tools convert and scan_app_sql. Their files go to fixed folders of the workspace.
#include "base/files.h"
#include "operations/settings.h"
#include "operations/tools/estate.h"
#include "operations/tools/findings.h"
#include "operations/tools/handlers.h"
#include "operations/tools/results.h"
#include "stages/check/check.h"
#include "stages/convert/report.h"
#include "stages/scan/scan.h"
#include "targets/registry.h"

namespace landfall::operations::tools {
namespace {
Result<Outcome> write_and_list(const Call& call, const stages::Converted& converted, const std::string& folder) {
  LF_TRY(write_file(folder + "/install.sql", stages::install_script(converted.conversion)));
  LF_TRY(write_file(folder + "/report.json", stages::conversion_report(converted)));
  const auto [done, review, refused] = stages::count_statuses(converted.conversion);
  Outcome outcome{.verdict = review + refused > 0 ? Verdict::kNeedsReview : Verdict::kDone,
                  .data = {{"converted", done}, {"review", review}, {"refused", refused}, {"folder", folder}},
                  .text = std::format("{} converted, {} to review, {} refused.\n", done, review, refused)};
  add_list_page(outcome, "objects", list_unfinished(converted.conversion), Page::of(call));
  return outcome;
}

Result<Outcome> show_converted(const Call& call, const catalog::Conversion& conversion) {
  std::vector<catalog::Name> names;
  for (const catalog::ObjectReport& report : conversion.objects) {
    if (report.kind == catalog::ObjectKind::kStatement) continue;  // it may hold rows
    const std::size_t dot = report.name.find('.');
    names.push_back({dot == std::string::npos ? "" : report.name.substr(0, dot), report.name.substr(dot + 1)});
  }
  const std::string name = to_string(LF_TRY(find_name(names, call.given.text(kAnyObject), "object")));
  std::string sql;
  for (const catalog::Step& step : conversion.steps) {
    if (step.object && step.phase != catalog::Phase::kStatement && is_of_object(conversion.objects[*step.object], name))
      sql += step.sql + "\n";
  }
  Outcome outcome{.data = {{"name", name}}, .text = std::format("{} as it is converted.\n", name)};
  const std::size_t offset = Page::of(call).offset;
  if (offset == 0) add_findings_of(outcome, conversion, name);
  add_code_page(outcome, "sql", sql, offset);
  return outcome;
}
}  // namespace

Result<Outcome> convert_source(const Call& call) {
  stages::Converted converted{.conversion = *LF_TRY(conversion_of(call, LF_TRY(settings_of(call))))};
  if (call.given.is_on(kTryOut)) {
    const Activity activity(call.caller.progress(), "checking in the sandbox", 0, Progress::Unit::kSteps);
    LF_TRY(stages::check_conversion(converted.conversion, *targets::make_sandbox()));
  }
  if (call.given.has(kAnyObject)) return show_converted(call, converted.conversion);
  const std::string folder = call.workspace->folder() + "/converted";
  LF_TRY(write_file(folder + "/grants.sql", stages::grants_script(converted.conversion)));
  return write_and_list(call, converted, folder);
}

Result<Outcome> scan_app_sql(const Call& call) {
  if (!call.arguments.has(kApp)) {
    return with_hint(fail(Failure::kBadInput, "landfall was started with no application"),
                     "Its operator gives --app DIR, or sets \"app\" in landfall.yaml.");
  }
  const Arguments settings = LF_TRY(settings_of(call));
  const schema::Reading reading{.estate = *LF_TRY(estate_of(call, settings)), .owner = source_settings(settings).owner};
  std::vector<std::string> excluded = settings.list(kOverrides);
  excluded.push_back(call.workspace->folder());
  if (names_a_path(kSource, settings.text(kSource))) excluded.push_back(settings.text(kSource));
  const stages::Scanned scanned = LF_TRY(
      stages::scan_application(call.arguments.text(kApp), reading, LF_TRY(options_of(call, settings)), excluded));
  const std::string folder = call.workspace->folder() + "/scanned";
  LF_TRY(write_file(folder + "/changes.patch", scanned.patch));
  Outcome outcome = LF_TRY(write_and_list(call, scanned.converted, folder));
  outcome.data.update(
      {{"statements", scanned.statements}, {"rewritten", scanned.rewritten}, {"patch", folder + "/changes.patch"}});
  outcome.text.insert(0, std::format("{} statements found and {} rewritten: ", scanned.statements, scanned.rewritten));
  return outcome;
}
}  // namespace landfall::operations::tools

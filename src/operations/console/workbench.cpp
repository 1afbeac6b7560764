#include "operations/console/workbench.h"

#include <ranges>

#include "base/files.h"
#include "base/json_lines.h"
#include "base/quantities.h"
#include "base/sha256.h"
#include "base/strings.h"
#include "compiler/convert.h"
#include "operations/agent/drafts/application.h"
#include "operations/assess/application.h"
#include "operations/assess/assessment_folder.h"
#include "operations/assess/settings_in_force.h"
#include "operations/console/document_cache.h"
#include "operations/console/operations.h"
#include "operations/console/source_excerpts.h"
#include "operations/ends.h"
#include "operations/migration.h"
#include "operations/outcome.h"
#include "operations/run_settings.h"
#include "operations/settings.h"
#include "report/assessment/assessment.h"
#include "stages/scan/scan.h"
#include "targets/registry.h"

namespace landfall::operations {
namespace {
constexpr std::array<std::string_view, 4> kDialectNames = {"Oracle", "SQL Server", "MySQL", "PostgreSQL"};

// Among the runs, where only the workspace's owner can read it.
std::string workbench_path(const Call& call) { return call.workspace->runs_folder() + "/workbench.json"; }

Result<std::string> workbench_version(const Call& call, const Arguments& settings) {
  const std::optional<control::Run> run = LF_TRY(call.workspace->store().latest_run());
  const std::string hash = LF_TRY(hash_settings(settings));
  const compiler::Options options = LF_TRY(compiler_options(settings));
  // A run chooses some types from the rows, as it discovers them.
  const std::string stage = !run ? "" : run->id + (run->state == control::RunState::kRequested ? "" : " discovered");
  const std::string assessed =
      file_version(std::format("{}/{}", assessment_folder(*call.workspace), report::kAssessmentJson));
  return sha256(to_text(
      {settings.text(kSource), settings.text(kTarget), settings.text(kApp), hash, options.overrides, stage, assessed}));
}

std::string diagnostics_json(std::span<const Diagnostic> diagnostics) {
  std::vector<std::string> items;
  for (const Diagnostic& diagnostic : diagnostics) {
    items.push_back(JsonLine()
                        .text("code", diagnostic.spec->code)
                        .text("severity", to_string(diagnostic.spec->severity))
                        .text("message", diagnostic.message)
                        .text("detail", diagnostic.spec->detail)
                        .text("remedy", diagnostic.spec->remedy)
                        .text("file", diagnostic.place.file)
                        .number("line", diagnostic.place.line)
                        .close());
  }
  return "[" + join(items, ",") + "]";
}

JsonLine object_line(const catalog::ObjectReport& object) {
  JsonLine line;
  line.text("name", object.name)
      .text("status", object.status())
      .text("kind", to_string(object.kind))
      .text("file", object.place.file)
      .number("line", object.place.line)
      .json("diagnostics", diagnostics_json(object.diagnostics));
  return line;
}

// Those that ask most of a person come first.
void append_objects(std::string& text, const catalog::Estate& estate, const catalog::Conversion& conversion) {
  std::vector<std::string> statements(conversion.objects.size());
  for (const catalog::Step& step : conversion.steps) {
    if (!step.object || step.phase == catalog::Phase::kStatement) continue;
    // A routine's text seeds its override, which cannot grant rights.
    if (step.phase != catalog::Phase::kGrant || conversion.objects[*step.object].kind == catalog::ObjectKind::kGrant)
      statements[*step.object].append(statements[*step.object].empty() ? "" : "\n\n").append(trim(step.sql));
  }
  const SourceExcerpts excerpts(estate, conversion);
  ReportList list(text, "objects");
  for (const std::string_view status : {"refused", "review", "converted"}) {
    for (const auto& [object, sql] : std::views::zip(conversion.objects, statements)) {
      if (object.status() != status) continue;
      const SourceExcerpts::Excerpt excerpt = excerpts.of(object);
      list.add(
          object_line(object)
              .text("id", sha256(std::format("{} {} {}", to_string(object.kind), object.name, to_string(object.place)))
                              .substr(0, 16))
              .json("overridden", object.overridden ? "true" : "false")
              .texts("waits_for", object.waits_for)
              .text("source_hash", object.source_hash)
              .number("first_line", excerpt.line)
              .text("source", excerpt.text)
              .text("sql", sql)
              .close());
    }
  }
}

// By the rule that hides them from a model. Each line keeps the mark that says how it changes.
std::string with_passwords_hidden(std::string_view patch) {
  constexpr std::size_t kNumberLength = std::string_view("1|").size();
  std::string shown;
  for (const auto part : patch | std::views::split('\n')) {
    const std::string_view line(part);
    shown += line.substr(0, 1);
    shown += line.size() > 1 ? numbered_lines(line.substr(1), 1, 1).substr(kNumberLength) : "\n";
  }
  if (!shown.empty()) shown.pop_back();
  return shown;
}

Result<std::string> application_json(const Call& call, const Arguments& settings, const catalog::Estate& estate,
                                     const compiler::Options& options) {
  if (!settings.has(kApp) || estate.dialect != catalog::Dialect::kOracle ||
      options.engine != catalog::Engine::kPostgres)
    return "null";
  const stages::Scanned scanned =
      LF_TRY(stages::scan_application(settings.text(kApp), {.estate = estate, .owner = estate.implied_owner}, options,
                                      not_application(call, settings)));
  std::vector<std::string> findings;
  for (const catalog::ObjectReport& statement : scanned.converted.conversion.objects) {
    if (statement.status() != "converted") findings.push_back(object_line(statement).close());
  }
  return JsonLine()
      .number("statements", scanned.statements)
      .number("rewritten", scanned.rewritten)
      .json("findings", "[" + join(findings, ",") + "]")
      .text("patch", scanned.patch)
      .text("masked_patch", with_passwords_hidden(scanned.patch))
      .close();
}

Result<Outcome> handle_workbench_convert(const Call& call) {
  static std::mutex one_at_a_time;
  const Activity activity(call.caller.progress(), "converting the code", 0, Progress::Unit::kSteps);
  const std::scoped_lock lock(one_at_a_time);
  if (LF_TRY(current_workbench(call))) return Outcome{.text = "The workbench is up to date.\n"};
  const Arguments settings = LF_TRY(settings_in_force(call));
  if (!settings.has(kSource)) return fail(Failure::kBadInput, "the estate has no source");
  std::string text = std::format(R"({{"version": "{}")", LF_TRY(workbench_version(call, settings)));
  compiler::Options options = LF_TRY(compiler_options(settings));
  options.default_schema = "public";
  options.engine = targets::engine_of(settings.text(kTarget));
  options.types.from_data = LF_TRY(types_chosen_from_data(call.workspace));
  const std::unique_ptr<rows::Source> source = LF_TRY(open_source(call, settings, ""));
  const catalog::Conversion conversion = LF_TRY(compiler::convert(source->estate(), options));
  text += std::format(R"(, "dialect": "{}", "engine": "{}")",
                      kDialectNames.at(std::to_underlying(source->estate().dialect)),
                      options.engine == catalog::Engine::kPostgres ? "PostgreSQL" : "BigQuery");
  append_objects(text, source->estate(), conversion);
  text += ",\n  \"application\": " + LF_TRY(application_json(call, settings, source->estate(), options)) + "}\n";
  LF_TRY(write_file(workbench_path(call), text));
  LF_TRY(current_workbench(call));  // so that no page waits for it to be read
  return Outcome{.text = std::format("Converted {} for review.\n", counted(conversion.objects.size(), "object"))};
}
}  // namespace

Result<StoredDocument> current_workbench(const Call& call) {
  const std::string version = LF_TRY(workbench_version(call, LF_TRY(settings_in_force(call))));
  auto workbench = stored_json(workbench_path(call)).value_or(nullptr);
  return workbench && stored_text(workbench->root(), "version") == version ? workbench : nullptr;
}

std::vector<Parameter> with_workbench_settings(std::vector<Parameter> own) {
  own.insert(own.end(), {kSource, kSourcePassword, kTarget, kApp});
  own.append_range(conversion_parameters());
  own.append_range(row_parameters());
  return own;
}

Operation workbench_convert_operation() {
  return {.name = "console convert",
          .summary = "Convert the code again for the Review page, if that is out of date",
          .parameters = with_workbench_settings({}),
          .handler = handle_workbench_convert};
}
}  // namespace landfall::operations

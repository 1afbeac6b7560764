#include "stages/convert/convert.h"

#include <array>
#include <filesystem>
#include <limits>

#include "base/files.h"
#include "compiler/dblink.h"
#include "operations/migration.h"
#include "operations/outcome.h"
#include "operations/settings.h"
#include "operations/table.h"
#include "stages/check/check.h"
#include "stages/convert/googlesql_script.h"
#include "stages/convert/migration_tools.h"
#include "stages/convert/report.h"
#include "stages/scan/scan.h"
#include "targets/registry.h"

namespace landfall::operations {
namespace {
constexpr std::array<std::string_view, 2> kConvertTargets = {"postgres", "bigquery"};
constexpr Parameter kScriptPaths{.name = "paths",
                                 .type = ValueType::kPath,
                                 .placeholder = "PATH",
                                 .summary = "Oracle scripts, or folders of them",
                                 .shape = Shape::kList,
                                 .required = true,
                                 .positional = true};
constexpr Parameter kOutputFolder{.name = "out",
                                  .type = ValueType::kPath,
                                  .placeholder = "DIR",
                                  .summary = "Takes the scripts, report.json and findings.txt",
                                  .required = true};
constexpr Parameter kScannedFolder{.name = "application",
                                   .type = ValueType::kPath,
                                   .placeholder = "APP",
                                   .summary = "The application's source: Java, Python, SQL scripts and MyBatis mappers",
                                   .required = true,
                                   .positional = true};
constexpr Parameter kSchemaPaths{.name = "schema",
                                 .type = ValueType::kPath,
                                 .placeholder = "PATH",
                                 .summary = "Oracle scripts, or folders of them, that define what it uses",
                                 .shape = Shape::kList,
                                 .required = true};
constexpr std::array<std::string_view, 2> kToolFormats = {"flyway", "liquibase"};
constexpr Parameter kToolFormat{"format",    ValueType::kText, "TOOL", "Also write the output for flyway or liquibase",
                                Shape::kOne, kToolFormats};
constexpr Parameter kConvertTo{"to",        ValueType::kText, "ENGINE", "The target: postgres (default) or bigquery",
                               Shape::kOne, kConvertTargets};
constexpr Parameter kCheckInSandbox{"check", ValueType::kFlag, "",
                                    "Install the result in a throwaway PostgreSQL and check its routines"};

Result<stages::ConvertRequest> convert_request(const Call& call, const Parameter& scripts) {
  const Arguments& arguments = call.arguments;
  const sources::SourceSettings source = source_settings(arguments);
  stages::ConvertRequest request{arguments.list(scripts),
                                 {.defines = source.defines, .owner = source.owner, .encoding = source.encoding},
                                 LF_TRY(compiler_options(arguments))};
  request.options.types.from_data = LF_TRY(types_chosen_from_data(call.workspace));
  request.reading.excluded.push_back(arguments.text(kOutputFolder));
  if (arguments.has(kOverrides)) request.reading.excluded.push_back(arguments.text(kOverrides));
  return request;
}

constexpr std::size_t kFindingsShown = 20;

Result<> write_script_and_reports(const stages::Converted& converted, const std::string& script,
                                  const std::string& folder) {
  LF_TRY(write_file(folder + "/install.sql", script));
  LF_TRY(write_file(folder + "/report.json", stages::conversion_report(converted)));
  return write_file(folder + "/findings.txt",
                    stages::rendered_findings(converted.conversion, std::numeric_limits<std::size_t>::max()));
}

Result<> write_conversion(const stages::Converted& converted, const std::string& folder) {
  LF_TRY(write_file(folder + "/grants.sql", stages::grants_script(converted.conversion)));
  if (compiler::needs_dblink(converted.conversion))
    LF_TRY(write_file(folder + "/dblink.sql", compiler::dblink_script()));
  return write_script_and_reports(converted, stages::install_script(converted.conversion), folder);
}

// A tool would also run what an earlier conversion left in the folder, so that goes. Other files stay.
Result<> write_for_tool(const catalog::Conversion& conversion, const std::string& tool, const std::string& folder) {
  const stages::ToolFiles files =
      tool == "flyway" ? stages::flyway_migrations(conversion) : LF_TRY(stages::liquibase_changelog(conversion));
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(folder, absent)) {
    if (entry.path().extension() != ".sql" || !LF_TRY(read_file(entry.path())).starts_with(schema::kGeneratedMark))
      continue;
    std::filesystem::remove(entry.path());
    std::filesystem::remove(entry.path().string() + ".conf");
  }
  for (const auto& [name, content] : files) LF_TRY(write_file(std::format("{}/{}", folder, name), content));
  return {};
}

Outcome conversion_outcome(const stages::Converted& converted, const std::string& folder,
                           const stages::ConvertRequest& request) {
  const bool has_grants = request.options.engine == catalog::Engine::kPostgres;
  const auto [done, review, refused] = stages::count_statuses(converted.conversion);
  const schema::Reading& reading = converted.reading;
  std::string text = std::format("{} converted, {} to review, {} refused.\n", done, review, refused);
  if (request.reading.owner.empty() && !reading.owner.empty()) {
    text += std::format("Objects with no owner are taken to be {}'s; --owner names another.\n", reading.owner);
  }
  if (!reading.passed_over.empty())
    text += std::format("Files passed over: {} (listed in the report).\n", reading.passed_over.size());
  if (review + refused > 0) text += "\n" + stages::rendered_findings(converted.conversion, kFindingsShown) + "\n";
  text += std::format("Wrote install.sql, {}report.json and findings.txt in {}.\n", has_grants ? "grants.sql, " : "",
                      folder);
  if (compiler::needs_dblink(converted.conversion))
    text += "Autonomous transactions need dblink: have an administrator run dblink.sql from the same folder.\n";
  return {.verdict = review + refused > 0 ? Verdict::kNeedsReview : Verdict::kDone,
          .data = {{"converted", done},
                   {"review", review},
                   {"refused", refused},
                   {"install", folder + "/install.sql"},
                   {"grants", has_grants ? Json(folder + "/grants.sql") : Json()},
                   {"report", folder + "/report.json"}},
          .text = std::move(text)};
}

void describe_check(Outcome& outcome, const stages::CheckSummary& check) {
  outcome.data["check"] = {{"failed", check.failed_objects}, {"plpgsql_check", check.routines_were_checked}};
  outcome.text += std::format("Objects that failed the check: {}.\n", check.failed_objects);
  if (!check.routines_were_checked) {
    outcome.text += "PL/pgSQL bodies were not checked, since plpgsql_check is not installed.\n";
  }
}

Result<Outcome> convert_for_bigquery(const Call& call, stages::ConvertRequest request) {
  if (call.arguments.is_on(kCheckInSandbox) || call.arguments.has(kToolFormat))
    return fail(Failure::kBadInput, "--check and --format are for PostgreSQL, and cannot go with --to bigquery");
  request.options.engine = catalog::Engine::kBigQuery;
  const stages::Converted converted = LF_TRY(stages::convert_scripts(request));
  const std::string folder = call.arguments.text(kOutputFolder);
  LF_TRY(write_script_and_reports(converted, stages::googlesql_script(converted.conversion), folder));
  return conversion_outcome(converted, folder, request);
}

Result<Outcome> handle_convert(const Call& call) {
  const stages::ConvertRequest request = LF_TRY(convert_request(call, kScriptPaths));
  if (call.arguments.text(kConvertTo) == "bigquery") return convert_for_bigquery(call, request);
  stages::Converted converted = LF_TRY(stages::convert_scripts(request));
  std::optional<stages::CheckSummary> check;
  if (call.arguments.is_on(kCheckInSandbox)) {
    check = LF_TRY(stages::check_conversion(converted.conversion, *targets::make_sandbox()));
  }
  const std::string folder = call.arguments.text(kOutputFolder);
  LF_TRY(write_conversion(converted, folder));
  Outcome outcome = conversion_outcome(converted, folder, request);
  if (const std::string tool = call.arguments.text(kToolFormat); !tool.empty()) {
    LF_TRY(write_for_tool(converted.conversion, tool, folder + "/" + tool));
    outcome.data[tool] = folder + "/" + tool;
    outcome.text += std::format("The same statements, for {0}, are in {1}/{0}.\n", tool, folder);
  }
  if (check) describe_check(outcome, *check);
  return outcome;
}

Result<Outcome> handle_scan(const Call& call) {
  const stages::ConvertRequest schema = LF_TRY(convert_request(call, kSchemaPaths));
  const stages::Scanned scanned = LF_TRY(stages::scan_application(call.arguments.text(kScannedFolder), schema));
  const std::string folder = call.arguments.text(kOutputFolder);
  LF_TRY(write_file(folder + "/changes.patch", scanned.patch));
  LF_TRY(write_script_and_reports(scanned.converted, stages::install_script(scanned.converted.conversion), folder));
  const auto [done, review, refused] = stages::count_statuses(scanned.converted.conversion);
  std::string text = std::format("{} statements found and {} rewritten; {} to review, {} refused.\n",
                                 scanned.statements, scanned.rewritten, review, refused);
  if (const std::size_t passed_over = scanned.converted.reading.passed_over.size(); passed_over > 0)
    text += std::format("Files passed over: {} (listed in the report).\n", passed_over);
  if (review + refused > 0)
    text += "\n" + stages::rendered_findings(scanned.converted.conversion, kFindingsShown) + "\n";
  text += std::format("Wrote changes.patch, install.sql, report.json and findings.txt in {}.\n", folder);
  if (!scanned.patch.empty())
    text += "Run install.sql on the target, and `git apply` the patch in the application's folder.\n";
  return Outcome{.verdict = review + refused > 0 ? Verdict::kNeedsReview : Verdict::kDone,
                 .data = {{"statements", scanned.statements},
                          {"rewritten", scanned.rewritten},
                          {"converted", done},
                          {"review", review},
                          {"refused", refused},
                          {"patch", folder + "/changes.patch"},
                          {"install", folder + "/install.sql"},
                          {"report", folder + "/report.json"}},
                 .text = std::move(text)};
}
}  // namespace

Operation scan_operation() {
  std::vector<Parameter> parameters = {kScannedFolder, kSchemaPaths, kOutputFolder};
  parameters.append_range(conversion_parameters());
  return {.name = "scan",
          .summary = "Rewrite the SQL inside an application, as a patch",
          .parameters = std::move(parameters),
          .action = control::Action::kBuild,
          .workspace = WorkspaceUse::kIfPresent,
          .handler = handle_scan};
}

Operation convert_operation() {
  std::vector<Parameter> parameters = {kScriptPaths, kOutputFolder, kConvertTo, kToolFormat, kCheckInSandbox};
  parameters.append_range(conversion_parameters());
  return {.name = "convert",
          .summary = "Convert Oracle scripts into scripts for PostgreSQL or BigQuery, with no database",
          .parameters = std::move(parameters),
          .action = control::Action::kBuild,
          .workspace = WorkspaceUse::kIfPresent,
          .handler = handle_convert};
}
}  // namespace landfall::operations

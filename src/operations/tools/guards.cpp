#include "operations/tools/guards.h"

#include <filesystem>

#include "base/json.h"
#include "base/quantities.h"
#include "base/strings.h"
#include "control/clock.h"
#include "operations/settings.h"
#include "operations/tools/beneath.h"
#include "operations/tools/estate.h"
#include "sources/inquiry/inquiry.h"
#include "targets/postgres/amend/staging.h"

namespace landfall::operations::tools {
namespace {
using control::RunState;
namespace fs = std::filesystem;

constexpr DeniedBy kCutoverGuard{"cutover"};

Result<> require_postgres_target(const Migration& migration) {
  const std::string& target = migration.run().target;
  if (target.empty() || target.starts_with("postgres")) return {};
  return fail(Failure::kDenied, "free SQL is offered only for a PostgreSQL target, whose dialect landfall parses");
}

Result<catalog::CheckedStatement> check_source_query(const Call& call) {
  const std::string sql = call.given.text(kSql);
  const Arguments settings = LF_TRY(settings_of(call));
  const std::optional<catalog::Dialect> dialect = sources::dialect_of_queries(settings.text(kSource));
  if (!dialect) {
    return with_hint(fail(Failure::kDenied, "free SQL is offered only for a live Oracle or PostgreSQL source"),
                     "source_describe, source_sample_rows, source_row_count and source_checksum work on any source.");
  }
  if (dialect == catalog::Dialect::kPostgres) return guard::check_postgres_query(sql);
  LF_TRY(guard::check_oracle_form(sql));  // before the dictionary is read
  const auto estate = LF_TRY(estate_of(call, settings));
  return guard::check_oracle_query(sql, *estate, source_hides(LF_TRY(mask_of(call))));
}

Result<guard::CheckedDdl> check_ddl(const Migration& migration, const rows::Blueprint& blueprint,
                                    std::string_view sql) {
  LF_TRY(require_postgres_target(migration));
  const std::vector<std::string> schemas = postgres::open_schemas(blueprint, rows::Placement::kStaged);
  if (schemas.empty()) return fail(Failure::kDenied, "run {} has no staging schema", migration.run().id);
  guard::CheckedDdl ddl = LF_TRY(guard::check_postgres_ddl(sql, schemas));
  if (migration.state() < RunState::kValidating || !is_before_cutover(migration.state())) {
    return fail(Failure::kDenied, "run {} is {}, and staging takes DDL only between the load and the cutover",
                migration.run().id, to_string(migration.state()));
  }
  // The cutover would put the plan's own text back over such a routine.
  for (const catalog::Step& step : blueprint.steps) {
    for (const catalog::Creation& made : step.creates) {
      const bool is_trigger = made.kind == catalog::Creation::Kind::kTrigger;
      const std::string& name = is_trigger ? made.member : made.object.name;
      if ((!is_trigger && made.kind != catalog::Creation::Kind::kRoutine) || !std::ranges::contains(ddl.routines, name))
        continue;
      return with_hint(fail(Failure::kDenied, "\"{}\" is converted code, which only an override replaces", name),
                       "Use propose_rewrite.");
    }
  }
  if (std::ranges::contains(ddl.routines, "landfall_seal"))
    return fail(Failure::kDenied, "the trigger landfall_seal is landfall's own");
  return ddl;
}

Result<> guard_source(const Call& call) {
  LF_TRY(admit_source_query(call));
  return {};
}

Result<> guard_target_query(const Call& call) {
  LF_TRY(admit_target_query(call));
  return {};
}

Result<> guard_target_ddl(const Call& call) {
  const Migration migration = LF_TRY(Migration::open(call));
  LF_TRY(admit_ddl(migration, LF_TRY(plan_of(call, migration))->blueprint, call.given.text(kSql)));
  return {};
}

Result<std::string> describe_verification(const Migration& migration) {
  const std::string brief = LF_TRY(migration.kept(evidence::kBrief));
  if (brief.empty()) return "it has no valid verification";
  const Json summary = Json::parse(brief).at("summary");
  return std::format("its verification {}: {} in {}, {}, {}", summary.at("passed") == true ? "passed" : "failed",
                     counted(summary.at("source_rows"), "row"), counted(summary.at("tables"), "table"),
                     counted(summary.at("blockers"), "blocker"), counted(summary.at("warnings"), "warning"));
}

// The handler then checks what the approval covers, and both ends.
Result<> check_cutover(const Call& call) {
  const Result<Migration> migration = Migration::open(call);
  if (!migration) return fail(Failure::kDenied, "there is no run, and so no verification and no approval");
  const RunState state = migration->state();
  const auto approval = LF_TRY(call.workspace->store().open_approval(migration->run()));
  const bool is_approved = state == RunState::kApproved && approval && approval->expires > control::now();
  if (is_approved || state == RunState::kCutover || state == RunState::kMonitoring) return {};
  return with_hint(fail(Failure::kDenied, "run {} has no open approval; it is {}, and {}", migration->run().id,
                        to_string(state), LF_TRY(describe_verification(*migration))),
                   "Only a person can approve, with `landfall approve`. No tool does.");
}

Result<> guard_cutover(const Call& call) { return check_cutover(call).transform_error(kCutoverGuard); }

// The readers of a source or an application pass over hidden folders, such as .landfall.
bool is_read_through(const fs::path& file, const fs::path& setting, bool skips_hidden) {
  std::error_code ignored;
  const fs::path inside = file.lexically_relative(fs::weakly_canonical(fs::absolute(setting), ignored));
  if (inside.empty() || *inside.begin() == "..") return false;
  const auto is_hidden = [](const fs::path& part) { return part.string().starts_with('.') && part != "."; };
  return !skips_hidden || std::ranges::none_of(inside, is_hidden);
}

Result<> check_artifact(const Call& call) {
  constexpr std::size_t kLargestArtifact = 1'000'000;
  const std::string path = call.given.text(kArtifactPath);
  LF_TRY(check_plain_path(path));
  if (call.given.text(kContent).size() > kLargestArtifact)
    return fail(Failure::kDenied, "an artifact has at most {} bytes", kLargestArtifact);
  const fs::path file = fs::path(call.workspace->folder()) / kArtifactsFolder / path;
  if (equals_ignoring_case(file.filename().string(), kSettingsFileName))
    return fail(Failure::kDenied, "an artifact cannot be a settings file");
  std::vector<Parameter> settings = setting_parameters();
  settings.push_back(kConfig);
  for (const Arguments& given : {call.arguments, settings_of(call).value_or({})}) {
    for (const Parameter& setting : settings) {
      bool is_read = false;
      if (setting.name == kWorkspace.name || !given.has(setting)) continue;
      with_path(setting, given.text(setting), [&](const std::string& place) {
        is_read = is_read_through(file, place, setting.name == kSource.name || setting.name == kApp.name);
        return place;
      });
      if (is_read) return fail(Failure::kDenied, "the file would become part of the setting \"{}\"", setting.name);
    }
  }
  return {};
}

Result<> guard_artifact(const Call& call) { return check_artifact(call).transform_error(kArtifactGuard); }
}  // namespace

Error DeniedBy::operator()(Error error) const {
  if (error.failure == Failure::kDenied)
    error.message = std::format("denied by the {} guard: {}", guard, error.message);
  return error;
}

void add_guard(Operation& operation) {
  const auto takes = [&](const Parameter& parameter) {
    return std::ranges::contains(operation.parameters, parameter.name, &Parameter::name);
  };
  if (operation.guard != nullptr) return;
  if (operation.action == control::Action::kCutOver) {
    operation.guard = guard_cutover;
  } else if (takes(kArtifactPath) && takes(kContent)) {
    operation.guard = guard_artifact;
  } else if (takes(kSql) && operation.name.starts_with("source")) {
    operation.guard = guard_source;
  } else if (takes(kSql) && operation.name.starts_with("target")) {
    operation.guard = operation.action == control::Action::kBuild ? guard_target_ddl : guard_target_query;
  }
}

Result<catalog::CheckedStatement> admit_source_query(const Call& call) {
  return check_source_query(call).transform_error(kSourceGuard);
}

Result<catalog::CheckedStatement> admit_target_query(const Call& call) {
  catalog::CheckedStatement query =
      LF_TRY(guard::check_postgres_query(call.given.text(kSql)).transform_error(kTargetGuard));
  LF_TRY(require_postgres_target(LF_TRY(Migration::open(call))).transform_error(kTargetGuard));
  return query;
}

Result<guard::CheckedDdl> admit_ddl(const Migration& migration, const rows::Blueprint& blueprint,
                                    std::string_view sql) {
  return check_ddl(migration, blueprint, sql).transform_error(kTargetGuard);
}
}  // namespace landfall::operations::tools

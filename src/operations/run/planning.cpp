#include "operations/run/planning.h"

#include <filesystem>

#include "base/files.h"
#include "control/consent.h"
#include "operations/door/governance_file.h"
#include "operations/masked_evidence.h"
#include "operations/orchestrator.h"
#include "operations/review_items.h"
#include "operations/run/advice.h"
#include "operations/run/analysis.h"
#include "operations/run_settings.h"
#include "operations/settings.h"
#include "operations/settings_file.h"
#include "stages/load/load.h"
#include "stages/retry.h"
#include "stages/revise/revise.h"

namespace landfall::operations {
namespace {
using control::RunState;
namespace capability = control::capability;

// Dropping the name from a copy of an estate's file must not be a way around its approvers.
Result<> check_target_is_not_guarded(const Migration& migration) {
  control::Store& store = migration.workspace().store();
  const std::string& target = migration.run().target;
  if (target.empty() || !migration.call().governance->approvers.empty()) return {};
  for (const control::EstateRecord& estate : LF_TRY(all_estates(store))) {
    const control::Governance governance = LF_TRY(stored_governance(estate));
    const control::Roles roles = roles_of(governance, migration.caller().identity());
    if (governance.approvers.empty() || roles[std::to_underlying(control::Role::kAdmin)]) continue;
    Arguments file;
    file.set(kConfig, estate.file);
    const auto latest = LF_TRY(LF_TRY(control::Store::open(store.database().location(), estate.name)).latest_run());
    if (read_settings(file).and_then(target_address) != target && (!latest || latest->target != target)) continue;
    return with_hint(fail(Failure::kDenied, "the target is that of another estate, which lists approvers"),
                     "List approvers for this estate too, or have an admin of that one start the run.");
  }
  return {};
}

class Planner {
 public:
  Planner(Migration& migration, const stages::Context& context, rows::Source& source)
      : migration_(migration), context_(context), source_(source) {}

  Result<> plan() {
    LF_TRY(check_target_is_not_guarded(migration_));
    LF_TRY(adopt_settings(LF_TRY(hash_settings(LF_TRY(migration_.settings())))));
    LF_TRY(discover());
    if (LF_TRY(reach(RunState::kDiscovered))) return {};
    {
      // Lineage comes from the conversion for PostgreSQL, which cannot read another engine's type names.
      compiler::Options traced = options_;
      if (context_.target.traits().engine != catalog::Engine::kPostgres) traced.types = {};
      Analysis analysis(migration_, context_, source_, traced);
      LF_TRY(analysis.trace_lineage());
      if (LF_TRY(reach(RunState::kAnalyzed))) return {};
      LF_TRY(analysis.rate_risk());
      if (LF_TRY(reach(RunState::kRiskAssessed))) return {};
    }
    LF_TRY(keep_plan(LF_TRY(make_plan())));
    // Written once, since a frozen source would describe its frozen state as the one to go back to.
    const rows::FreezeScripts scripts = source_.freeze_scripts().value_or({});
    LF_TRY(write_script(migration_, "freeze.sql", scripts.freeze));
    LF_TRY(write_script(migration_, "unfreeze.sql", scripts.unfreeze));
    return migration_.advance(RunState::kPlanned);
  }

  Result<stages::Plan> current() {
    stages::Plan plan = LF_TRY(read_plan(evidence::kPlan));
    if (!LF_TRY(migration_.kept(evidence::kNextPlan)).empty())
      plan = LF_TRY(apply(plan, LF_TRY(read_plan(evidence::kNextPlan))));
    if (!LF_TRY(migration_.has_revised_settings())) return plan;
    if (migration_.state() == RunState::kMigrating) LF_TRY(stages::check_source_is_as_planned(source_, plan));
    // Taken first, so that a file which is saved while the plan is made counts as another change.
    const std::string hash = LF_TRY(hash_settings(LF_TRY(migration_.settings())));
    LF_TRY(discover());
    stages::Plan revised = LF_TRY(stages::revise_plan(context_, plan, LF_TRY(make_plan())));
    if (migration_.state() > RunState::kMigrating) LF_TRY(withdraw_verification(migration_));
    LF_TRY(migration_.workspace().store().atomically([&] {
      return migration_.keep(evidence::kNextPlan, to_json(revised)).and_then([&] { return adopt_settings(hash); });
    }));
    return apply(plan, std::move(revised));
  }

 private:
  Result<> adopt_settings(const std::string& hash) {
    LF_TRY(add_requester(migration_.workspace().store(), migration_.run(), migration_.caller().identity()));
    LF_TRY(migration_.adopt_settings());
    return migration_.keep(evidence::kSettingsHash, hash);
  }

  // Whether the caller wants to stop there.
  Result<bool> reach(RunState state) {
    if (migration_.state() < state) LF_TRY(migration_.advance(state));
    return migration_.has_reached_its_halt();
  }

  Result<> discover() {
    LF_TRY(require_provider(migration_, capability::kDiscovery));
    const Arguments settings = LF_TRY(migration_.settings());
    options_ = LF_TRY(compiler_options(settings));
    const std::vector<stages::Rule> rules = LF_TRY(stages::parse_rules(settings.mapping(kRules)));
    discovery_.emplace(LF_TRY(stages::retrying(
        context_, context_.stop, [&] { return stages::discover(context_, source_, options_.types, rules); })));
    options_.types = discovery_->types;
    return migration_.keep(evidence::kTypesFromData, to_text(discovery_->types.from_data));
  }

  Result<stages::Plan> make_plan() {
    LF_TRY(require_provider(migration_, capability::kPlanning));
    return stages::retrying(context_, context_.stop, [&]() -> Result<stages::Plan> {
      stages::Plan plan =
          LF_TRY(stages::make_plan(context_, source_, discovery_.value(), migration_.run().id, options_));
      LF_TRY(stages::preflight(context_, plan));
      return plan;
    });
  }

  Result<> keep_plan(const stages::Plan& plan) {
    LF_TRY(migration_.keep(evidence::kPlan, to_json(plan)));
    LF_TRY(keep_review_items(migration_, plan));
    return keep_columns(migration_, plan);
  }

  Result<stages::Plan> read_plan(std::string_view name) {
    stages::Plan plan = LF_TRY(migration_.read<stages::Plan>(name));
    LF_TRY(stages::check_hashes(plan));
    return plan;
  }

  // If the target refuses, it has changed nothing, and the run goes back to the plan that it had.
  Result<stages::Plan> apply(const stages::Plan& earlier, stages::Plan revised) {
    const Activity activity(context_.progress, "revising the plan", 0, Progress::Unit::kSteps);
    const Result<> applied =
        stages::retrying(context_, context_.stop, [&] { return stages::apply_revision(context_, earlier, revised); });
    const bool is_undecided = !applied && applied.error().failure != Failure::kDenied &&
                              !stages::apply_revision(context_, earlier, earlier);  // which only asks
    if (is_undecided) return std::unexpected(applied.error());
    LF_TRY(migration_.workspace().store().atomically([&]() -> Result<> {
      LF_TRY(migration_.keep(evidence::kNextPlan, ""));
      if (!applied) return migration_.restore_settings();
      LF_TRY(keep_plan(revised));
      LF_TRY(migration_.keep(evidence::kUnbuilt, "true"));
      return migration_.log(std::format("{} {}", kRevisionNote, revised.plan_hash));
    }));
    LF_TRY(applied);
    return revised;
  }

  Migration& migration_;
  const stages::Context& context_;
  rows::Source& source_;
  compiler::Options options_;
  std::optional<stages::Discovery> discovery_;
};
}  // namespace

Result<> plan_run(Migration& migration, const stages::Context& context, rows::Source& source) {
  return Planner(migration, context, source).plan();
}

Result<stages::Plan> current_plan(Migration& migration, const stages::Context& context, rows::Source& source) {
  return Planner(migration, context, source).current();
}

Result<bool> needs_building(const Migration& migration) { return !LF_TRY(migration.kept(evidence::kUnbuilt)).empty(); }

Result<std::string> write_script(const Migration& migration, std::string_view name, const std::string& text) {
  const control::Workspace& workspace = migration.workspace();
  std::string path = std::format(
      "{}/{}", migration.run().parent.empty() ? workspace.folder() : workspace.run_folder(migration.run()), name);
  std::error_code ignored;
  if (text.empty()) std::filesystem::remove(path, ignored);
  if (!text.empty()) LF_TRY(write_file(path, text));
  return path;
}
}  // namespace landfall::operations

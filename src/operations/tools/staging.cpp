#include "operations/tools/staging.h"

#include "base/strings.h"
#include "operations/agent/drafts/draft.h"
#include "operations/orchestrator.h"
#include "operations/outcome.h"
#include "operations/settings.h"
#include "operations/tools/estate.h"
#include "operations/tools/guards.h"
#include "operations/tools/handlers.h"
#include "targets/postgres/amend/staging.h"
#include "targets/registry.h"

namespace landfall::operations::tools {
namespace {
// Claims the target, and returns what would undo the additions.
Result<std::string> try_in_staging(Migration& migration, const stages::Plan& plan,
                                   const postgres::Amendment& amendment) {
  LF_TRY(stages::open_area(LF_TRY(migration.context()), plan));
  const Activity activity(migration.caller().progress(), "trying the DDL", 0, Progress::Unit::kSteps);
  return postgres::try_amendment(LF_TRY(target_url_of(migration)), amendment).transform_error(kTargetGuard);
}

Result<> commit_in_staging(Migration& migration, const postgres::Amendment& amendment) {
  const Activity activity(migration.caller().progress(), "applying the DDL", 0, Progress::Unit::kSteps);
  return postgres::apply_amendment(LF_TRY(target_url_of(migration)), amendment).transform_error(kTargetGuard);
}

Result<> note_failure(const Migration& migration, const std::string& id, const std::string& fault) {
  std::vector<Draft> drafts = LF_TRY(read_drafts(migration));
  Draft& draft = *std::ranges::find(drafts, id, &Draft::id);
  draft.state = Draft::State::kFailed;
  draft.is_applied = false;
  draft.faults = {fault};
  return keep_drafts(migration, drafts);
}

// The verification goes and the draft is kept before the commit, so no crash leaves a change that nothing shows.
Result<Outcome> apply_for_review(Migration& migration, const stages::Plan& plan, const guard::CheckedDdl& ddl,
                                 catalog::Hides hides, Draft draft) {
  const postgres::Amendment amendment{plan.blueprint, ddl.statements, std::move(hides),
                                      migration.caller().stop_token()};
  const std::string undo = LF_TRY(try_in_staging(migration, plan, amendment));
  LF_TRY(withdraw_verification(migration));
  draft.is_applied = true;
  draft.undo = ddl.only_adds ? undo : "";
  draft.checked = "It passed the target guard and a trial, and has run in staging.";
  draft = LF_TRY(add_draft(migration, std::move(draft)));
  if (const Result<> committed = commit_in_staging(migration, amendment); !committed) {
    // After a lost connection it may have committed all the same.
    if (!committed.error().passing && !amendment.stop.stop_requested())
      LF_TRY(note_failure(migration, draft.id, committed.error().message));
    return std::unexpected(committed.error());
  }
  return Outcome{
      .data = {{"applied", true}, {"draft", draft.id}, {"state", to_string(migration.state())}},
      .text = std::format("Applied in staging, and kept for a person's review as {}. The verification is void "
                          "until verify runs again.\n{}",
                          draft.id, ddl.only_adds ? "" : "Verification reports any change to what the plan built.\n")};
}

Result<std::vector<std::string>> faults_in_sandbox(const Migration& migration, const rows::Blueprint& blueprint,
                                                   Draft& draft) {
  std::vector<std::string> applied;
  for (const Draft& earlier : LF_TRY(read_drafts(migration))) {
    const bool has_run = earlier.is_applied || earlier.state == Draft::State::kAccepted;
    if (earlier.kind == Draft::Kind::kDdl && has_run && earlier.state != Draft::State::kRejected)
      applied.push_back(earlier.text);
  }
  const Activity activity(migration.caller().progress(), "checking in the sandbox", 0, Progress::Unit::kSteps);
  const catalog::Conversion rehearsal = postgres::rehearse_routines(blueprint, applied, draft.text);
  const rows::Trial trial = LF_TRY(targets::make_sandbox()->try_out(rehearsal));
  std::vector<std::string> faults;
  for (const rows::SandboxFault& fault : trial.faults) {
    if (fault.step + 2 >= rehearsal.steps.size()) faults.push_back(fault.message);
  }
  draft.checked = trial.routines_were_checked
                      ? "It installs in the sandbox and passes plpgsql_check. No test has called it."
                      : "It installs in the sandbox. Its body has not been checked.";
  return faults;
}

Result<Outcome> try_for_review(const Migration& migration, const rows::Blueprint& blueprint, Draft draft) {
  LF_TRY(attempts_left(migration, draft));
  draft.faults = LF_TRY(faults_in_sandbox(migration, blueprint, draft));
  if (!draft.faults.empty()) draft.checked.clear();
  draft = LF_TRY(add_draft(migration, std::move(draft)));
  if (!draft.faults.empty()) {
    return with_hint(fail(Failure::kFailed, "it fails in the sandbox: {}", join(draft.faults, "; ")),
                     "A body runs after the cutover, so it names the live schemas or none.");
  }
  return Outcome{.verdict = Verdict::kNeedsReview,
                 .data = {{"applied", false}, {"draft", draft.id}, {"state", to_string(migration.state())}},
                 .text = std::format("Not applied: a routine or trigger waits for a person, as {}. {}\n", draft.id,
                                     draft.checked)};
}
}  // namespace

Result<Outcome> apply_ddl(const Call& call) {
  Migration migration = LF_TRY(Migration::open(call));
  const auto plan = LF_TRY(plan_of(call, migration));
  const guard::CheckedDdl ddl = LF_TRY(admit_ddl(migration, plan->blueprint, call.given.text(kSql)));
  Draft draft{.kind = Draft::Kind::kDdl, .object = ddl.subject, .text = call.given.text(kSql)};
  if (!ddl.routines.empty()) return try_for_review(migration, plan->blueprint, std::move(draft));
  return apply_for_review(migration, *plan, ddl, target_hides(LF_TRY(mask_of(call)), plan), std::move(draft));
}

Result<> apply_in_staging(Migration& migration, const std::string& sql) {
  const auto plan = LF_TRY(migration.read<stages::Plan>(evidence::kPlan));
  const guard::CheckedDdl ddl = LF_TRY(admit_ddl(migration, plan.blueprint, sql));
  const postgres::Amendment amendment{plan.blueprint, ddl.statements,
                                      [](const catalog::Name&, const std::string&) { return false; },
                                      migration.caller().stop_token()};
  LF_TRY(try_in_staging(migration, plan, amendment));
  LF_TRY(withdraw_verification(migration));
  return commit_in_staging(migration, amendment);
}

Result<std::string> target_url_of(Migration& migration) {
  const stages::Context context = LF_TRY(migration.context());
  const rows::Target& target = context.target;
  if (target.traits().engine != catalog::Engine::kPostgres)
    return fail(Failure::kBadInput, "this tool works only on a PostgreSQL target");
  const std::string address = target.address();
  return migration.given().has(kTarget) ? migration.given().text(kTarget) : address;
}

catalog::Hides target_hides(Mask mask, std::shared_ptr<const stages::Plan> plan) {
  return [mask = std::move(mask), plan = std::move(plan)](const catalog::Name& relation, const std::string& column) {
    const rows::Blueprint& blueprint = plan->blueprint;
    const auto schema = std::ranges::find(blueprint.schemas, relation.owner, &catalog::TargetSchema::staging);
    const catalog::TargetName name{schema == blueprint.schemas.end() ? relation.owner : schema->live, relation.name};
    if (const auto table = std::ranges::find(blueprint.tables, name, &rows::TargetTable::name);
        table != blueprint.tables.end()) {
      for (const rows::TargetColumn& loaded : table->columns) {
        if (loaded.target.name == column) return mask.hides_column(to_string(table->source_name), loaded.source_name);
      }
    }
    return mask.hides_column("", column);
  };
}
}  // namespace landfall::operations::tools

#include "operations/agent/run/conductor.h"

#include <algorithm>

#include "base/files.h"
#include "base/quantities.h"
#include "operations/agent/drafts/rewrite.h"
#include "operations/agent/model_settings.h"
#include "operations/agent/run/account.h"
#include "operations/settings.h"
#include "targets/registry.h"

namespace landfall::operations {
namespace {
using control::RunState;

constexpr std::string_view kJournalEvidence = "agent_journal";

// Returns a note on it.
Result<std::string> write_application_patch(const Migration& migration, const stages::Scanned& scanned) {
  const std::string folder = migration.workspace().run_folder(migration.run()) + "/application";
  LF_TRY(write_file(folder + "/changes.patch", scanned.patch));
  LF_TRY(write_file(folder + "/install.sql", stages::install_script(scanned.converted.conversion)));
  return std::format(
      "the compiler rewrote {} of the application's {}; changes.patch, and install.sql for after the cutover, are in "
      "{}",
      scanned.rewritten, counted(scanned.statements, "statement"), folder);
}
}  // namespace

Result<Outcome> invoke_named(std::string_view name, const Arguments& arguments, Caller& caller) {
  const Operation& operation = *find_operation(name);
  Arguments taken;
  taken.fall_back_on(arguments, operation.parameters);
  taken.values.erase(std::string(kRequestId.name));  // that is the outer call's
  return invoke(operation, taken, caller);
}

Result<Outcome> migrate_until(RunState state, Arguments flags, Caller& caller) {
  flags.set(kUntil, std::string(to_string(state)));
  return invoke_named("migrate", flags, caller);
}

Arguments resuming(Arguments flags) {
  flags.values["resume"] = {"true"};
  return flags;
}

Result<Conductor> Conductor::open(const Call& call, const Crew& crew) {
  const Migration migration = LF_TRY(Migration::open(call));
  agents::Journal journal{LF_TRY(make_ledger(call.arguments))};
  if (const std::string stored = LF_TRY(migration.kept(kJournalEvidence)); !stored.empty())
    journal.restore(Json::parse(stored));
  const auto keep = [migration =
                         std::make_shared<Migration>(LF_TRY(Migration::open(call)))](const agents::Journal& now) {
    return migration->keep(kJournalEvidence, to_text(now.describe()));
  };
  return Conductor(call, crew, agents::Team(crew.team, std::move(journal), keep));
}

Result<> Conductor::work(std::string_view phase, const Tasks& tasks) {
  if (has_models()) return team_.work(phase, tasks);
  tasks_without_model_ += tasks.size();
  return {};
}

Result<> Conductor::prepare() {
  const auto plan = LF_TRY(LF_TRY(Migration::open(*call_)).read<stages::Plan>(evidence::kPlan));
  LF_TRY(discover());
  LF_TRY(work("schema", column_tasks(plan)));
  LF_TRY(migrate_until(RunState::kValidating, resuming(call_->given), call_->caller));
  LF_TRY(work("data", load_tasks(plan)));
  LF_TRY(work("schema", definition_tasks(plan)));
  const Tasks code = LF_TRY(code_tasks());
  LF_TRY(work("code", code));
  return verify_if_needed();
}

Result<> Conductor::discover() {
  const Arguments& settings = call_->arguments;
  if (!settings.has(kDocuments)) return {};
  const Documents documents = LF_TRY(read_documents(settings.text(kDocuments), source_settings(settings).encoding));
  notes_.append_range(documents.passed_over);
  return work("discover", document_tasks(documents.read));
}

Result<Tasks> Conductor::code_tasks() {
  Migration migration = LF_TRY(Migration::open(*call_));
  if (targets::engine_of(migration.run().target) != catalog::Engine::kPostgres) {
    notes_.emplace_back("no code was drafted, since drafts are only for a PostgreSQL target");
    return {};
  }
  const EstateCode code = LF_TRY(convert_estate(migration));
  Tasks tasks = rewrite_tasks(code, LF_TRY(read_drafts(migration)));
  for (const CodeObject& object : code.objects) {
    if (!object.is_autonomous() || code.report(object).status() != "refused") continue;
    notes_.push_back(std::format("{} is an autonomous transaction, which no draft may make an ordinary one. {}",
                                 code.report(object).name, autonomous_redesigns()));
  }
  if (!LF_TRY(migration.settings()).has(kApp)) return tasks;
  if (code.estate->dialect != catalog::Dialect::kOracle) {
    notes_.emplace_back("the application was not read, since only Oracle's SQL is rewritten");
    return tasks;
  }
  const ScannedApplication application = LF_TRY(scan_for_run(migration, code));
  notes_.push_back(LF_TRY(write_application_patch(migration, application.scanned)));
  tasks.append_range(application_tasks(application));
  return tasks;
}

// A model's DDL may have voided an earlier verification, and a person may have accepted an override since. A run that
// has failed stays as it is, to be explained.
Result<> Conductor::verify_if_needed() {
  if (LF_TRY(Migration::open(*call_)).state() == RunState::kFailed) return {};
  LF_TRY(invoke_named("migrate", resuming(call_->given), call_->caller));
  return {};
}

Result<agents::Task> Conductor::validation_task() const {
  const Migration migration = LF_TRY(Migration::open(*call_));
  const Mask mask = LF_TRY(Mask::of(*call_, ceiling_for_models(*call_)));
  const auto verification = LF_TRY(migration.read<stages::Verification>(evidence::kVerification));
  return verification_task(verification, LF_TRY(template_explanation(migration)), mask);
}

Result<> Conductor::validate() {
  const Tasks tasks = {LF_TRY(validation_task())};
  LF_TRY(work("validate", tasks));
  return verify_if_needed();
}

Result<Json> Conductor::describe_work(const Migration& migration) const {
  Json work = team_.journal().describe();
  work["model"] = has_models() ? Json(call_->arguments.text(kModel)) : Json();
  work["shape"] = kShapeChoices.at(std::to_underlying(crew_->team.shape));
  work["tasks_without_model"] = tasks_without_model_;
  work["notes"] = notes_;
  work["drift"] = LF_TRY(read_model_drift(migration));
  work["drafts_waiting"] = std::ranges::count(LF_TRY(read_drafts(migration)), Draft::State::kWaiting, &Draft::state);
  const agents::TaskRecord* validated = team_.journal().find(LF_TRY(validation_task()).id);
  const bool has_opinion = validated != nullptr && validated->is_done && !validated->words.empty();
  work["validator"] = has_opinion ? Json(validated->words) : Json();
  work["explanation"] = Json();
  if (migration.state() == RunState::kFailed) {
    const std::string text = has_opinion ? validated->words : LF_TRY(template_explanation(migration));
    work["explanation"] = {{"by", has_opinion ? "model" : "template"}, {"text", text}};
  }
  return work;
}

Result<Outcome> Conductor::conclude() {
  const Migration migration = LF_TRY(Migration::open(*call_));
  const Json work = LF_TRY(describe_work(migration));
  LF_TRY(add_to_report(migration, work));
  Outcome outcome = LF_TRY(invoke_named("status", call_->given, call_->caller));
  if (migration.state() == RunState::kFailed) outcome.verdict = Verdict::kFoundDifference;
  outcome.data["agent"] = work;
  outcome.text += "\n" + account_of_work(migration, work);
  return outcome;
}
}  // namespace landfall::operations

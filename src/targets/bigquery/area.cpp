#include "targets/bigquery/area.h"

#include "base/parallel.h"
#include "base/sha256.h"
#include "base/strings.h"
#include "targets/bigquery/notes.h"

namespace landfall::bigquery {
namespace {
using StepStatus = rows::StepOutcome::Status;

std::string refusal_key(std::size_t step) { return std::format("refused step {}", step); }

// A run can do without a view, as without refused code.
rows::StepOutcome refused_step(const catalog::Step& step, std::string reason) {
  const bool is_view = step.creates.front().kind == catalog::Creation::Kind::kView;
  return {is_view ? StepStatus::kLeftOut : StepStatus::kRejected, std::move(reason)};
}
}  // namespace

Area::Area(Jobs& jobs, const rows::Blueprint& blueprint)
    : jobs_(jobs),
      api_(jobs.api()),
      blueprint_(blueprint),
      live_(api_.address().dataset),
      staging_(blueprint.staging_prefix + live_) {
  for (std::size_t step = 0; step < blueprint.steps.size(); ++step) {
    if (!blueprint.steps[step].creates.empty()) creating_steps_.push_back(step);
  }
}

Result<RunRecord> Area::record() {
  RunRecord record = LF_TRY(read_record(api_, staging_));
  if (record.state == State::kAbsent || record.run == blueprint_.run) return record;
  return fail(Failure::kFailed, "dataset {} does not have the description that run {} gave it", staging_,
              blueprint_.run);
}

Result<> Area::enter(RunRecord& record, State state) {
  record.state = state;
  LF_TRY(api_.call("PATCH", dataset_path(staging_), {{"description", record.text()}}, 0));
  return {};
}

Result<rows::Placement> Area::placement() {
  switch (LF_TRY(record()).state) {
    case State::kAbsent: return rows::Placement::kAbsent;
    case State::kLive:
    case State::kWithdrawing: return rows::Placement::kLive;
    case State::kRolledBack: return rows::Placement::kRolledBack;
    default: return rows::Placement::kStaged;
  }
}

Result<> Area::create(const std::string& plan_hash) {
  Json resource = {{"description", RunRecord{State::kStaged, blueprint_.run, plan_hash}.text()}};
  // The rows must not lie under weaker encryption than the live dataset asks for.
  const Json live = LF_TRY(api_.find(dataset_path(live_)));
  if (const Json& key = member_at(live, "/defaultEncryptionConfiguration"); !key.is_null())
    resource["defaultEncryptionConfiguration"] = key;
  LF_TRY(create_closed_dataset(jobs_, staging_, blueprint_.staging_prefix, std::move(resource)));
  if (LF_TRY(record()).plan == plan_hash) return {};
  return fail(Failure::kFailed, "dataset {} was made for another plan", staging_);
}

Result<> Area::put_note(const std::string& key, const std::string& body) {
  return write_note(jobs_, staging_, key, body);
}
Result<std::string> Area::note(const std::string& key) { return read_note(api_, staging_, key); }

Result<> Area::drop_notes(const std::string& key_prefix) {
  std::vector<std::string> paths;
  for (const auto& [name, table] : LF_TRY(list_tables(api_, staging_))) {
    if (name.starts_with(note_table(key_prefix))) paths.push_back(table_path(table.name));
  }
  return run_in_parallel(paths.size(), kRequestsAtOnce, {},
                         [&](std::size_t i, const auto& stop) { return api_.remove(paths[i], stop); });
}

// The dataset is this run's alone, so a step is done if what it creates is there.
Result<rows::StepOutcome> Area::run_step(std::size_t index, const std::stop_token& stop) {
  const catalog::Step& step = blueprint_.steps[index];
  if (step.creates.empty()) return rows::StepOutcome();
  const Job job = LF_TRY(jobs_.run_statement(Jobs::new_stem(), step.sql, stop));
  if (job.reason.empty() || job.reason == "duplicate") return rows::StepOutcome();
  if (!is_one_of(job.reason, {"invalid", "invalidQuery", "notFound"})) LF_TRY(job.outcome());
  LF_TRY(put_note(refusal_key(index), job.message));
  return refused_step(step, job.message);
}

Result<std::map<std::size_t, rows::StepOutcome>> Area::step_outcomes() {
  const std::map<std::string, TableState> present = LF_TRY(list_tables(api_, staging_));
  std::map<std::size_t, rows::StepOutcome> outcomes;
  for (std::size_t index = 0; index < blueprint_.steps.size(); ++index) {
    const catalog::Step& step = blueprint_.steps[index];
    if (step.creates.empty() || present.contains(step.creates.front().object.name)) {
      outcomes[index] = {};
    } else if (present.contains(note_table(refusal_key(index)))) {
      outcomes[index] = refused_step(step, LF_TRY(note(refusal_key(index))));
    }
  }
  return outcomes;
}

Result<std::vector<TableState>> Area::inspect_objects(const std::string& dataset, const std::stop_token& stop) {
  std::vector<TableState> objects(creating_steps_.size());
  LF_TRY(run_in_parallel(objects.size(), kRequestsAtOnce, stop, [&](std::size_t i, const auto& own_stop) -> Result<> {
    objects[i] =
        LF_TRY(inspect(api_, {dataset, blueprint_.steps[creating_steps_[i]].creates.front().object.name}, own_stop));
    return {};
  }));
  return objects;
}

Result<> Area::note_once(const char* key, const std::string& dataset, const std::stop_token& stop) {
  if (!LF_TRY(note(key)).empty()) return {};
  Json definitions = Json::object();
  for (const TableState& object : LF_TRY(inspect_objects(dataset, stop))) {
    if (object.exists()) definitions[object.name.name] = object.definition();
  }
  return put_note(key, to_text(definitions));
}

Result<> Area::note_definitions(const std::stop_token& stop) { return note_once(kStagedDefinitions, staging_, stop); }

Result<std::string> Area::fingerprint() {
  std::string marks;
  for (const TableState& object : LF_TRY(inspect_objects(staging_, {}))) marks += object.mark();
  return sha256(marks);
}

Result<TableState> Area::locate(std::size_t table, State state, const std::stop_token& stop) {
  const catalog::TargetName& name = blueprint_.tables[table].name;
  if (state == State::kLive || state == State::kWithdrawing) {
    TableState live = LF_TRY(inspect(api_, name, stop));
    if (live.exists() || state == State::kLive) return live;
  }
  return inspect(api_, staged(name), stop);
}

Result<std::vector<std::string>> Area::table_marks() {
  const State state = LF_TRY(record()).state;
  std::vector<std::string> marks(blueprint_.tables.size());
  LF_TRY(run_in_parallel(marks.size(), kRequestsAtOnce, {}, [&](std::size_t table, const auto& stop) -> Result<> {
    marks[table] = LF_TRY(locate(table, state, stop)).mark();
    return {};
  }));
  return marks;
}
}  // namespace landfall::bigquery

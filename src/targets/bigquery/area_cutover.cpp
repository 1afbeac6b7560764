// BigQuery cannot rename or create several tables at once. Each table is copied into the live dataset, which is atomic
// and free, so a reader finds it whole or not at all. The copies bear the run's label, and the record says which way an
// unfinished cutover was going, so any later process can finish or undo it. A dataset that the cutover creates stays
// closed until all is there.
#include "base/parallel.h"
#include "base/quantities.h"
#include "compiler/googlesql/quoting.h"
#include "targets/bigquery/area.h"

namespace landfall::bigquery {
namespace {
std::unexpected<Error> target_has_changed() {
  return fail(Failure::kDenied, "the target has changed since it was verified");
}

// Neither finishing nor undoing may pass over what someone has written.
Result<> check_is_unwritten(const TableState& copy, const Job& job) {
  if (copy.is_view() || (!copy.is_streamed_to() && copy.modified() <= count_at(job.statistics, "/endTime"))) return {};
  return with_hint(fail(Failure::kFailed, "table {} was written to before the cutover had finished", copy.shown()),
                   "Copy what you need from it, drop it, and run the command again.");
}
}  // namespace

std::string Area::cutover_stem(const RunRecord& record, std::size_t step) const {
  return std::format("{}cutover_{}_{}_{}", blueprint_.staging_prefix, record.created, record.cutovers, step);
}

Result<> Area::promote(const RunRecord& record, const std::string& verified, const std::stop_token& stop) {
  LF_TRY(create_closed_dataset(jobs_, live_, blueprint_.staging_prefix, Json::object()));
  const std::vector<TableState> objects = LF_TRY(inspect_objects(staging_, stop));
  const auto create = [&](std::size_t i, const std::stop_token& own_stop) -> Result<> {
    const catalog::Step& step = blueprint_.steps[creating_steps_[i]];
    const catalog::TargetName& name = step.creates.front().object;
    const std::string sql =
        objects[i].is_view()
            ? step.live_sql
            : std::format("CREATE TABLE {} COPY {} OPTIONS ({})", googlesql::quote_path(name),
                          googlesql::quote_path(staged(name)), googlesql::run_label_option(blueprint_.staging_prefix));
    const Job job = LF_TRY(jobs_.run_statement(cutover_stem(record, creating_steps_[i]), sql, own_stop));
    LF_TRY(job.outcome());
    const TableState copy = LF_TRY(inspect(api_, name, own_stop));
    LF_TRY(check_is_unwritten(copy, job));
    if (is_ours(copy) && copy.rows() == objects[i].rows()) return {};
    return fail(Failure::kFailed, "{} is not the copy that the cutover made", copy.shown());
  };
  LF_TRY(run_in_parallel(objects.size(), kRequestsAtOnce, stop, [&](std::size_t i, const auto& own_stop) {
    return objects[i].exists() && !objects[i].is_view() ? create(i, own_stop) : Result<>();
  }));
  for (std::size_t i = 0; i < objects.size(); ++i) {
    if (objects[i].is_view()) LF_TRY(create(i, stop));
  }
  if (LF_TRY(fingerprint()) != verified) return target_has_changed();
  return {};
}

Result<> Area::undo_promotion(RunRecord& record, const std::stop_token& stop) {
  if (record.state != State::kPromoting && record.state != State::kUndoing) return {};
  if (record.state == State::kPromoting) LF_TRY(enter(record, State::kUndoing));
  LF_TRY(run_in_parallel(
      creating_steps_.size(), kRequestsAtOnce, stop, [&](std::size_t i, const auto& own_stop) -> Result<> {
        // A job outlives the process that started it.
        const Jobs::Attempt attempt = LF_TRY(jobs_.settle(cutover_stem(record, creating_steps_[i]), own_stop));
        const TableState copy =
            LF_TRY(inspect(api_, blueprint_.steps[creating_steps_[i]].creates.front().object, own_stop));
        if (!is_ours(copy)) return {};
        if (attempt.success) LF_TRY(check_is_unwritten(copy, *attempt.success));
        return api_.remove(table_path(copy.name), own_stop);
      }));
  if (is_ours({{}, LF_TRY(api_.find(dataset_path(live_), stop))}) && LF_TRY(list_tables(api_, live_, stop)).empty())
    LF_TRY(api_.remove(dataset_path(live_), stop));
  return enter(record, State::kStaged);
}

// Foreign keys are only hints to BigQuery, so one that it refuses does not undo the cutover.
Result<std::vector<std::string>> Area::finish_cutover(const RunRecord& record, const std::stop_token& stop) {
  std::vector<std::string> notes(blueprint_.steps.size());
  LF_TRY(run_in_parallel(notes.size(), kRequestsAtOnce, stop, [&](std::size_t i, const auto& own_stop) -> Result<> {
    if (!blueprint_.steps[i].creates.empty()) return {};
    const Job job = LF_TRY(jobs_.run_statement(cutover_stem(record, i), blueprint_.steps[i].live_sql, own_stop));
    if (!job.reason.empty()) notes[i] = "a table's foreign keys are not declared: " + job.message;
    return {};
  }));
  std::erase(notes, "");
  LF_TRY(note_once(kLiveDefinitions, live_, stop));
  LF_TRY(open_dataset(api_, live_, blueprint_.staging_prefix));
  LF_TRY(run_in_parallel(creating_steps_.size(), kRequestsAtOnce, stop, [&](std::size_t i, const auto& own_stop) {
    return api_.remove(table_path(staged(blueprint_.steps[creating_steps_[i]].creates.front().object)), own_stop);
  }));
  if (const std::uint64_t life = count_at(LF_TRY(api_.find(dataset_path(live_), stop)), "/defaultTableExpirationMs");
      life > 0)
    notes.push_back(
        std::format("dataset {} has its tables expire after {}", live_, time_span(static_cast<double>(life) / 1000)));
  return notes;
}

Result<std::vector<std::string>> Area::go_live(const std::string& verified, const std::stop_token& stop) {
  RunRecord now = LF_TRY(record());
  if (now.state == State::kAbsent || now.state > State::kLive)
    return fail(Failure::kFailed, "run {} is not staged", blueprint_.run);
  if (now.state != State::kLive) {
    const bool is_as_verified = LF_TRY(fingerprint()) == verified;
    if (now.state == State::kUndoing || !is_as_verified) LF_TRY(undo_promotion(now, stop));
    if (!is_as_verified) return target_has_changed();
    if (now.state == State::kStaged) {
      ++now.cutovers;
      LF_TRY(enter(now, State::kPromoting));
    }
    if (Result<> promoted = promote(now, verified, stop); !promoted) {
      const Result<> undone = undo_promotion(now, {});
      promoted.error().hint =
          undone ? "The cutover is undone, and the run is staged."
                 : std::format("Some of its tables may be in dataset {}, since it could not be undone: {}. {}", live_,
                               undone.error().message,
                               undone.error().hint.empty() ? "Run the command again." : undone.error().hint);
      return std::unexpected(std::move(promoted).error());
    }
    LF_TRY(enter(now, State::kLive));
  }
  return finish_cutover(now, stop).transform_error([](Error error) {
    error.hint = "The tables are in place. Run the command again to finish the cutover.";
    return error;
  });
}

Result<> Area::seal(const std::stop_token& stop) {
  RunRecord now = LF_TRY(record());
  return undo_promotion(now, stop);
}

Result<> Area::discard(const std::stop_token& stop) {
  LF_TRY(seal(stop));
  return api_.remove(dataset_path(staging_) + "?deleteContents=true", stop);
}
}  // namespace landfall::bigquery

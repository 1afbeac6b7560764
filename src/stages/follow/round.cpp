#include "stages/follow/round.h"

#include "base/cancellation.h"
#include "base/sha256.h"
#include "base/strings.h"
#include "stages/follow/gathering.h"

namespace landfall::stages {
namespace {
using rows::Amendment;
using End = Round::End;

class Rounder {
 public:
  Rounder(const RoundEnds& ends, std::unique_ptr<Amendment> amendment)
      : ends_(ends), amendment_(std::move(amendment)), suspects_(ends.context, ends.plan) {}

  Result<Round> measure() {
    if (!LF_TRY(read_chain()) || !LF_TRY(read_log(true))) return give_up();
    for (Result<> gathered = gather(); !gathered; gathered = gather()) {
      if (gathered.error().passing || !widen_faulty_table()) return std::unexpected(gathered.error());
      amendment_.reset();
      amendment_ = LF_TRY(LF_TRY(amendable(ends_.area))->begin_claimed_amendment(ends_.context.stop));
    }
    return give_up();
  }

  Result<Round> run(bool is_fresh) {
    if (!LF_TRY(read_chain())) return give_up();
    if (!is_fresh && !LF_TRY(ends_.log.renew())) return give_up(End::kNeedsReopening);
    if (!LF_TRY(read_log(false))) return round_.end == End::kNeedsFullPass ? record_break() : give_up();
    if (stretch_.has_definitions && !is_fresh) return give_up(End::kNeedsReopening);
    if (suspects_.tables().empty() && stretch_.position == round_.chain.position) return give_up();
    for (Result<> amended = amend(); !amended; amended = amend()) {
      LF_TRY(check_stop(ends_.context.stop));
      // Rows that the log has yet to name may be all that is in the way.
      if (!stretch_.is_complete) return Round{.is_complete = false, .chain = round_.chain};
      if (amended.error().passing || !escalate(amended.error())) return std::unexpected(amended.error());
      amendment_.reset();
      amendment_ = LF_TRY(LF_TRY(amendable(ends_.area))->begin_amendment(ends_.context.stop));
      if (!amendment_) return Round{End::kStoodBack};
      if (LF_TRY(amendment_->note(kChainNote)) != noted_) return give_up(End::kNeedsLinking);
    }
    if (round_.end != End::kDone) return give_up();
    LF_TRY(ends_.log.confirm(stretch_.position));
    if (method_ == Amendment::Method::kSuspending) LF_TRY(restore_constraints());
    return std::move(round_);
  }

 private:
  [[nodiscard]] const std::vector<rows::TargetTable>& tables() const { return ends_.plan.blueprint.tables; }

  Result<Round> give_up(std::optional<End> end = {}) {
    round_.end = end.value_or(round_.end);
    LF_TRY(amendment_->abandon());
    return std::move(round_);
  }

  Result<Round> record_break() {
    round_.chain.broken = round_.reason;
    LF_TRY(amendment_->commit(kChainNote, to_json(round_.chain)));
    return std::move(round_);
  }

  bool needs_full_pass(const std::string& reason) {
    if (reason.empty()) return false;
    round_.end = End::kNeedsFullPass;
    round_.reason = reason;
    return true;
  }

  // These two return whether the round can go on.
  Result<bool> read_chain() {
    noted_ = LF_TRY(amendment_->note(kChainNote));
    std::optional<Chain> chain = LF_TRY(parse_chain(noted_));
    if (!chain) {
      round_.end = End::kNeedsLinking;
      return false;
    }
    round_.chain = *std::move(chain);
    return !needs_full_pass(round_.chain.broken);
  }

  Result<bool> read_log(bool is_patient) {
    stretch_ = LF_TRY(ends_.log.read(log_name(ends_.plan), round_.chain.position, watched_tables(ends_.plan), suspects_,
                                     is_patient, ends_.context.stop));
    if (needs_full_pass(stretch_.gap)) return false;
    round_.is_complete = stretch_.is_complete;
    round_.first_commit = stretch_.first_commit;
    round_.held_bytes = stretch_.held_bytes;
    LF_TRY(suspects_.add_cascades(ends_.source.estate(), *amendment_));
    return true;
  }

  Result<> gather() {
    gathered_.clear();
    round_.rows = 0;
    round_.whole_tables.clear();
    for (const std::size_t table : suspects_.tables()) {
      faulty_table_ = table;
      const std::string name = to_string(tables()[table].source_name);
      if (suspects_.is_whole(table)) round_.whole_tables.push_back(name);
      Result<Gathered> gathered = suspects_.is_whole(table)
                                      ? gather_whole(ends_, *amendment_, table)
                                      : gather_by_keys(ends_, *amendment_, table, suspects_.keys());
      if (!gathered) {
        gathered.error().message = std::format("could not follow table {}: {}", name, gathered.error().message);
        return std::unexpected(gathered.error());
      }
      if (!gathered->differs()) continue;
      round_.rows += gathered->rows;
      gathered_.emplace(table, *std::move(gathered));
    }
    faulty_table_.reset();
    return {};
  }

  Result<> amend() {
    LF_TRY(gather());
    Chain chain = round_.chain;
    chain.position = stretch_.position;
    if (!gathered_.empty()) {
      if (hash_marks(LF_TRY(amendment_->table_marks())) != chain.marks) {
        round_.end = End::kNeedsLinking;
        return {};
      }
      LF_TRY(amendment_->apply(std::views::keys(gathered_) | std::ranges::to<std::vector>(), method_));
      LF_TRY(add_link(chain));
    }
    LF_TRY(amendment_->commit(kChainNote, to_json(chain)));
    round_.chain = std::move(chain);
    return {};
  }

  // The rows are read back from their tables, and must hash as the source's did.
  Result<> add_link(Chain& chain) {
    std::string link = chain.head + " " + chain.position;
    for (const auto& [table, gathered] : gathered_) {
      const Summary written = LF_TRY(summarise_amended(ends_, *amendment_, table));
      if (written.digests != gathered.supplied.digests) {
        return fail(Failure::kFailed, "the rows written to table {} do not read back as the source has them",
                    to_string(tables()[table].source_name));
      }
      TableDelta& delta = chain.deltas[table];
      delta.digest -= gathered.staged.digests.total();
      delta.digest += written.digests.total();
      delta.columns.resize(written.columns.size());
      for (std::size_t i = 0; i < written.columns.size(); ++i) {
        delta.columns[i].nulls += written.columns[i].nulls - gathered.staged.columns[i].nulls;
        delta.columns[i].empty += written.columns[i].empty - gathered.staged.columns[i].empty;
      }
      delta.written += gathered.rows;
      delta.ruled_values += gathered.ruled_values;
      link += std::format(" {} {} {}", table, to_string(gathered.staged.digests.total().sum),
                          to_string(written.digests.total().sum));
    }
    chain.head = sha256(link);
    chain.marks = hash_marks(LF_TRY(amendment_->table_marks()));
    chain.rows += round_.rows;
    ++chain.links;
    return {};
  }

  // A key that was in use only for a moment may be one that the target cannot hold.
  bool widen_faulty_table() {
    if (!faulty_table_ || suspects_.is_whole(*faulty_table_)) return false;
    suspects_.add_whole(*faulty_table_, false);
    return true;
  }

  // Picks a slower way that has fewer ways to fail. False if there is none.
  bool escalate(const Error& error) {
    const auto say = [&](std::string_view what) {
      ends_.context.progress.note(std::format("{}; {}", error.message, what));
      return true;
    };
    if (faulty_table_) return widen_faulty_table() && say("comparing it whole");
    if (std::exchange(method_, Amendment::Method::kSuspending) == Amendment::Method::kInPlace)
      return say("writing this round with the foreign keys off");
    bool is_wider = false;
    for (const std::size_t table : suspects_.tables()) {
      is_wider = is_wider || !suspects_.is_whole(table);
      suspects_.add_whole(table, false);
    }
    return is_wider && say("comparing the changed tables whole");
  }

  // Now, rather than in the downtime.
  Result<> restore_constraints() {
    for (const std::size_t constraint : LF_TRY(ends_.area.suspended_constraints()))
      LF_TRY(ends_.area.restore_constraint(constraint, ends_.context.stop));
    return {};
  }

  const RoundEnds& ends_;
  std::unique_ptr<Amendment> amendment_;
  Suspects suspects_;
  std::string noted_;
  rows::Stretch stretch_;
  Round round_;
  std::map<std::size_t, Gathered> gathered_;  // of the tables that differ
  std::optional<std::size_t> faulty_table_;   // at which gathering failed
  Amendment::Method method_ = Amendment::Method::kInPlace;
};

std::string describe_columns(const catalog::Table& now, const rows::TargetTable& planned) {
  for (const rows::TargetColumn& column : planned.columns) {
    const catalog::Column* found = now.find_column(column.source_name);
    if (found == nullptr) return std::format("has lost its column {}", column.source_name);
    if (found->type.declared != column.source_type.declared)
      return std::format("now has the type {} in its column {}", found->type.declared, column.source_name);
  }
  for (const catalog::Column& column : now.columns) {
    if (!std::ranges::contains(planned.columns, column.name, &rows::TargetColumn::source_name))
      return std::format("has a new column, {}", column.name);
  }
  return {};
}

std::string describe_new_definitions(const catalog::Estate& estate, const Plan& plan) {
  for (const rows::TargetTable& planned : plan.blueprint.tables) {
    const auto now = std::ranges::find(estate.tables, planned.source_name, &catalog::Table::name);
    const std::string how = now == estate.tables.end() ? "is gone" : describe_columns(*now, planned);
    if (!how.empty()) return std::format("table {} {}", to_string(planned.source_name), how);
  }
  for (const catalog::Table& table : estate.tables) {
    if (!std::ranges::contains(plan.blueprint.tables, table.name, &rows::TargetTable::source_name) &&
        !std::ranges::contains(plan.objects, to_string(table.name), &PlannedObject::name)) {
      return std::format("table {} is new", to_string(table.name));
    }
  }
  return "an index, a constraint, a default, a grant or some code is not as it was planned";
}
}  // namespace

Result<rows::ChangeLog*> log_of(rows::Source& source) {
  if (rows::ChangeLog* log = change_log_of(source)) return log;
  return with_hint(fail(Failure::kBadInput, "cannot follow an export, which has no log"),
                   "Put a newer export in its place, and run `landfall repair`.");
}

Result<> check_definitions(const rows::Source& source, const Plan& plan) {
  if (hash_definitions(source.estate()) == plan.definitions_hash) return {};
  return with_hint(fail(Failure::kFailed, "DDL has changed the source's definitions: {}",
                        describe_new_definitions(source.estate(), plan)),
                   "Undo the change and follow again, or run `landfall discard` and migrate again.");
}

Result<Round> run_round(const Context& context, rows::Source& source, const Plan& plan, bool is_fresh) {
  const auto area = context.target.open(plan.blueprint);
  const RoundEnds ends{context, plan, source, *LF_TRY(log_of(source)), *area};
  std::unique_ptr<Amendment> amendment = LF_TRY(LF_TRY(amendable(*area))->begin_amendment(context.stop));
  Result<Round> round = amendment ? Rounder(ends, std::move(amendment)).run(is_fresh) : Round{End::kStoodBack};
  ends.log.rest();
  if (round && round->end == End::kStoodBack) ends.log.step_aside();
  return round;
}

Result<Round> measure_lag(const Context& context, rows::Source& source, const Plan& plan) {
  const auto area = LF_TRY(open_area(context, plan));
  const RoundEnds ends{context, plan, source, *LF_TRY(log_of(source)), *area};
  Result<Round> round =
      Rounder(ends, LF_TRY(LF_TRY(amendable(*area))->begin_claimed_amendment(context.stop))).measure();
  ends.log.step_aside();
  return round;
}
}  // namespace landfall::stages

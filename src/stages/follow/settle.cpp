#include "stages/follow/settle.h"

#include <charconv>

#include "base/quantities.h"
#include "stages/follow/round.h"
#include "stages/step_runner.h"

namespace landfall::stages {
namespace {
constexpr std::string_view kChainNotice = "since the full verification, ";

Result<Chain> linked_chain(rows::StagingArea& area, const Verification& verification, const std::string& start) {
  Chain chain = LF_TRY(parse_chain(LF_TRY(area.note(kChainNote))))
                    .value_or(Chain{start, start.empty() ? "the log was not marked before the load" : ""});
  LF_TRY(link_chain(chain, area, verification));
  return chain;
}

std::unexpected<Error> deny_broken(std::string_view why) {
  return with_hint(fail(Failure::kDenied, "the chain of verified changes is broken: {}", why),
                   "Run `landfall follow`, which mends it with a full pass.");
}

rows::Hash hash_in(std::string_view hex) {
  constexpr std::size_t kHalf = 16;
  rows::Hash hash;
  if (hex.size() != 2 * kHalf) return hash;
  std::from_chars(hex.begin(), hex.begin() + kHalf, hash.high, 16);
  std::from_chars(hex.begin() + kHalf, hex.end(), hash.low, 16);
  return hash;
}

void add_delta(TableVerification& table, const TableDelta& delta) {
  rows::Hash sum = hash_in(table.digest);
  table.digest = to_string(sum += delta.digest.sum);
  table.source_rows += delta.digest.rows;
  table.target_rows += delta.digest.rows;
  table.ruled_values += delta.ruled_values;
}

// The verification lists only the stored columns.
void add_column_counts(TableVerification& table, const rows::TargetTable& planned, const TableDelta& delta) {
  for (std::size_t i = 0; i < delta.columns.size(); ++i) {
    const auto counts = std::ranges::find(table.columns, planned.columns[i].source_name, &ColumnCounts::name);
    if (counts == table.columns.end()) continue;
    counts->source_nulls += delta.columns[i].nulls;
    counts->target_nulls += delta.columns[i].nulls;
    counts->source_empty += delta.columns[i].empty;
    counts->target_empty += delta.columns[i].empty;
  }
}

// Returns what is wrong, if anything is.
Result<std::string> rebuild_after_changes(const Context& context, const Plan& plan, rows::StagingArea& area,
                                          const Verification& verification, const Chain& chain) {
  constexpr std::uint64_t kShareThatDatesStatistics = 10;
  for (const std::size_t constraint : LF_TRY(area.suspended_constraints()))
    LF_TRY(area.restore_constraint(constraint, context.stop));
  if (!LF_TRY(area.suspended_constraints()).empty()) return "the source's rows break a foreign key";
  for (const auto& [table, delta] : chain.deltas) {
    if (delta.written * kShareThatDatesStatistics > verification.tables[table].target_rows)
      LF_TRY(area.gather_statistics(table, context.stop));
  }
  StepRunner runner(context, plan, area);
  LF_TRY(runner.run(catalog::Phase::kRefresh, StepRunner::Order::kOneByOne, "filling materialized views"));
  for (const auto& [step, reason] : runner.rejections())
    return std::format("{}: {}", describe_step(plan, step), reason);
  for (const rows::Defect& defect : LF_TRY(area.find_defects(context.stop)))
    return std::format("{}.{}: {}", defect.object.schema, defect.object.name, defect.message);
  return "";
}
}  // namespace

Result<bool> relink(const Context& context, const Plan& plan, const Verification& verification,
                    const std::string& start) {
  const auto area = context.target.open(plan.blueprint);
  const auto amendment = LF_TRY(LF_TRY(amendable(*area))->begin_amendment(context.stop));
  if (!amendment) return false;
  LF_TRY(amendment->commit(kChainNote, to_json(LF_TRY(linked_chain(*area, verification, start)))));
  return true;
}

Result<Chain> claim_and_relink(const Context& context, const Plan& plan, const Verification& verification,
                               const std::string& start) {
  const auto area = LF_TRY(open_area(context, plan));
  Chain chain = LF_TRY(linked_chain(*area, verification, start));
  LF_TRY(area->put_note(kChainNote, to_json(chain)));
  return chain;
}

Result<> restart_chain(const Context& context, const Plan& plan, const std::string& position,
                       const std::string& broken) {
  const auto area = LF_TRY(open_area(context, plan));
  LF_TRY(area->put_note(kChainNote, to_json(Chain{position, broken})));
  LF_TRY(area->make_durable());
  return {};
}

Result<bool> check_no_lag(const Context& context, rows::Source& source, const Plan& plan) {
  if (change_log_of(source) == nullptr) return false;
  const std::optional<Chain> chain = LF_TRY(parse_chain(LF_TRY(context.target.open(plan.blueprint)->note(kChainNote))));
  if (!chain || chain->position.empty()) return false;
  LF_TRY(check_definitions(source, plan).transform_error([](Error error) {
    error.failure = Failure::kDenied;
    return error;
  }));
  const Activity activity(context.progress, "looking for writes in the source's log", 0, Progress::Unit::kSteps);
  const Round round = LF_TRY(measure_lag(context, source, plan));
  if (round.end != Round::End::kDone) return deny_broken(round.reason);
  if (round.is_caught_up()) return true;
  return with_hint(round.rows > 0
                       ? fail(Failure::kDenied, "the source has changed since it was verified: staging lags by {}",
                              counted(round.rows, "row"))
                       : fail(Failure::kDenied, "the source has not yet written out its log, so the lag is not known"),
                   "Stop the writes to the source, and let `landfall follow` run until the lag is zero.");
}

Result<Verification> fold_chain(const Context& context, const Plan& plan, Verification verification,
                                const Chain& chain) {
  if (!chain.broken.empty()) return deny_broken(chain.broken);
  if (chain.deltas.empty()) return verification;
  const auto area = LF_TRY(open_area(context, plan));
  Chain failed = chain;
  failed.broken = LF_TRY(rebuild_after_changes(context, plan, *area, verification, chain));
  verification.target_fingerprint = LF_TRY(area->fingerprint());
  if (failed.broken.empty() && hash_marks(LF_TRY(area->table_marks())) != chain.marks)
    failed.broken = "the staged rows changed while it was being checked";
  if (!failed.broken.empty()) LF_TRY(area->put_note(kChainNote, to_json(failed)));
  LF_TRY(area->make_durable());
  if (!failed.broken.empty()) return deny_broken(failed.broken);

  for (const auto& [table, delta] : chain.deltas) {
    add_delta(verification.tables[table], delta);
    add_column_counts(verification.tables[table], plan.blueprint.tables[table], delta);
  }
  std::erase_if(verification.notices,
                [](const rows::Notice& notice) { return notice.message.starts_with(kChainNotice); });
  verification.notices.push_back(
      {.message =
           std::format("{}{} were followed and verified in an unbroken chain of {}, whose head is {}", kChainNotice,
                       counted(chain.rows, "changed row"), counted(chain.links, "link"), chain.head),
       .hint = "Counts and digests include them. The sample rows are as the full verification saw them."});
  return verification;
}
}  // namespace landfall::stages

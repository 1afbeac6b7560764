#include "stages/cutover/cutover.h"

#include <set>

#include "base/quantities.h"
#include "base/stopwatch.h"
#include "base/strings.h"
#include "stages/follow/settle.h"
#include "stages/schema/schema.h"
#include "stages/verify/reading.h"

namespace landfall::stages {
namespace {
using rows::Placement;

Result<> check_evidence(const Plan& plan, const Verification& verification) {
  LF_TRY(check_hashes(plan));
  if (verification.run != plan.blueprint.run || verification.plan_hash != plan.plan_hash ||
      verification.code_hash != plan.code_hash || verification.tables.size() != plan.blueprint.tables.size()) {
    return fail(Failure::kDenied, "the verification is not of the plan of run {}", plan.blueprint.run);
  }
  if (!verification.passed()) return fail(Failure::kDenied, "run {} has not passed verification", plan.blueprint.run);
  return {};
}

Result<> check_receipts(const Plan& plan, rows::StagingArea& area) {
  std::set<std::pair<std::size_t, std::size_t>> loaded;
  for (const rows::Receipt& receipt : LF_TRY(area.receipts())) loaded.emplace(receipt.table, receipt.chunk);
  for (const PlannedChunk& chunk : plan.chunks) {
    if (loaded.contains({chunk.table, chunk.source.index})) continue;
    return fail(Failure::kDenied, "run {} no longer has its receipts for table {}", plan.blueprint.run,
                to_string(plan.blueprint.tables[chunk.table].source_name));
  }
  return {};
}

std::uint64_t count_rows(const Verification& verification) {
  std::uint64_t rows = 0;
  for (const TableVerification& table : verification.tables) rows += table.target_rows;
  return rows;
}

bool is_as_verified(const TableVerification& verified, const Summary& now) {
  const rows::Digest digest = now.digests.total();
  return digest.rows == verified.target_rows && to_string(digest.sum) == verified.digest;
}

// Empty if the table is as it was verified.
std::string describe_writes(const TableVerification& verified, const Result<Summary>& now) {
  if (!now) return std::format("table {} could not be compared: {}", verified.target_name, now.error().message);
  if (is_as_verified(verified, *now)) return {};
  return std::format("table {} has been written to: it had {} and has {}", verified.target_name,
                     counted(verified.target_rows, "row"), grouped(now->digests.total().rows));
}

// For a database whose own marker cannot tell, which may only be because something else on its server was written to.
Result<> compare_source_again(const Context& context, rows::Source& source, const Plan& plan,
                              const Verification& verification) {
  const auto changed = [](std::string_view how) {
    return fail(Failure::kDenied, "the source has changed since it was verified: {}", how);
  };
  if (hash_definitions(source.estate()) != plan.definitions_hash) return changed("its definitions differ");
  const Activity activity(context.progress, "looking for writes to the source", count_rows(verification),
                          Progress::Unit::kRows);
  const Reading reading = LF_TRY(read_ends(context, plan, LF_TRY(source_ends(context, source, plan))));
  for (std::size_t table = 0; table < reading.summaries.size(); ++table) {
    if (!reading.summaries[table]) return std::unexpected(reading.summaries[table].error());
    if (is_as_verified(verification.tables[table], *reading.summaries[table])) continue;
    return changed(std::format("table {} has been written to", verification.tables[table].name));
  }
  return {};
}
}  // namespace

Result<Placement> find_placement(const Context& context, const Plan& plan) {
  return context.target.open(plan.blueprint)->placement();
}

Result<> check_gate(const Context& context, rows::Source& source, const Plan& plan, const Verification& verification) {
  LF_TRY(check_evidence(plan, verification));
  if (!source.is_live() && !LF_TRY(source.is_unchanged_since(verification.source_fingerprint))) {
    return fail(Failure::kDenied, "the source has changed since it was verified");
  }
  const auto area = context.target.open(plan.blueprint);
  if (LF_TRY(area->placement()) != Placement::kStaged ||
      LF_TRY(area->fingerprint()) != verification.target_fingerprint) {
    return fail(Failure::kDenied, "the target has changed since it was verified");
  }
  LF_TRY(check_receipts(plan, *area));
  const std::string obstacles = LF_TRY(describe_obstacles(context, plan));
  if (obstacles.empty()) return {};
  return with_hint(fail(Failure::kFailed, "cannot cut over run {}: {}", plan.blueprint.run, obstacles),
                   "The run stays staged and verified. Mend that, and run this command again.");
}

Result<CutoverEvidence> cut_over(const Context& context, rows::Source& source, const Plan& plan,
                                 const Verification& verification) {
  const Stopwatch stopwatch;
  const auto area = LF_TRY(open_area(context, plan, {Placement::kStaged, Placement::kLive}));
  if (LF_TRY(area->placement()) == Placement::kStaged) {
    LF_TRY(check_gate(context, source, plan, verification));
    if (source.is_live()) {
      if (!LF_TRY(check_no_lag(context, source, plan)) &&
          !LF_TRY(source.is_unchanged_since(verification.source_fingerprint)))
        LF_TRY(compare_source_again(context, source, plan, verification));
      LF_TRY(follow_sequences(context, source, plan, *area));
    }
    LF_TRY(advance_sequences(context, plan, *area));
  }
  CutoverEvidence evidence{.notes = LF_TRY(area->go_live(verification.target_fingerprint, context.stop))};
  for (const catalog::TargetSchema& schema : plan.blueprint.schemas) evidence.schemas.push_back(schema.live);
  evidence.seconds = stopwatch.seconds();
  return evidence;
}

Result<std::vector<std::string>> find_losses(const Context& context, const Plan& plan,
                                             const Verification& verification) {
  LF_TRY(check_evidence(plan, verification));
  const auto area = LF_TRY(open_area(context, plan, {Placement::kLive, Placement::kRolledBack}));
  const Activity activity(context.progress, "looking for writes", count_rows(verification), Progress::Unit::kRows);
  const auto summaries = LF_TRY(read_ends(context, plan, LF_TRY(target_ends(context, *area, plan)))).summaries;

  std::vector<std::string> losses;
  for (std::size_t table = 0; table < summaries.size(); ++table) {
    std::string writes = describe_writes(verification.tables[table], summaries[table]);
    if (!writes.empty()) losses.push_back(std::move(writes));
  }
  losses.append_range(LF_TRY(area->additions()));
  return losses;
}

Result<RollbackEvidence> roll_back(const Context& context, const Plan& plan, const Verification& verification,
                                   bool accept_losses) {
  const auto area = LF_TRY(open_area(context, plan, {Placement::kLive, Placement::kRolledBack}));
  RollbackEvidence evidence{LF_TRY(find_losses(context, plan, verification))};
  if (!evidence.losses.empty() && !accept_losses && LF_TRY(area->placement()) == Placement::kLive) {
    return with_hint(
        fail(Failure::kDenied, "a rollback would lose what was done since cutover: {}", join(evidence.losses, "; ")),
        "None of this is carried back to the source. It stays in the staging schemas until they are discarded.");
  }
  LF_TRY(area->withdraw(context.stop));
  // A table may have been written to after it was read, and `discard` must then ask too.
  if (evidence.losses.empty()) evidence.losses = LF_TRY(find_losses(context, plan, verification));
  return evidence;
}

Result<> discard(const Context& context, const Plan& plan) {
  LF_TRY(context.target.claim());
  return context.target.open(plan.blueprint)->discard(context.stop);
}
}  // namespace landfall::stages

#include "stages/revise/revise.h"

#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "compiler/install/diagnostics.h"
#include "rows/revision.h"

namespace landfall::stages {
namespace {
// A live source's sequences move on between two plans. That is no reason to make them, or their tables, again: repair
// and cutover set their positions.
std::optional<std::string> without_positions(const catalog::Step& step) {
  if (step.phase != catalog::Phase::kDefine) return std::nullopt;
  static const RE2 kPosition(R"(\s*\bSTART (WITH )?-?\d+|\nSELECT setval\(.*)");
  std::string sql = step.sql;
  RE2::GlobalReplace(&sql, kPosition, "");
  return sql;
}

void keep_sequence_positions(const Plan& earlier, Plan& fresh) {
  using Kind = catalog::Creation::Kind;
  const auto defines_storage = [](const catalog::Step& step) {
    return !step.creates.empty() && (step.creates[0].kind == Kind::kTable || step.creates[0].kind == Kind::kSequence);
  };
  std::map<std::string, const catalog::Step*> known;
  for (const catalog::Step& step : earlier.blueprint.steps) {
    if (const auto sql = without_positions(step); sql && defines_storage(step)) known[*sql] = &step;
  }
  for (catalog::Step& step : fresh.blueprint.steps) {
    if (const auto sql = without_positions(step); sql && known.contains(*sql)) step.sql = known.at(*sql)->sql;
  }
}

// A table that stays has receipts for the chunks that it was loaded in.
void keep_chunks(const Plan& earlier, Plan& fresh) {
  const auto layout = [](const rows::TargetColumn& column) {
    return std::tie(column.target.name, column.target.type.sql);
  };
  std::map<catalog::TargetName, std::size_t> positions;
  for (std::size_t table = 0; table < fresh.blueprint.tables.size(); ++table)
    positions[fresh.blueprint.tables[table].name] = table;
  std::set<std::size_t> kept;
  std::vector<PlannedChunk> chunks;
  for (const PlannedChunk& chunk : earlier.chunks) {
    const rows::TargetTable& table = earlier.blueprint.tables[chunk.table];
    const auto same = positions.find(table.name);
    if (same == positions.end() ||
        !std::ranges::equal(table.columns, fresh.blueprint.tables[same->second].columns, {}, layout, layout)) {
      continue;
    }
    kept.insert(same->second);
    chunks.push_back({same->second, chunk.source});
  }
  std::erase_if(fresh.chunks, [&](const PlannedChunk& chunk) { return kept.contains(chunk.table); });
  fresh.chunks.append_range(chunks);
  const std::vector<std::uint64_t> bytes = estimate_table_bytes(fresh);
  std::ranges::stable_sort(fresh.chunks, std::greater(), [&](const PlannedChunk& chunk) { return bytes[chunk.table]; });
}

// Nothing could take back what such a step did, or tell that a revision had dropped it.
std::map<std::size_t, std::string> find_opaque_overrides(const Plan& plan) {
  std::set<std::optional<std::size_t>> with_creations;
  for (const catalog::Step& step : plan.blueprint.steps) {
    if (!step.creates.empty()) with_creations.insert(step.object);
  }
  const auto says_overridden = [](const std::string& reason) { return reason.starts_with(install::kOverridden.code); };
  std::map<std::size_t, std::string> opaque;
  for (std::size_t step = 0; step < plan.blueprint.steps.size(); ++step) {
    const std::optional<std::size_t>& object = plan.blueprint.steps[step].object;
    if (object && !with_creations.contains(object) &&
        std::ranges::any_of(plan.objects[*object].reasons, says_overridden))
      opaque[step] = plan.objects[*object].name;
  }
  return opaque;
}

std::unexpected<Error> cannot_revise(const Plan& plan, std::string_view why) {
  return with_hint(fail(Failure::kDenied, "cannot change the plan of run {}: {}", plan.blueprint.run, why),
                   "Undo the change to go on with this run, or run `landfall discard` and migrate again.");
}
}  // namespace

Result<Plan> revise_plan(const Context& context, const Plan& earlier, Plan fresh) {
  const auto area = context.target.open(earlier.blueprint);
  for (const auto& [step, name] : find_opaque_overrides(earlier)) {
    if (LF_TRY(area->placement()) == rows::Placement::kAbsent) break;
    const std::map<std::size_t, rows::StepOutcome> outcomes = LF_TRY(area->step_outcomes());
    if (outcomes.contains(step) && outcomes.at(step).status == rows::StepOutcome::Status::kDone)
      return cannot_revise(earlier, std::format("the override of {} has done more than define objects", name));
  }
  if (fresh.definitions_hash != earlier.definitions_hash)
    return cannot_revise(earlier, "the source's definitions have changed");
  if (!earlier.snapshot.empty()) keep_sequence_positions(earlier, fresh);
  keep_chunks(earlier, fresh);
  set_hashes(fresh);
  return fresh;
}

Result<> apply_revision(const Context& context, const Plan& earlier, const Plan& revised) {
  const auto area = LF_TRY(open_area(context, revised, {rows::Placement::kAbsent, rows::Placement::kStaged}));
  if (LF_TRY(area->placement()) == rows::Placement::kAbsent) return {};
  auto* revisable = dynamic_cast<rows::Revisable*>(area.get());
  if (revisable == nullptr) return cannot_revise(earlier, "this kind of target takes one plan for each run");
  return revisable->revise(earlier.blueprint, earlier.plan_hash + earlier.code_hash,
                           revised.plan_hash + revised.code_hash, context.stop);
}
}  // namespace landfall::stages

#include "stages/compare/probes.h"

#include <numeric>
#include <ranges>

#include "base/strings.h"
#include "stages/compare/calls_file.h"

namespace landfall::stages {
namespace {
// Rows in all, in the tables that are read around every call.
constexpr std::uint64_t kWatchedRows = 50'000;

bool is_moved_routine(const PlannedObject& object) {
  return is_one_of(object.kind, {"function", "procedure"}) && object.status != "refused";
}

// The user may leave out the owner, and write it in any case.
bool is_named(std::string_view full, std::string_view given) {
  return equals_ignoring_case(full, given) || to_lower(full).ends_with("." + to_lower(given));
}

class ProbePlanner {
 public:
  ProbePlanner(const Plan& plan, const Dialects& dialects) : plan_(plan), dialects_(dialects) {
    for (const catalog::Step& step : plan.blueprint.steps) {
      for (const catalog::Creation& creation : step.creates) {
        const bool is_wanted =
            creation.kind == catalog::Creation::Kind::kView || creation.kind == catalog::Creation::Kind::kRoutine;
        if (step.object && is_wanted) created_[*step.object].push_back(creation.object);
      }
    }
  }

  void add_views(Probes& all) const {
    for (std::size_t i = 0; i < plan_.objects.size(); ++i) {
      const PlannedObject& object = plan_.objects[i];
      const std::optional<catalog::TargetName> target = target_of(i);
      if (!object.kind.ends_with("view") || object.status == "refused" || !target) continue;
      const std::size_t dot = object.name.find('.');
      const catalog::Name name{dot == std::string::npos ? "" : object.name.substr(0, dot), object.name.substr(dot + 1)};
      all.probes.push_back(
          {object.name,
           true,
           {dialects_.source.selection(name, {}), dialects_.target.selection({target->schema, target->name}, {})}});
    }
  }

  Result<> add_calls(const CallsFile& file, const Verification& verification, Probes& all) {
    ignored_ = file.ignored;
    for (const std::string& pattern : ignored_) {
      const auto has_it = [&](const rows::TargetTable& table) {
        return std::ranges::any_of(table.columns,
                                   [&](const auto& column) { return is_named(name_of(table, column), pattern); });
      };
      if (std::ranges::none_of(tables(), has_it))
        return fail(Failure::kBadInput, "there is no column \"{}\" to ignore", pattern);
    }
    std::vector<std::size_t> by_size(std::from_range, std::views::iota(0UZ, tables().size()));
    std::ranges::stable_sort(by_size, {}, [&](std::size_t table) { return verification.tables[table].target_rows; });
    std::vector<std::size_t> small;
    for (std::uint64_t rows = 0; const std::size_t table : by_size) {
      rows += verification.tables[table].target_rows + 1;
      if (rows <= kWatchedRows) small.push_back(table);
      if (rows > kWatchedRows) all.unwatched_tables.push_back(verification.tables[table].name);
    }
    for (const ListedCall& call : file.calls) {
      Result<Probe> probe = plan_call(call, small);
      if (!probe) return fail(Failure::kBadInput, "{}: {}", call.place, probe.error().message);
      all.probes.push_back(*std::move(probe));
    }
    return {};
  }

 private:
  [[nodiscard]] const std::vector<rows::TargetTable>& tables() const { return plan_.blueprint.tables; }
  static std::string name_of(const rows::TargetTable& table, const rows::TargetColumn& column) {
    return to_string(table.source_name) + "." + column.source_name;
  }

  // The plan does not say what an override creates, but it keeps the name that conversion gives. A wrong guess is an
  // unknown name, which counts as a difference.
  [[nodiscard]] std::optional<catalog::TargetName> overridden_target(const PlannedObject& object) const {
    if (object.status == "refused") return std::nullopt;
    const auto parts = std::views::split(to_lower(object.name), '.') | std::ranges::to<std::vector<std::string>>();
    if (parts.empty()) return std::nullopt;
    const std::string& holder = parts[parts.size() > 1 ? parts.size() - 2 : 0];
    const bool is_schema =
        parts.size() > 1 && std::ranges::contains(plan_.blueprint.schemas, holder, &catalog::TargetSchema::live);
    return catalog::TargetName{is_schema ? holder : "public", parts.back()};
  }

  // An object may bring helpers along, which have other names.
  [[nodiscard]] std::optional<catalog::TargetName> target_of(std::size_t object) const {
    if (!created_.contains(object)) return overridden_target(plan_.objects[object]);
    const std::vector<catalog::TargetName>& names = created_.at(object);
    const auto own =
        std::ranges::find_if(names, [&](const auto& each) { return is_named(plan_.objects[object].name, each.name); });
    return own != names.end() ? *own : names.back();
  }

  // Overloads have one name.
  Result<std::size_t> find_routine(const std::string& name) const {
    std::optional<std::size_t> found;
    for (std::size_t i = 0; i < plan_.objects.size(); ++i) {
      const PlannedObject& object = plan_.objects[i];
      if (!is_one_of(object.kind, {"function", "procedure"}) || !is_named(object.name, name)) continue;
      if (object.name == name) return i;
      if (found && plan_.objects[*found].name != object.name)
        return fail(Failure::kBadInput, "\"{}\" may be {} or {}", name, plan_.objects[*found].name, object.name);
      found = found.value_or(i);
    }
    if (found) return *found;
    return fail(Failure::kBadInput, "the run has no function or procedure \"{}\"", name);
  }

  [[nodiscard]] WatchedRows watch(const rows::TargetTable& table) const {
    std::vector<catalog::Column> source;
    std::vector<catalog::Column> target;
    for (const rows::TargetColumn& column : table.columns) {
      if (std::ranges::any_of(ignored_, [&](const auto& pattern) { return is_named(name_of(table, column), pattern); }))
        continue;
      source.push_back({column.source_name, column.source_type});
      target.push_back({column.target.name});
    }
    if (source.empty()) return {};
    return {to_string(table.source_name),
            {dialects_.source.selection(table.source_name, source),
             dialects_.target.selection({table.name.schema, table.name.name}, target)}};
  }

  Result<Probe> plan_call(const ListedCall& call, std::vector<std::size_t> watched) const {
    Probe probe{.name = call.name, .statement = {call.source, call.target}};
    for (const std::string& name : call.exercises)
      probe.exercises.push_back(plan_.objects[LF_TRY(find_routine(name))].name);
    for (const std::string& name : call.writes) {
      const auto table =
          std::ranges::find_if(tables(), [&](const auto& each) { return is_named(to_string(each.source_name), name); });
      if (table == tables().end()) return fail(Failure::kBadInput, "the run has no table \"{}\"", name);
      const std::size_t index = table - tables().begin();
      if (!std::ranges::contains(watched, index)) watched.push_back(index);
    }
    for (const std::size_t table : watched) probe.watched.push_back(watch(tables()[table]));
    std::erase_if(probe.watched, [](const WatchedRows& each) { return each.table.empty(); });
    if (probe.name.empty())
      probe.name = std::format("{} at {}", call.routine.empty() ? "the call" : call.routine, call.place);
    if (call.routine.empty()) return probe;

    const std::size_t routine = LF_TRY(find_routine(call.routine));
    const PlannedObject& object = plan_.objects[routine];
    probe.exercises.push_back(object.name);
    rows::TrialCall trial{std::views::split(object.name, '.') | std::ranges::to<std::vector<std::string>>(),
                          call.arguments, object.kind == "function", !call.writes.empty()};
    if (call.source.empty()) probe.statement.source = LF_TRY(dialects_.source.call(trial));
    if (!call.target.empty()) return probe;
    const std::optional<catalog::TargetName> target = target_of(routine);
    if (!target)
      return fail(Failure::kBadInput, "{} {} was not moved, so the call needs a target statement", object.kind,
                  object.name);
    trial.name = {target->schema, target->name};
    probe.statement.target = LF_TRY(dialects_.target.call(trial));
    return probe;
  }

  const Plan& plan_;
  const Dialects& dialects_;
  std::map<std::size_t, std::vector<catalog::TargetName>> created_;  // by object
  std::vector<std::string> ignored_;
};
}  // namespace

Result<Probes> plan_probes(const Plan& plan, const Verification& verification, const Dialects& dialects,
                           const std::string& calls_path) {
  ProbePlanner planner(plan, dialects);
  Probes probes;
  planner.add_views(probes);
  if (!calls_path.empty()) LF_TRY(planner.add_calls(LF_TRY(read_calls_file(calls_path)), verification, probes));
  return probes;
}

std::vector<std::string> routines_of(const Plan& plan) {
  std::vector<std::string> names;
  for (const PlannedObject& object : plan.objects | std::views::filter(is_moved_routine)) names.push_back(object.name);
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  return names;
}
}  // namespace landfall::stages

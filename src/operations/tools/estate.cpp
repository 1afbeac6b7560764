#include "operations/tools/estate.h"

#include "base/json.h"
#include "base/strings.h"
#include "compiler/convert.h"
#include "control/policy.h"
#include "operations/ends.h"
#include "operations/run_settings.h"
#include "operations/settings.h"
#include "operations/tools/memory.h"

namespace landfall::operations::tools {
namespace {
// A small estate is read afresh each time.
constexpr std::chrono::seconds kWorthKeeping{2};

Result<std::string> key_of(const Arguments& settings) {
  return LF_TRY(source_address(settings)) + " " + LF_TRY(hash_settings(settings));
}
}  // namespace

Result<std::optional<Migration>> current_run(const Call& call) {
  if (!LF_TRY(call.workspace->store().latest_run())) return std::nullopt;
  Migration migration = LF_TRY(Migration::open(call));
  if (migration.state() == control::RunState::kDiscarded || !migration.check_given_source()) return std::nullopt;
  return migration;
}

Result<Arguments> settings_of(const Call& call) {
  const std::optional<Migration> migration = LF_TRY(current_run(call));
  if (migration) return migration->settings();
  if (call.arguments.has(kSource)) return call.arguments;
  return with_hint(fail(Failure::kBadInput, "landfall was started with no source"),
                   "Its operator gives --source SRC, or sets \"source\" in landfall.yaml.");
}

Result<std::shared_ptr<const catalog::Estate>> estate_of(const Call& call, const Arguments& settings) {
  const auto read = [&]() -> Result<std::shared_ptr<const catalog::Estate>> {
    const Activity activity(call.caller.progress(), "reading the source's definitions", 0, Progress::Unit::kSteps);
    return std::make_shared<const catalog::Estate>(LF_TRY(open_source(call, settings, ""))->estate());
  };
  return memory_of(call)->recall<const catalog::Estate>("estate", LF_TRY(key_of(settings)), read, kWorthKeeping);
}

Result<compiler::Options> options_of(const Call& call, const Arguments& settings) {
  compiler::Options options = LF_TRY(compiler_options(settings));
  options.types.from_data = LF_TRY(types_chosen_from_data(call.workspace));
  return options;
}

Result<std::shared_ptr<const catalog::Conversion>> conversion_of(const Call& call, const Arguments& settings) {
  const compiler::Options options = LF_TRY(options_of(call, settings));
  const auto convert = [&]() -> Result<std::shared_ptr<const catalog::Conversion>> {
    const auto estate = LF_TRY(estate_of(call, settings));
    const Activity activity(call.caller.progress(), "converting", 0, Progress::Unit::kSteps);
    return std::make_shared<const catalog::Conversion>(LF_TRY(compiler::convert(*estate, options)));
  };
  const std::string key = LF_TRY(key_of(settings)) + to_text(options.types.from_data);
  return memory_of(call)->recall<const catalog::Conversion>("conversion", key, convert, kWorthKeeping);
}

Result<std::shared_ptr<const stages::Plan>> plan_of(const Call& call, const Migration& migration) {
  const auto read = [&]() -> Result<std::shared_ptr<const stages::Plan>> {
    if (LF_TRY(migration.kept(evidence::kPlan)).empty())
      return fail(Failure::kBadInput, "run {} has not been planned yet", migration.run().id);
    return std::make_shared<const stages::Plan>(LF_TRY(migration.read<stages::Plan>(evidence::kPlan)));
  };
  // A plan changes only together with the run's state.
  const std::size_t events = LF_TRY(call.workspace->store().events(migration.run())).size();
  return memory_of(call)->recall<const stages::Plan>("plan", std::format("{} {}", migration.run().id, events), read);
}

Result<Mask> mask_of(const Call& call) {
  const auto run = LF_TRY(call.workspace->store().latest_run());
  const std::string key =
      to_text({run ? run->id : "", run ? to_string(run->state) : "", std::to_underlying(call.ceiling),
               call.governance->personal_columns, call.arguments.text(kPacks)});
  const auto make = [&]() -> Result<std::shared_ptr<Mask>> { return std::make_shared<Mask>(LF_TRY(Mask::of(call))); };
  return *LF_TRY(memory_of(call)->recall<Mask>("mask", key, make));
}

catalog::Hides source_hides(Mask mask) {
  return [mask = std::move(mask)](const catalog::Name& table, const std::string& column) {
    return mask.hides_column(to_string(table), column);
  };
}

Result<catalog::Name> find_name(std::span<const catalog::Name> names, std::string_view wanted, std::string_view what) {
  std::set<catalog::Name> exact;
  std::set<catalog::Name> alike;
  for (const catalog::Name& name : names) {
    const std::string whole = to_string(name);
    if (whole == wanted) return name;
    if (name.name == wanted) exact.insert(name);
    if (equals_ignoring_case(whole, wanted) || equals_ignoring_case(name.name, wanted)) alike.insert(name);
  }
  const std::set<catalog::Name>& found = exact.empty() ? alike : exact;
  if (found.size() == 1) return *found.begin();
  if (found.empty()) {
    return with_hint(fail(Failure::kBadInput, "there is no {} \"{:.200}\"", what, wanted),
                     "source_describe lists them.");
  }
  return fail(Failure::kBadInput, "\"{}\" could be {} or {}", wanted, to_string(*found.begin()),
              to_string(*found.rbegin()));
}

Result<std::size_t> find_table(const catalog::Estate& estate, std::string_view wanted) {
  std::vector<catalog::Name> names;
  for (const catalog::Table& table : estate.tables) names.push_back(table.name);
  return std::ranges::find(names, LF_TRY(find_name(names, wanted, "table"))) - names.begin();
}
}  // namespace landfall::operations::tools

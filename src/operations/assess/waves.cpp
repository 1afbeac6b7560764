#include "operations/assess/waves.h"

#include <charconv>
#include <filesystem>

#include "base/files.h"
#include "base/quantities.h"
#include "operations/assess/assessment_folder.h"
#include "operations/console/document_cache.h"
#include "operations/settings.h"
#include "operations/table.h"
#include "report/assessment/assessment.h"

namespace landfall::operations {
namespace {
constexpr std::string_view kWavesEvidence = "waves";
constexpr Parameter kWaveNumber{
    .name = "wave", .placeholder = "N", .summary = "The wave's number", .required = true, .positional = true};

// A run keeps its own copy, so that a later assessment does not move its tables.
struct WavePlan {
  std::string source;
  std::map<std::string, std::uint32_t> tables;
  std::uint32_t count = 1;
  std::uint32_t loaded = 0;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WavePlan, source, tables, count, loaded)

Result<WavePlan> read_assessed_waves(const control::Workspace& workspace) {
  const drift::Snapshot snapshot = LF_TRY(last_assessment(workspace));
  WavePlan waves{snapshot.source};
  for (std::size_t node = 0; node < snapshot.objects.size(); ++node) {
    if (snapshot.graph.nodes[node].kind == "table")
      waves.tables.emplace(snapshot.graph.nodes[node].name, snapshot.objects[node].wave);
    waves.count = std::max(waves.count, snapshot.objects[node].wave);
  }
  return waves;
}

// The console asks at each view of the plan, and the assessment may be large.
Result<WavePlan> assessed_waves(const control::Workspace& workspace) {
  static DocumentCache<WavePlan> cache;
  const std::string path = std::format("{}/{}", assessment_folder(workspace), report::kAssessmentJson);
  return *LF_TRY(cache.get(path, file_version(path), [&] { return read_assessed_waves(workspace); }));
}

Result<WavePlan> waves_in_force(control::Workspace& workspace, std::optional<control::Run> run = {}) {
  if (!run) run = LF_TRY(workspace.store().latest_run());
  const std::string kept =
      run && !is_finished(run->state) ? LF_TRY(workspace.store().evidence(*run, kWavesEvidence)).value_or("") : "";
  if (kept.empty()) return assessed_waves(workspace);
  return nlohmann::json::parse(kept).get<WavePlan>();
}

Result<std::uint32_t> wave_number(const std::string& text, std::uint32_t count) {
  std::uint32_t number = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), number).ptr == text.data() + text.size() && number >= 1 &&
      number <= count)
    return number;
  return fail(Failure::kBadInput, "there is no wave \"{}\": the plan has {}", text, counted(count, "wave"));
}

// A hold is a file of its own, so that one can be made while a run has the workspace's lock.
std::string holds_folder(const control::Workspace& workspace) { return workspace.folder() + "/held-waves"; }
std::string hold_path(const control::Workspace& workspace, std::uint32_t wave) {
  return std::format("{}/{}", holds_folder(workspace), wave);
}

bool is_held(const control::Workspace& workspace, std::uint32_t wave) {
  return std::filesystem::exists(hold_path(workspace, wave));
}

bool has_holds(const control::Workspace& workspace) {
  return std::filesystem::exists(holds_folder(workspace)) && !std::filesystem::is_empty(holds_folder(workspace));
}

Result<> check_waves_fit(const WavePlan& waves, const Migration& migration, const stages::Plan& plan) {
  const auto stale = [](const std::string& why) {
    return with_hint(fail(Failure::kBadInput, "cannot follow the assessment's waves: {}", why),
                     "Run `landfall assess` on this source, with the same settings.");
  };
  if (waves.source != migration.run().source) return stale("it is of another source, " + waves.source);
  for (const rows::TargetTable& table : plan.blueprint.tables) {
    if (!waves.tables.contains(to_string(table.source_name)))
      return stale(std::format("it has no table \"{}\"", to_string(table.source_name)));
  }
  return {};
}

Outcome list_waves(const control::Workspace& workspace, const WavePlan& waves, std::string first_line) {
  std::vector<std::vector<std::string>> tables(waves.count + 1);
  for (const auto& [name, wave] : waves.tables) tables[wave].push_back(name);
  Outcome outcome{.data = {{"waves", Json::array()}}, .text = std::move(first_line)};
  for (std::uint32_t wave = 1; wave <= waves.count; ++wave) {
    const bool held = is_held(workspace, wave);
    outcome.data["waves"].push_back(
        {{"wave", wave}, {"loaded", wave <= waves.loaded}, {"held", held}, {"tables", tables[wave]}});
    outcome.text += std::format("  Wave {}: {}, {}{}\n", wave, counted(tables[wave].size(), "table"),
                                wave <= waves.loaded ? "loaded" : "not loaded", held ? ", held" : "");
  }
  return outcome;
}

Result<Outcome> handle_wave_list(const Call& call) {
  const WavePlan waves = LF_TRY(waves_in_force(*call.workspace));
  return list_waves(*call.workspace, waves,
                    std::format("{} of {} loaded.\n", waves.loaded, counted(waves.count, "wave")));
}

Result<Outcome> handle_wave_hold(const Call& call) {
  const WavePlan waves = LF_TRY(waves_in_force(*call.workspace));
  const std::uint32_t wave = LF_TRY(wave_number(call.arguments.text(kWaveNumber), waves.count));
  const std::optional<control::Run> run = LF_TRY(call.workspace->store().latest_run());
  if (wave <= waves.loaded || (run && run->state > control::RunState::kMigrating && !is_finished(run->state)))
    return fail(Failure::kFailed, "cannot hold wave {}: run {} has loaded it", wave, run->id);
  LF_TRY(write_file(hold_path(*call.workspace, wave), call.caller.identity().name + "\n"));
  return list_waves(*call.workspace, waves,
                    std::format("Wave {} is held: no run starts it, or any later one.\n", wave));
}

Result<Outcome> handle_wave_open(const Call& call) {
  const WavePlan waves = LF_TRY(waves_in_force(*call.workspace));
  const std::uint32_t wave = LF_TRY(wave_number(call.arguments.text(kWaveNumber), waves.count));
  std::filesystem::remove(hold_path(*call.workspace, wave));
  return list_waves(*call.workspace, waves, std::format("Wave {} is open.\n", wave));
}
}  // namespace

Result<> check_wave_argument(const Call& call) {
  if (call.given.has(kWorkers) && (call.given.has(kWave) || has_holds(*call.workspace)))
    return fail(Failure::kBadInput,
                "workers load all tables at once, so --workers cannot go with --wave or a held wave");
  if (!call.given.has(kWave)) return {};
  LF_TRY(wave_number(call.given.text(kWave), LF_TRY(waves_in_force(*call.workspace)).count));
  return {};
}

Result<bool> load_waves(Migration& migration, stages::Plan& plan, FunctionRef<Result<>()> load) {
  control::Workspace& workspace = migration.workspace();
  if (!migration.given().has(kWave) && !has_holds(workspace) && LF_TRY(migration.kept(kWavesEvidence)).empty())
    return true;
  WavePlan waves = LF_TRY(waves_in_force(workspace, migration.run()));
  LF_TRY(check_waves_fit(waves, migration, plan));
  const auto keep = [&] { return migration.keep(kWavesEvidence, to_text(nlohmann::json(waves))); };
  LF_TRY(keep());
  const std::uint32_t last =
      migration.given().has(kWave) ? LF_TRY(wave_number(migration.given().text(kWave), waves.count)) : waves.count;
  std::vector<std::vector<stages::PlannedChunk>> chunks(waves.count + 1);
  for (const stages::PlannedChunk& chunk : plan.chunks)
    chunks[waves.tables.at(to_string(plan.blueprint.tables[chunk.table].source_name))].push_back(chunk);
  for (std::uint32_t wave = waves.loaded + 1; wave <= last; ++wave) {
    if (is_held(workspace, wave)) {
      return with_hint(
          fail(Failure::kDenied, "wave {} is held; {} of {} loaded", wave, waves.loaded, counted(waves.count, "wave")),
          std::format("Open it with {}, and go on with {}.", suggest(migration, std::format("wave open {}", wave)),
                      suggest(migration, std::format("migrate --wave {}", wave))));
    }
    std::swap(plan.chunks, chunks[wave]);
    const Result<> loaded = load();
    std::swap(plan.chunks, chunks[wave]);
    LF_TRY(loaded);
    waves.loaded = wave;
    LF_TRY(keep());
  }
  return last == waves.count;
}

Result<Outcome> describe_waves(const Migration& migration) {
  const WavePlan waves = LF_TRY(waves_in_force(migration.workspace(), migration.run()));
  Outcome outcome = list_waves(migration.workspace(), waves,
                               std::format("Run {} has loaded {} of {} into staging.\n", migration.run().id,
                                           waves.loaded, counted(waves.count, "wave")));
  const std::string next =
      std::format("Nothing is verified or live yet. Go on with {}.",
                  suggest(migration, std::format("migrate --wave {}", std::min(waves.loaded + 1, waves.count))));
  outcome.data.update(LF_TRY(describe_run(migration)).data);
  outcome.data["next"] = next;
  outcome.text += next + "\n";
  return outcome;
}

Operation wave_list_operation() {
  return {
      .name = "wave list", .summary = "Show which waves are loaded, and which are held", .handler = handle_wave_list};
}

Operation wave_hold_operation() {
  return {.name = "wave hold",
          .summary = "Keep runs from starting a wave",
          .parameters = {kWaveNumber},
          .action = control::Action::kBuild,
          .handler = handle_wave_hold};
}

Operation wave_open_operation() {
  return {.name = "wave open",
          .summary = "Lift the hold on a wave",
          .parameters = {kWaveNumber},
          .action = control::Action::kBuild,
          .handler = handle_wave_open};
}
}  // namespace landfall::operations

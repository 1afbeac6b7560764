#include "operations/ends.h"

#include <algorithm>
#include <thread>

#include "operations/settings.h"
#include "sources/registry.h"
#include "stages/rules/shaped_source.h"
#include "targets/registry.h"

namespace landfall::operations {
int jobs_of(const Call& call) {
  constexpr unsigned kMostJobs = 16;  // well under a server's usual connection limit
  return call.arguments.count(kJobs).value_or(std::clamp(std::thread::hardware_concurrency(), 1U, kMostJobs));
}

Result<std::unique_ptr<rows::Source>> open_source(const Call& call, const Arguments& settings,
                                                  const std::string& snapshot) {
  const std::vector<stages::Rule> rules = LF_TRY(stages::parse_rules(settings.mapping(kRules)));
  const stages::Selection selection{settings.list(kInclude), settings.list(kExclude)};
  sources::SourceSettings how = source_settings(settings);
  how.snapshot = snapshot;
  how.portable_values = targets::engine_of(settings.text(kTarget)) != catalog::Engine::kPostgres;
  how.connections = jobs_of(call);
  how.pass_bad_dates = std::ranges::contains(rules, stages::Fault::kBadDates, &stages::Rule::fault);
  if (settings.has(kInclude) || settings.has(kExclude))
    how.takes_table = [selection](const catalog::Name& table) { return selection.takes(table); };

  std::unique_ptr<rows::Source> source = LF_TRY(sources::open_source(settings.text(kSource), how));
  if (!snapshot.empty() && source->snapshot() != snapshot) {
    call.caller.progress().note(
        "the run's snapshot of the source cannot be joined, so this goes on under a new one; if "
        "rows have changed since, verification finds them and `landfall repair` settles them");
  }
  return stages::shape_source(std::move(source), selection, rules);
}

stages::Context make_context(const Call& call, const Arguments& settings, rows::Target& target,
                             std::string scratch_folder) {
  return {.target = target,
          .progress = call.caller.progress(),
          .stop = call.caller.stop_token(),
          .jobs = jobs_of(call),
          .scratch_folder = std::move(scratch_folder),
          .chunk_bytes = settings.size(kChunkSize).value_or(target.traits().chunk_bytes),
          .source_cap = stages::Throttle(settings.size(kSourceRate).value_or(0)),
          .target_cap = stages::Throttle(settings.size(kTargetRate).value_or(0))};
}
}  // namespace landfall::operations

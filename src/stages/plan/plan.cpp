#include "stages/plan/plan.h"

#include "base/parallel.h"
#include "base/quantities.h"
#include "base/sha256.h"
#include "base/strings.h"
#include "compiler/convert.h"
#include "compiler/dblink.h"
#include "stages/convert/convert.h"
#include "stages/discover/digits.h"
#include "stages/evidence_json.h"
#include "stages/plan/blueprint.h"
#include "stages/retry.h"
#include "stages/source_tables.h"

namespace landfall::stages {
namespace {
constexpr std::size_t kRunTagLength = 8;
constexpr std::size_t kObstaclesShown = 20;

Result<std::string> free_schema_name(rows::Target& target, const std::string& wanted) {
  std::string name = wanted;
  for (int number = 2; LF_TRY(target.has_schema(name)); ++number) name = std::format("{}_{}", wanted, number);
  return name;
}

// Larger ones than the user chose, if the target takes only so many for one table.
Result<std::vector<rows::Chunk>> split_table(const Context& context, rows::Source& source, std::size_t table) {
  const rows::TargetTraits traits = context.target.traits();
  const std::size_t most =
      source.estate().tables[table].partitioning ? traits.most_chunks_if_partitioned : traits.most_chunks;
  for (std::uint64_t bytes = context.chunk_bytes;;) {
    std::vector<rows::Chunk> chunks = LF_TRY(source.chunks(table, bytes));
    if (chunks.size() <= most) return chunks;
    // A source may not be able to join its files or partitions. Then one chunk for each is the fewest.
    if (std::ranges::all_of(chunks, [&](const rows::Chunk& chunk) { return chunk.estimated_bytes < bytes / 2; }))
      return chunks;
    bytes *= chunks.size() / most + 1;
  }
}

Result<std::vector<PlannedChunk>> plan_chunks(const Context& context, rows::Source& source,
                                              const std::vector<rows::TargetTable>& tables) {
  const Activity activity(context.progress, "splitting tables", tables.size(), Progress::Unit::kSteps);
  const SourceTables in_source(source);
  std::vector<std::vector<rows::Chunk>> by_table(tables.size());
  LF_TRY(
      run_in_parallel(tables.size(), context.jobs, context.stop, [&](std::size_t table, const auto& stop) -> Result<> {
        const std::size_t position = LF_TRY(in_source.position_of(tables[table]));
        by_table[table] = LF_TRY(retrying(context, stop, [&] { return split_table(context, source, position); }));
        context.progress.advance(1);
        return {};
      }));

  std::vector<PlannedChunk> chunks;
  std::vector<std::uint64_t> table_bytes(tables.size());
  for (std::size_t table = 0; table < tables.size(); ++table) {
    for (rows::Chunk& chunk : by_table[table]) {
      table_bytes[table] += chunk.estimated_bytes;
      chunks.push_back({table, std::move(chunk)});
    }
  }
  std::ranges::stable_sort(chunks, std::greater(), [&](const PlannedChunk& chunk) { return table_bytes[chunk.table]; });
  return chunks;
}

PlannedObject describe_object(const catalog::ObjectReport& report) {
  PlannedObject object{.kind = std::string(to_string(report.kind)),
                       .name = report.name,
                       .place = to_string(report.place),
                       .status = std::string(report.status()),
                       .waits_for = report.waits_for};
  for (const Diagnostic& diagnostic : report.diagnostics) {
    object.reasons.push_back(std::format("{}: {}", diagnostic.spec->code, diagnostic.message));
    object.diagnostics.push_back(render(diagnostic));
  }
  return object;
}

std::vector<std::string> find_loose_sequences(const catalog::Conversion& conversion) {
  std::vector<std::string> names;
  for (const catalog::SequenceLayout& sequence : conversion.layout.sequences) {
    if (sequence.keys.empty()) names.push_back(to_string(sequence.source));
  }
  return names;
}

std::vector<PlannedSequence> plan_sequences(const catalog::Estate& estate, const catalog::Conversion& conversion) {
  std::vector<PlannedSequence> sequences;
  for (const catalog::SequenceLayout& sequence : conversion.layout.sequences) {
    if (!std::ranges::contains(conversion.schemas, sequence.target.schema, &catalog::TargetSchema::live)) continue;
    if (sequence.target.name.empty()) continue;
    if (!sequence.source.name.empty()) sequences.push_back({sequence.target, sequence.source});
    for (const auto& [table, column] : sequence.keys) {
      const catalog::Column& filled = estate.tables[table].columns[column];
      if (sequence.source.name.empty() && filled.identity)
        sequences.push_back({sequence.target, estate.tables[table].name, filled.name});
    }
  }
  return sequences;
}

// The steps of a migration name the staging schemas, so the estate is converted once more without them.
Result<std::string> live_grants_script(const catalog::Estate& estate, compiler::Options options) {
  if (estate.grants.empty()) return "";
  options.staging_prefix.clear();
  const catalog::Conversion live = LF_TRY(compiler::convert(estate, options));
  return std::ranges::contains(live.steps, catalog::Phase::kGrant, &catalog::Step::phase) ? grants_script(live) : "";
}

struct PlanHashes {
  std::string plan;
  std::string code;
};

PlanHashes hash_plan(Plan plan) {
  std::string code_hash = sha256(code_text(plan));
  plan.blueprint.steps.clear();
  plan.plan_hash.clear();
  plan.code_hash.clear();
  return {sha256(to_json(plan)), std::move(code_hash)};
}

std::string_view describe_placement(rows::Placement placement) {
  switch (placement) {
    case rows::Placement::kAbsent: return "has nothing on the target";
    case rows::Placement::kStaged: return "has not been cut over";
    case rows::Placement::kLive: return "is live already";
    case rows::Placement::kRolledBack: return "has been rolled back";
  }
  return {};
}
}  // namespace

Result<Plan> make_plan(const Context& context, rows::Source& source, const Discovery& discovery, const std::string& run,
                       compiler::Options options) {
  const rows::TargetTraits traits = context.target.traits();
  options.engine = traits.engine;
  options.default_schema = traits.default_schema;
  if (traits.ordinary_decimal)
    options.observed_digits = LF_TRY(measure_digits(context, source, *traits.ordinary_decimal));
  options.helper_schema = LF_TRY(free_schema_name(context.target, options.helper_schema));
  options.staging_prefix = std::format("lf_{}_", sha256(run).substr(0, kRunTagLength));
  options.types = discovery.types;
  return plan_conversion(context, source, LF_TRY(compiler::convert(discovery.estate, options)), run, options,
                         discovery.rules);
}

Result<Plan> plan_conversion(const Context& context, rows::Source& source, const catalog::Conversion& conversion,
                             const std::string& run, const compiler::Options& options, std::span<const Rule> rules) {
  Plan plan{.blueprint = draw_blueprint(source.estate(), conversion), .left_out = source.estate().left_out};
  plan.chunk_bytes = context.chunk_bytes;
  for (const rows::TargetTable& table : plan.blueprint.tables) plan.rules.push_back(value_rules_for(rules, table));
  plan.sequences = plan_sequences(source.estate(), conversion);
  plan.snapshot = source.snapshot();
  plan.loose_sequences = find_loose_sequences(conversion);
  plan.grants_script = LF_TRY(live_grants_script(source.estate(), options));
  plan.needs_loopback = compiler::needs_dblink(conversion);
  plan.blueprint.run = run;
  plan.blueprint.staging_prefix = options.staging_prefix;
  plan.blueprint.helper_schema = options.helper_schema;
  for (const catalog::ObjectReport& report : conversion.objects) plan.objects.push_back(describe_object(report));
  plan.chunks = LF_TRY(plan_chunks(context, source, plan.blueprint.tables));
  plan.source_fingerprint = LF_TRY(source.fingerprint());
  plan.definitions_hash = hash_definitions(source.estate());
  set_hashes(plan);
  return plan;
}

std::string code_text(const Plan& plan) {
  Plan code;
  code.blueprint.steps = plan.blueprint.steps;
  return to_json(code);
}

void set_hashes(Plan& plan) {
  PlanHashes hashes = hash_plan(plan);
  plan.plan_hash = std::move(hashes.plan);
  plan.code_hash = std::move(hashes.code);
}

Result<std::string> describe_obstacles(const Context& context, const Plan& plan) {
  std::vector<std::string> obstacles = LF_TRY(context.target.find_obstacles(plan.blueprint));
  if (obstacles.size() > kObstaclesShown) {
    const std::size_t unshown = obstacles.size() - kObstaclesShown;
    obstacles.resize(kObstaclesShown);
    obstacles.push_back(std::format("and {} more", grouped(unshown)));
  }
  return join(obstacles, "; ");
}

Result<> preflight(const Context& context, const Plan& plan) {
  LF_TRY(context.target.claim());
  const std::string obstacles = LF_TRY(describe_obstacles(context, plan));
  if (obstacles.empty()) return {};
  return with_hint(fail(Failure::kFailed, "cannot migrate into {}: {}", context.target.address(), obstacles),
                   "Nothing has been loaded or changed.");
}

std::vector<std::uint64_t> estimate_table_bytes(const Plan& plan) {
  std::vector<std::uint64_t> bytes(plan.blueprint.tables.size());
  for (const PlannedChunk& chunk : plan.chunks) bytes[chunk.table] += chunk.source.estimated_bytes;
  return bytes;
}

Result<> check_hashes(const Plan& plan) {
  const PlanHashes hashes = hash_plan(plan);
  if (hashes.plan == plan.plan_hash && hashes.code == plan.code_hash) return {};
  return fail(Failure::kDenied, "the plan of run {} has been altered", plan.blueprint.run);
}

std::string hash_definitions(const catalog::Estate& estate) {
  std::string text;
  const auto add = [&](const auto& objects) {
    for (const auto& object : objects)
      text += std::format("{}:{}", object.origin.code.text.size(), object.origin.code.text);
  };
  for (const catalog::Table& table : estate.tables) {
    text += to_string(table.name);
    for (const catalog::Column& column : table.columns) {
      text += std::format("({} {} {} {})", column.name, column.type.declared, column.not_null,
                          column.default_value ? column.default_value->text : "");
    }
    add(table.constraints);
    add(table.indexes);
  }
  for (const catalog::Sequence& sequence : estate.sequences) text += to_string(sequence.name);
  add(estate.stored);
  add(estate.synonyms);
  add(estate.grants);
  return sha256(text);
}

Result<std::unique_ptr<rows::StagingArea>> open_area(const Context& context, const Plan& plan,
                                                     std::initializer_list<rows::Placement> wanted) {
  LF_TRY(context.target.claim());
  std::unique_ptr<rows::StagingArea> area = context.target.open(plan.blueprint);
  const rows::Placement placement = LF_TRY(area->placement());
  if (std::ranges::contains(wanted, placement)) return area;
  return fail(Failure::kFailed, "run {} {}", plan.blueprint.run, describe_placement(placement));
}
}  // namespace landfall::stages

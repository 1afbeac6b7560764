#pragma once
#include <cstdint>
#include <string>
#include <vector>

#include "base/result.h"
#include "compiler/options.h"
#include "rows/source.h"
#include "rows/target.h"
#include "stages/context.h"
#include "stages/discover/discover.h"
#include "stages/rules/value_rules.h"

namespace landfall::stages {
struct PlannedChunk {
  std::size_t table = 0;  // an index into `Blueprint::tables`
  rows::Chunk source;
};

struct PlannedObject {
  std::string kind;  // "table", "function", ...
  std::string name;
  std::string place;
  std::string status;                    // "converted", "review" or "refused"
  std::vector<std::string> reasons;      // one line for each diagnostic: "LF2001: message"
  std::vector<std::string> diagnostics;  // the same, rendered in full
  std::vector<std::string> waits_for;
};

// Where a sequence of the target takes its position from.
struct PlannedSequence {
  catalog::TargetName target;
  catalog::Name source;  // a sequence, or else the table of an identity
  std::string column;    // of that identity
};

// All that later stages, in any process, need to know of a run. See stages/evidence_json.h.
struct Plan {
  rows::Blueprint blueprint;
  std::vector<PlannedChunk> chunks;    // largest table first
  std::vector<PlannedObject> objects;  // `Step::object` indexes these
  std::vector<catalog::LeftOut> left_out;
  std::uint64_t chunk_bytes = 0;
  std::vector<std::vector<ValueRule>> rules;  // for each of the blueprint's tables
  std::vector<PlannedSequence> sequences;
  std::vector<std::string> loose_sequences;  // those that are not known to fill any column
  std::string grants_script;                 // under the live names, for roles that are created after the cutover
  bool needs_loopback = false;               // some of its code runs autonomous transactions through dblink
  std::string snapshot;                      // of a live source, at which the chunks were made
  std::string source_fingerprint;
  std::string definitions_hash;  // see `hash_definitions`
  std::string plan_hash;         // of the run, the tables, the chunks and the source's fingerprint
  std::string code_hash;         // of every statement that is installed
};

// Converts the estate under staging names that follow from `run`, and splits its tables into chunks. Sets the schemas,
// the prefix and the types of `options` itself. Changes nothing; until cutover, the same inputs give the same plan.
[[nodiscard]] Result<Plan> make_plan(const Context& context, rows::Source& source, const Discovery& discovery,
                                     const std::string& run, compiler::Options options);

// The second half of `make_plan`, for an estate that is converted already with these options.
[[nodiscard]] Result<Plan> plan_conversion(const Context& context, rows::Source& source,
                                           const catalog::Conversion& conversion, const std::string& run,
                                           const compiler::Options& options, std::span<const Rule> rules = {});

// Claims the target, then fails with everything that would stop the load or the cutover: missing privileges, names
// that are taken, too few locks, an encoding that cannot hold the text.
[[nodiscard]] Result<> preflight(const Context& context, const Plan& plan);

// Those same things as one line, which is empty if there are none. Claims nothing.
[[nodiscard]] Result<std::string> describe_obstacles(const Context& context, const Plan& plan);

// For each of the blueprint's tables.
std::vector<std::uint64_t> estimate_table_bytes(const Plan& plan);

// Every statement that is installed, as the JSON whose hash is `code_hash`.
std::string code_text(const Plan& plan);
void set_hashes(Plan& plan);
// Fails unless the plan's hashes are those of its contents, as after it was edited on disk.
[[nodiscard]] Result<> check_hashes(const Plan& plan);

// Changes with any definition in the estate, but not with its rows or its sequences' positions.
std::string hash_definitions(const catalog::Estate& estate);

// Claims the target and opens the run's area there. Fails unless it is placed as `wanted`.
[[nodiscard]] Result<std::unique_ptr<rows::StagingArea>> open_area(const Context& context, const Plan& plan,
                                                                   std::initializer_list<rows::Placement> wanted = {
                                                                       rows::Placement::kStaged});
}  // namespace landfall::stages

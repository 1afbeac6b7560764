#include "stages/load/load.h"

#include <set>

#include "base/parallel.h"
#include "base/stopwatch.h"
#include "stages/retry.h"
#include "stages/shown_row.h"
#include "stages/source_tables.h"

namespace landfall::stages {
namespace {
// The target may refuse a row long after its batch has gone, so its place is found by reading the chunk again.
std::string place_of_row(rows::Source& source, const rows::TargetTable& table, const rows::Chunk& chunk,
                         std::uint64_t row) {
  std::string place = std::format("row {} of chunk {}", row + 1, chunk.index + 1);
  std::ignore = source.read(chunk, [&](const rows::Batch& batch) -> Result<> {
    if (row >= batch.size()) {
      row -= batch.size();
      return {};
    }
    place = show_place(table, batch, row);
    return fail(Failure::kFailed, "the row is found");
  });
  return place;
}

Result<> load_chunk(const Context& context, rows::Source& source, rows::StagingArea& area, const Plan& plan,
                    const PlannedChunk& chunk, const std::stop_token& stop) {
  const std::string table = to_string(plan.blueprint.tables[chunk.table].source_name);
  std::unique_ptr<rows::ChunkWriter> writer;
  const auto name_place = [&](Error error) {
    const std::optional<std::uint64_t> row = writer ? writer->refused_row() : std::nullopt;
    error.message = row ? std::format("{}: table {}, {}",
                                      place_of_row(source, plan.blueprint.tables[chunk.table], chunk.source, *row),
                                      table, error.message)
                        : std::format("could not load table {}: {}", table, error.message);
    return error;
  };
  writer = LF_TRY(area.begin_chunk(chunk.table, chunk.source.index, stop).transform_error(name_place));
  if (!writer) return {};

  const std::uint64_t bytes = chunk.source.estimated_bytes;
  const std::uint64_t bytes_per_row = bytes / std::max<std::uint64_t>(chunk.source.estimated_rows, 1);
  std::uint64_t shown = 0;
  Result<> written;
  const auto read = read_chunk(source, plan, chunk, context.source_cap, stop, [&](const rows::Batch& batch) {
    written = context.target_cap.admit(batch, stop).and_then([&] { return writer->write(batch); });
    const std::uint64_t share = std::min(batch.size() * bytes_per_row, bytes - shown);
    context.progress.advance_part(chunk.table, share);
    shown += share;
    return written;
  });
  LF_TRY(written.transform_error(name_place));
  LF_TRY(read);
  LF_TRY(writer->commit().transform_error(name_place));
  context.progress.advance_part(chunk.table, bytes - shown);
  return {};
}

void announce_tables(Progress& progress, const Plan& plan, std::span<const PlannedChunk* const> waiting) {
  const std::vector<std::uint64_t> totals = estimate_table_bytes(plan);
  std::vector<std::uint64_t> done = totals;
  for (const PlannedChunk* chunk : waiting) done[chunk->table] -= chunk->source.estimated_bytes;
  for (std::size_t table = 0; table < totals.size(); ++table) {
    if (totals[table] > 0)
      progress.begin_part(table, to_string(plan.blueprint.tables[table].source_name), done[table], totals[table]);
  }
}
}  // namespace

Result<std::size_t> count_loaded_chunks(const Context& context, const Plan& plan) {
  return LF_TRY(LF_TRY(open_area(context, plan))->receipts()).size();
}

Result<> check_source_is_as_planned(rows::Source& source, const Plan& plan) {
  if (source.is_live() ? hash_definitions(source.estate()) == plan.definitions_hash
                       : LF_TRY(source.is_unchanged_since(plan.source_fingerprint))) {
    return {};
  }
  return with_hint(fail(Failure::kFailed, "the source{} changed since run {} was planned",
                        source.is_live() ? "'s definitions have" : " has", plan.blueprint.run),
                   "Discard this run and start a new one.");
}

Result<> load_share(const Context& context, rows::Source& source, const Plan& plan, rows::StagingArea& area,
                    Share share) {
  std::set<std::pair<std::size_t, std::size_t>> loaded;
  for (const rows::Receipt& receipt : LF_TRY(area.receipts())) loaded.emplace(receipt.table, receipt.chunk);
  std::vector<const PlannedChunk*> waiting;
  std::uint64_t waiting_bytes = 0;
  for (std::size_t i = 0; i < plan.chunks.size(); ++i) {
    const PlannedChunk& chunk = plan.chunks[i];
    if (!share.has(i) || loaded.contains({chunk.table, chunk.source.index})) continue;
    waiting.push_back(&chunk);
    waiting_bytes += chunk.source.estimated_bytes;
  }
  if (waiting.empty()) return {};
  const Activity activity(context.progress, "loading rows", waiting_bytes, Progress::Unit::kBytes);
  announce_tables(context.progress, plan, waiting);
  return run_in_parallel(waiting.size(), context.jobs, context.stop, [&](std::size_t index, const auto& stop) {
    return retrying(context, stop, [&] { return load_chunk(context, source, area, plan, *waiting[index], stop); });
  });
}

Result<LoadEvidence> load_rows(const Context& context, rows::Source& source, const Plan& plan) {
  const Stopwatch stopwatch;
  const auto area = LF_TRY(open_area(context, plan));
  LoadEvidence evidence{.chunks = plan.chunks.size(), .chunks_skipped = LF_TRY(area->receipts()).size()};
  LF_TRY(check_source_is_as_planned(source, plan));
  LF_TRY(durably(*area, [&] { return load_share(context, source, plan, *area, {}); }));
  for (const PlannedChunk& chunk : plan.chunks) evidence.bytes += chunk.source.estimated_bytes;
  for (const rows::Receipt& receipt : LF_TRY(area->receipts())) evidence.rows += receipt.rows;
  evidence.seconds = stopwatch.seconds();
  return evidence;
}
}  // namespace landfall::stages

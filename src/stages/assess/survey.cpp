// The source's errors about rows may quote values, so they are dropped: the table's size is then not known.
#include "base/parallel.h"
#include "stages/assess/parts.h"
#include "stages/assess/personal_data.h"

namespace landfall::assess {
namespace {
Result<std::optional<TableSize>> measure_and_sample(rows::Source& source, std::size_t table, PersonalSample& sample) {
  const auto chunks = source.chunks(table, rows::Source::kDefaultChunkBytes);
  if (!chunks)
    return chunks.error().passing ? Result<std::optional<TableSize>>(std::unexpected(chunks.error())) : std::nullopt;
  TableSize size;
  for (const rows::Chunk& chunk : *chunks) {
    size.rows += chunk.estimated_rows;
    size.bytes += chunk.estimated_bytes;
    if (!sample.wants_rows()) continue;
    const Result<> read = source.read(chunk, [&](const rows::Batch& batch) -> Result<> {
      sample.add(batch);
      if (sample.wants_rows()) return {};
      return fail(Failure::kFailed, "the sample is complete");
    });
    if (!read && read.error().passing) return std::unexpected(read.error());
    if (!read && sample.wants_rows()) return std::nullopt;
  }
  return size;
}
}  // namespace

Result<> survey_tables(const Request& request, Assessment& assessment) {
  const std::vector<catalog::Table>& tables = assessment.estate->tables;
  const PersonalPatterns patterns(assessment.packs.personal_data);
  const Activity activity(request.progress, "examining tables", tables.size(), Progress::Unit::kSteps);
  std::vector<std::vector<PersonalColumn>> found(tables.size());
  LF_TRY(run_in_parallel(tables.size(), request.jobs, {}, [&](std::size_t table, const auto&) -> Result<> {
    const NodeId node = assessment.traced.tables[table];
    PersonalSample sample(patterns, tables[table]);
    if (request.reads_rows) assessment.facts[node].size = LF_TRY(measure_and_sample(request.source, table, sample));
    found[table] = sample.columns(node);
    request.progress.advance(1);
    return {};
  }));
  for (std::vector<PersonalColumn>& columns : found) assessment.personal_columns.append_range(std::move(columns));
  return {};
}
}  // namespace landfall::assess

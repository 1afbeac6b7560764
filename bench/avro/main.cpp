// avro_bench EXPORT: turns an export's tables into Avro on one thread, as a load into BigQuery does, and drops the
// bytes.
#include <sys/resource.h>

#include <print>

#include "base/stopwatch.h"
#include "compiler/convert.h"
#include "sources/registry.h"
#include "stages/plan/blueprint.h"
#include "stages/source_tables.h"
#include "targets/bigquery/avro/avro_writer.h"

namespace landfall {
namespace {
constexpr std::uint64_t kChunkBytes = std::uint64_t{256} << 20;

Result<> measure(const std::string& folder) {
  const Stopwatch stopwatch;
  const auto source = LF_TRY(sources::open_source(folder));
  const catalog::Conversion conversion =
      LF_TRY(compiler::convert(source->estate(), {.engine = catalog::Engine::kBigQuery}));
  const stages::SourceTables in_source(*source);
  std::uint64_t rows = 0;
  std::uint64_t bytes = 0;
  const auto count = [&](std::string_view piece) -> Result<> {
    bytes += piece.size();
    return {};
  };
  for (const rows::TargetTable& table : stages::draw_blueprint(source->estate(), conversion).tables) {
    for (const rows::Chunk& chunk : LF_TRY(source->chunks(LF_TRY(in_source.position_of(table)), kChunkBytes))) {
      bigquery::AvroWriter writer(table);
      LF_TRY(source->read(chunk, [&](const rows::Batch& batch) { return writer.add(batch, count); }));
      LF_TRY(writer.finish(count));
      rows += writer.rows();
    }
  }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::println(R"({{"rows": {}, "avro_bytes": {}, "seconds": {}, "peak_kb": {}}})", rows, bytes, stopwatch.seconds(),
               usage.ru_maxrss);
  return {};
}
}  // namespace
}  // namespace landfall

int main(int count, char** arguments) {
  const landfall::Result<> measured = count == 2
                                          ? landfall::measure(arguments[1])
                                          : landfall::fail(landfall::Failure::kBadInput, "usage: avro_bench EXPORT");
  if (!measured) std::fputs((measured.error().message + "\n").c_str(), stderr);
  return measured ? 0 : 1;
}

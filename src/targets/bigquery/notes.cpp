#include "targets/bigquery/notes.h"

#include "compiler/googlesql/names.h"
#include "targets/bigquery/table_load.h"
#include "targets/bigquery/table_reader.h"

namespace landfall::bigquery {
namespace {
const rows::TargetTable& note_shape() {
  static const rows::TargetTable kShape{
      .columns = {{.source_name = "start", .target = {"start", {"INT64", catalog::Storage::kInt64}}, .not_null = true},
                  {.source_name = "body", .target = {"body", {"BYTES", catalog::Storage::kBinary}}, .not_null = true}}};
  return kShape;
}
}  // namespace

std::string note_table(std::string_view key) {
  return std::format("{}note_{}", googlesql::kRecordPrefix, to_string(rows::Value::binary(key)));
}

Result<> write_note(Jobs& jobs, const std::string& dataset, const std::string& key, std::string_view body) {
  constexpr std::size_t kPieceBytes = std::size_t{1} << 20;
  rows::Batch pieces(2);
  for (std::size_t start = 0; start < body.size(); start += kPieceBytes) {
    const std::span<rows::Value> piece = pieces.add_row();
    piece[0] = rows::Value::integer(static_cast<std::int64_t>(start));
    piece[1] = rows::Value::binary(body.substr(start, kPieceBytes));
  }
  for (Backoff backoff;;) {
    TableLoad load(jobs, note_shape(), {dataset, note_table(key)}, TableLoad::Mode::kReplaceTable, Jobs::new_stem(),
                   {});
    const Result<std::uint64_t> loaded = load.write(pieces).and_then([&] { return load.commit(); });
    if (loaded) return {};
    LF_TRY(backoff.wait(loaded.error(), {}));
  }
}

Result<std::string> read_note(Api& api, const std::string& dataset, const std::string& key) {
  const TableState table = LF_TRY(inspect(api, {dataset, note_table(key)}));
  if (!table.exists()) return "";
  std::map<std::int64_t, std::string> pieces;
  const Result<> read = read_rows(api, table, note_shape(), {}, {}, [&](const rows::Batch& batch) -> Result<> {
    for (std::size_t row = 0; row < batch.size(); ++row)
      pieces[batch.at(row, 0).as_small_decimal().coefficient] = batch.at(row, 1).bytes();
    return {};
  });
  // Another process may have dropped it meanwhile.
  if (!read) return LF_TRY(inspect(api, table.name)).exists() ? Result<std::string>(std::unexpected(read.error())) : "";
  std::string body;
  for (const auto& [start, piece] : pieces) body += piece;
  return body;
}
}  // namespace landfall::bigquery

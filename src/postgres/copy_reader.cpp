#include "postgres/copy_reader.h"

#include "base/strings.h"
#include "postgres/copy_decoder.h"

namespace landfall::postgres {
std::string readable_columns(const rows::TargetTable& table, rows::Addresses addresses) {
  using enum catalog::Storage;
  std::vector<std::string> items;
  if (addresses == rows::Addresses::kWith) items.emplace_back("ctid");
  for (const rows::TargetColumn& column : table.columns) {
    const catalog::Storage storage = column.target.type.storage;
    // The binary output of xml rewrites its declaration.
    const bool as_text = storage == kXml || storage == kBinaryJson || storage == kOther;
    if (!column.computed) items.push_back(quote_identifier(column.target.name) + (as_text ? "::text" : ""));
  }
  return join(items, ", ");
}

Result<> read_rows(Connection& db, const std::string& query, const rows::TargetTable& table, rows::Addresses addresses,
                   rows::BatchSink sink) {
  // A slice must read only its own pages, and passing rows through parallel workers nearly doubles their cost.
  constexpr const char* kScanDirectly = "SET LOCAL enable_seqscan = off; SET LOCAL max_parallel_workers_per_gather = 0";
  rows::Batch batch(table.columns.size());
  const auto take = [&](std::string_view message) -> Result<> {
    const bool is_outsize = message.size() >= rows::Batch::kFullBytes;
    LF_TRY(decode_copy_message(message, table, batch, {addresses == rows::Addresses::kWith, is_outsize}));
    if (!batch.is_full() && !is_outsize) return {};
    LF_TRY(sink(batch));
    batch.clear();
    return {};
  };
  LF_TRY(db.receive_copy(std::format("{}; COPY ({}) TO STDOUT (FORMAT binary)", kScanDirectly, query), take));
  return batch.empty() ? Result<>() : sink(batch);
}
}  // namespace landfall::postgres

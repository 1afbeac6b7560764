#include "stages/discover/digits.h"

#include <mutex>

#include "base/parallel.h"
#include "rows/exact.h"
#include "stages/retry.h"

namespace landfall::stages {
namespace {
using catalog::Digits;

std::vector<std::size_t> wide_columns(const catalog::Table& table, Digits room) {
  std::vector<std::size_t> wide;
  for (std::size_t i = 0; i < table.columns.size() && table.rows_last == catalog::Lifetime::kPermanent; ++i) {
    const catalog::Column& column = table.columns[i];
    if (column.type.kind != catalog::TypeKind::kDecimal || column.computed || column.type.integer_bits > 0) continue;
    const std::optional<Digits> declared = declared_digits(column.type);
    if (!declared || !declared->fit_in(room)) wide.push_back(i);
  }
  return wide;
}

void widen(Digits& digits, Digits more) {
  digits = {std::max(digits.whole, more.whole), std::max(digits.fraction, more.fraction)};
}

Result<std::vector<Digits>> measure_chunk(const Context& context, rows::Source& source, const rows::Chunk& chunk,
                                          std::span<const std::size_t> columns, const std::stop_token& stop) {
  std::vector<Digits> seen(columns.size());
  LF_TRY(source.read(chunk, [&](const rows::Batch& batch) {
    rows::DigitBuffer buffer;
    for (std::size_t row = 0; row < batch.size(); ++row) {
      for (std::size_t i = 0; i < columns.size(); ++i) {
        const rows::Value& value = batch.at(row, columns[i]);
        if (!is_decimal(value)) continue;
        const rows::Decimal number = value.as_decimal(buffer);
        widen(seen[i], {number.whole_digits(), number.fraction_digits()});
      }
    }
    return context.source_cap.admit(batch, stop);
  }));
  return seen;
}
}  // namespace

Result<catalog::ObservedDigits> measure_digits(const Context& context, rows::Source& source, Digits room) {
  const std::vector<catalog::Table>& tables = source.estate().tables;
  std::vector<std::vector<std::size_t>> columns;
  std::vector<rows::Chunk> chunks;
  for (std::size_t table = 0; table < tables.size(); ++table) {
    if (columns.emplace_back(wide_columns(tables[table], room)).empty()) continue;
    // A refused table has no rows to measure; for any other, the planning meets the same fault.
    const auto parts = source.chunks(table, context.chunk_bytes);
    if (!parts && parts.error().passing) return std::unexpected(parts.error());
    if (parts) chunks.append_range(*parts);
  }

  const Activity activity(context.progress, "measuring numbers", chunks.size(), Progress::Unit::kSteps);
  catalog::ObservedDigits observed;
  std::mutex mutex;
  LF_TRY(run_in_parallel(chunks.size(), context.jobs, context.stop, [&](std::size_t i, const auto& stop) -> Result<> {
    const catalog::Table& table = tables[chunks[i].table];
    const std::vector<std::size_t>& wide = columns[chunks[i].table];
    const std::vector<Digits> seen =
        LF_TRY(retrying(context, stop, [&] { return measure_chunk(context, source, chunks[i], wide, stop); }));
    context.progress.advance(1);
    const std::scoped_lock lock(mutex);
    for (std::size_t j = 0; j < wide.size(); ++j) widen(observed[{table.name, table.columns[wide[j]].name}], seen[j]);
    return {};
  }));
  return observed;
}
}  // namespace landfall::stages

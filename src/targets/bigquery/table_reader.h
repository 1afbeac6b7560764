// Reads rows with tabledata.list, which is not billed.
#pragma once
#include "rows/target.h"
#include "targets/bigquery/table_state.h"

namespace landfall::bigquery {
// Rows by their position in the table, which holds for as long as the table is not written to.
struct RowRange {
  std::uint64_t first = 0;
  std::uint64_t end = UINT64_MAX;  // as far as there are rows
};

// Each row's `line` is its position. Fails if a column of `shape` is missing or of another type; further ones are
// passed over.
[[nodiscard]] Result<> read_rows(Api& api, const TableState& table, const rows::TargetTable& shape, RowRange range,
                                 const std::stop_token& stop, rows::BatchSink sink);
}  // namespace landfall::bigquery

#include "rows/amendment.h"

#include <algorithm>

namespace landfall::rows {
std::vector<std::size_t> row_key_of(const TargetTable& table) {
  const bool is_enforced = std::ranges::any_of(
      table.indexes, [&](const IndexedKey& index) { return index.unique && index.columns == table.key; });
  return is_enforced ? table.key : std::vector<std::size_t>();
}

TargetTable columns_of(const TargetTable& table, std::span<const std::size_t> columns) {
  TargetTable narrow{.source_name = table.source_name, .name = table.name};
  for (const std::size_t column : columns) narrow.columns.push_back(table.columns[column]);
  return narrow;
}
}  // namespace landfall::rows

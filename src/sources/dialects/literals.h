// Values as a source's own SQL writes them.
#pragma once
#include "catalog/estate.h"
#include "rows/change_log.h"

namespace landfall::dialects {
std::string quoted_name(catalog::Dialect dialect, std::string_view name);
std::string quoted_name(catalog::Dialect dialect, const catalog::Name& name);

// An expression for a column of this type. It holds no line end of the value's, and nothing that a client would
// substitute. MySQL's needs backslash escapes, utf8mb4 and UTC. A PostgreSQL value must be text.
// Fails if the type has no such value, or would round it.
[[nodiscard]] Result<std::string> literal_of(catalog::Dialect dialect, const rows::Value& value,
                                             const catalog::Type& type);

// Calls `read` with the table's position in the estate and with conditions, each small enough for one query, that
// together are true of the rows with these keys.
[[nodiscard]] Result<> read_by_keys(const catalog::Estate& estate, const rows::WatchedTable& watched,
                                    const rows::Batch& keys,
                                    FunctionRef<Result<>(std::size_t table, const std::string& condition)> read);
}  // namespace landfall::dialects

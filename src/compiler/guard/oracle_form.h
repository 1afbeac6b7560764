// The shape of a plain Oracle query, whatever its names mean. Each function throws a Denial.
#pragma once
#include <map>
#include <string>

#include "base/arena.h"
#include "compiler/tree/queries.h"

namespace landfall::guard {
// The tree borrows the text and the arena.
const tree::Query& read_oracle_query(std::string_view sql, Arena& arena);
// Of a CREATE VIEW; `columns` are the names that it gives, if any.
const tree::Query& read_oracle_view(std::string_view sql, Arena& arena, std::vector<std::string>& columns);

// The query's tokens alone, so that Oracle can find no other in it. `tables` replace the dotted names that begin at
// those offsets.
std::string respell_oracle_query(std::string_view sql, const std::map<std::uint32_t, std::string>& tables);
}  // namespace landfall::guard

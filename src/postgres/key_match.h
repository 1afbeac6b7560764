#pragma once
#include <span>

#include "postgres/connection.h"

namespace landfall::postgres {
// A condition that an index of `relation` can serve: its `columns`, under the alias `left`, equal the like-named ones
// of `right`. A bare = would miss the operator of a type such as citext whose schema is not on the search path.
[[nodiscard]] Result<std::string> key_match(Connection& db, const std::string& relation,
                                            std::span<const std::string> columns, std::string_view left,
                                            std::string_view right);
}  // namespace landfall::postgres

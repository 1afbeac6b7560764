// What a draft's PostgreSQL says, by PostgreSQL's own parser. Nothing is run.
#pragma once
#include <string>
#include <vector>

#include "base/result.h"
#include "catalog/conversion.h"

namespace landfall::operations {
// Why `sql` is not fit to stand for `object`, whose present statements are `present`: it must define that object, with
// the same signature and privacy, and nothing else but what serves it.
std::vector<std::string> find_misfits(const std::string& sql, const std::string& present,
                                      const catalog::ObjectReport& object, const catalog::Conversion& conversion);

// Fails unless it is one statement. True for a query, INSERT, UPDATE, DELETE or MERGE.
[[nodiscard]] Result<bool> can_be_prepared(const std::string& sql);
}  // namespace landfall::operations

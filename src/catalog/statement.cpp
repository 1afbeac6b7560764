#include "catalog/statement.h"

#include <algorithm>

namespace landfall::catalog {
Result<> CheckedStatement::check_use_of(const std::set<std::string>& hidden) const {
  for (const std::string& column : hidden) {
    if (!uses_whole_rows && !used_columns.contains(column)) continue;
    return with_hint(fail(Failure::kDenied, "it {} column \"{}\", whose values are masked for this caller",
                          used_columns.contains(column) ? "uses" : "uses whole rows, and with them", column),
                     "A masked column may be listed as it is, counted, grouped, ordered or tested for NULL.");
  }
  return {};
}

bool CheckedStatement::shows_any_of(const std::set<std::string>& hidden, const std::string& output) const {
  const auto is_hidden = [&](const std::string& column) { return hidden.contains(column); };
  const auto columns = renamed.find(output);
  return is_hidden(output) || (columns != renamed.end() && std::ranges::any_of(columns->second, is_hidden));
}
}  // namespace landfall::catalog

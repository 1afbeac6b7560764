#include "postgres/key_match.h"

#include <map>

#include "base/strings.h"

namespace landfall::postgres {
Result<std::string> key_match(Connection& db, const std::string& relation, std::span<const std::string> columns,
                              std::string_view left, std::string_view right) {
  const Rows found = LF_TRY(db.query(R"(
    SELECT attname, format('OPERATOR(%s.%s)', oprnamespace::regnamespace, oprname)
    FROM pg_index CROSS JOIN unnest(indkey::int2[], indclass::oid[]) AS part (number, class)
    JOIN pg_attribute ON (attrelid, attnum) = (indrelid, number)
    JOIN pg_opclass c ON c.oid = class
    JOIN pg_amop ON (amopfamily, amoplefttype, amoprighttype, amopstrategy) = (opcfamily, opcintype, opcintype, 3)
    JOIN pg_operator o ON o.oid = amopopr
    WHERE indrelid = $1::regclass AND indisunique AND oprnamespace <> 'pg_catalog'::regnamespace)",
                                     {relation}));
  std::map<std::string_view, std::string_view> operators;
  for (std::size_t row = 0; row < found.size(); ++row) operators[found.text(row, 0)] = found.text(row, 1);
  std::vector<std::string> matches;
  for (const std::string& column : columns) {
    matches.push_back(std::format("{0}.{1} {2} {3}.{1}", left, quote_identifier(column),
                                  operators.contains(column) ? operators.at(column) : "=", right));
  }
  return join(matches, " AND ");
}
}  // namespace landfall::postgres

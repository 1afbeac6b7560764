// The second half of the guards for PostgreSQL: what a statement's names mean on this server.
#pragma once
#include "catalog/statement.h"
#include "postgres/connection.h"

namespace landfall::postgres {
struct Bounds {
  std::vector<std::string> schemas;                 // in the order in which names are looked up
  std::function<bool(const catalog::Name&)> takes;  // which of their tables; null: all
  bool reads_catalog = true;                        // those of its tables that hold only definitions
};

// Gives a session the search path of the bounds, and what `check_names` needs. Use it for nothing else afterwards.
[[nodiscard]] Result<> enter_bounds(Connection& db, const Bounds& bounds);

// Denies a name that leads out of the bounds or could call what the statement does not show, and the use of a hidden
// column. Returns the names of the hidden columns of its relations. A name that means nothing is left to the server.
[[nodiscard]] Result<std::set<std::string>> check_names(Connection& db, const Bounds& bounds,
                                                        const catalog::CheckedStatement& statement,
                                                        const catalog::Hides& hides);

// The last error, without whatever could quote a row.
Error without_values(Error error, const Connection& db);
}  // namespace landfall::postgres

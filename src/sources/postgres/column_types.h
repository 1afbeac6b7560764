#pragma once
#include <unordered_map>

#include "catalog/conversion.h"
#include "postgres/connection.h"
#include "sources/postgres/queries.h"

namespace landfall::postgres_source {
struct ColumnType {
  catalog::Type type;
  catalog::TypeChoice choice;
  bool can_move = true;  // false: its values have no binary form that means the same in another database
};

// How the values of each type travel. Those that `rows::Value` holds without loss are decoded; the rest stay verbatim.
class ColumnTypes {
 public:
  [[nodiscard]] static Result<ColumnTypes> read(postgres::Connection& db);

  [[nodiscard]] ColumnType describe(Oid type, int modifier, const std::string& declared) const;
  // For a target of another engine: with the limits of numbers, and with text in place of what would stay verbatim.
  [[nodiscard]] ColumnType describe_portably(Oid type, int modifier, const std::string& declared) const;

 private:
  struct Entry {
    char kind = 'b';  // pg_type.typtype, or 'a' for an array
    int modifier = -1;
    std::string sender;  // empty if it has no binary form
    std::vector<Oid> parts;
  };

  // What a domain comes down to.
  [[nodiscard]] std::pair<Oid, int> base_of(Oid type, int modifier) const;
  // See `TypeChoice::nesting`. Nothing if it cannot move.
  [[nodiscard]] std::optional<std::string> nesting_of(Oid type) const;

  std::unordered_map<Oid, Entry> entries_;
};
}  // namespace landfall::postgres_source

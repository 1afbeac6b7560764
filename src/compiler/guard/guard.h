// The grammar of free SQL. Each function admits only what it knows, and a denial says what it met.
#pragma once
#include <span>
#include <string_view>

#include "catalog/statement.h"

namespace landfall::guard {
inline constexpr std::size_t kLongestSql = 64'000;
inline constexpr std::size_t kMostStatements = 20;

// One plain query. Its names are left for postgres/inquiry/names.h to judge.
[[nodiscard]] Result<catalog::CheckedStatement> check_postgres_query(std::string_view sql);

struct CheckedDdl {
  std::vector<catalog::CheckedStatement> statements;
  std::vector<std::string> routines;  // the functions, procedures and triggers that it defines
  std::string subject;                // the first object that it names
  bool only_adds = true;              // dropping what it makes takes all of it back
};

// DDL on tables, indexes, constraints and views, and definitions of routines and triggers, that name only `schemas`.
[[nodiscard]] Result<CheckedDdl> check_postgres_ddl(std::string_view sql, std::span<const std::string> schemas);

// As much as can be told of an Oracle query without the estate.
[[nodiscard]] Result<> check_oracle_form(std::string_view sql);
// One plain query in which each name is a table, view or column of the estate, since any other could be a function.
// The text is written anew from its tokens, with each table's owner and with no comment or hint.
[[nodiscard]] Result<catalog::CheckedStatement> check_oracle_query(std::string_view sql, const catalog::Estate& estate,
                                                                   const catalog::Hides& hides);
}  // namespace landfall::guard

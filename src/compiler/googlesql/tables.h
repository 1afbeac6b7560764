// The parts of a table's DDL. `table` is a position in the estate.
#pragma once
#include "compiler/googlesql/build.h"

namespace landfall::googlesql {
// Reports the table, and creates it unless it is refused or temporary.
void convert_table(Build& build, std::size_t table);
// Once every table is converted.
void convert_foreign_keys(Build& build, const Build::Created& child);

// These add to the table's report. Each is empty if there is none.
std::string default_of(Build& build, const catalog::Column& column, const catalog::TypeChoice& type);
std::string primary_key_clause(Build& build, std::size_t table);
// PARTITION BY and CLUSTER BY, each after a line feed.
std::string arrangement_clauses(const Build& build, std::size_t table);

// Whether BigQuery takes a column of this type in a key, and clusters by it.
bool can_be_key(const catalog::ColumnLayout* column);
}  // namespace landfall::googlesql

// One statement of free SQL that has passed a guard's grammar, with all that it names.
#pragma once
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/result.h"
#include "catalog/estate.h"

namespace landfall::catalog {
// Whether a column's values are above the caller's ceiling. An empty table stands for any table.
using Hides = std::function<bool(const Name& table, const std::string& column)>;

struct CheckedStatement {
  std::string text;  // with no semicolon; it may end in a comment

  // What only PostgreSQL's catalog can judge.
  std::set<Name> relations;
  std::set<std::string> sequences;  // as their literals spell them
  std::set<Name> types;
  std::set<std::string> functions;  // that are called with no schema
  std::set<std::string> operators;
  // `a.b` calls the function b if a has no such column. These are each b, by whether a is a row or may be any value.
  std::set<std::string> row_fields;
  std::set<std::string> value_fields;

  // A column is used if its values do more than come out as they are or be counted.
  std::set<std::string> used_columns;
  bool uses_whole_rows = false;
  std::map<std::string, std::set<std::string>> renamed;  // the columns that come out under each alias

  // The result's columns, and which of them are hidden, where the guard has the estate to tell.
  std::vector<std::string> outputs;
  std::vector<bool> hidden_outputs;

  // A masked value must not decide a result, or enough queries would spell it out.
  [[nodiscard]] Result<> check_use_of(const std::set<std::string>& hidden) const;
  [[nodiscard]] bool shows_any_of(const std::set<std::string>& hidden, const std::string& output) const;
};
}  // namespace landfall::catalog

// Goes through every part of one statement's parse tree, as libpg_query prints it in JSON.
#pragma once
#include <span>

#include "base/json.h"
#include "catalog/statement.h"

namespace landfall::guard {
// Each function throws a Denial for what is not allowed. Borrows the tree.
class PostgresWalk {
 public:
  // A query may name any schema. DDL may name only `schemas`.
  PostgresWalk() = default;
  explicit PostgresWalk(std::span<const std::string> schemas) : schemas_(schemas), is_ddl_(true), notes_uses_(false) {}

  // The columns that this SELECT lists as they are go to the caller, who masks them.
  void let_out(const Json& select) { let_through(select, true); }
  void walk(const Json& node);
  // The same, in a part of DDL that copies values from one column to another.
  void walk_copying(const Json& node);
  // A name as a list of its parts, less the last `members` of them.
  void note_listed_relation(const Json& parts, std::size_t members = 0);
  void check_routine_name(const Json& parts) const;
  void note_use(std::string column) { statement_.used_columns.insert(std::move(column)); }
  void note_use_of_rows() { statement_.uses_whole_rows = true; }

  catalog::CheckedStatement finish(std::string text) &&;

 private:
  void visit(const std::string& key, const Json& value);
  void check_part(const std::string& key, const Json& value) const;
  void check_ddl_part(const std::string& key, const Json& value);
  void check_schema(const std::string& schema) const;
  void note_relation(const Json& relation);
  void note_type(const Json& type);
  void note_call(const Json& call);
  void note_sequence(const Json& arguments);
  void note_operator(const Json& parts);
  void note_column(const Json& reference);
  void note_row_source(const std::string& key, const Json& source);
  void let_through(const Json& select, bool is_outermost);
  void spare(const Json& expression);

  std::span<const std::string> schemas_;
  bool is_ddl_ = false;
  bool notes_uses_ = true;
  bool fills_old_rows_ = false;  // inside ADD COLUMN, whose default is worked out at once
  bool sets_default_ = false;    // inside a default that only later rows will take
  int depth_ = 0;
  catalog::CheckedStatement statement_;
  std::set<const Json*> spared_;       // references that are no use of their column
  std::set<std::string> row_names_;    // of relations, and their aliases
  std::set<std::string> referenced_;   // the last part of each reference
  bool has_function_in_from_ = false;  // whose alias may then stand for a single value
};

// The strings of a dotted name; a star is "*".
std::vector<std::string> parts_of(const Json& list);
// "DeleteStmt" as "DELETE", and "AT_ChangeOwner" as "CHANGE OWNER".
std::string in_words(std::string_view node);
}  // namespace landfall::guard

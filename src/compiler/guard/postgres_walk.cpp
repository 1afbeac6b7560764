#include "compiler/guard/postgres_walk.h"

#include "base/rpc/message.h"
#include "base/strings.h"
#include "compiler/guard/checking.h"
#include "compiler/guard/postgres_lists.h"

namespace landfall::guard {
namespace {
using rpc::member;
using rpc::text_member;

constexpr int kDeepestTree = 2000;
constexpr std::string_view kCatalog = "pg_catalog";

// Clauses that are fields of a node, not nodes.
constexpr std::pair<std::string_view, std::string_view> kForbiddenFields[] = {
    {"intoClause", "SELECT INTO makes a table"},
    {"lockingClause", "FOR UPDATE and FOR SHARE lock rows"},
    {"search_clause", "SEARCH is not allowed"},
    {"cycle_clause", "CYCLE is not allowed"},
    {"catalogname", "it names a database"},
    {"concurrent", "CONCURRENTLY cannot be tried in a transaction"},
    {"exclusions", "an exclusion constraint is not allowed"},
    {"tablespacename", "a tablespace lies outside staging"},
    {"tableSpace", "a tablespace lies outside staging"},
    {"tableSpaceName", "a tablespace lies outside staging"},
    {"indexspace", "a tablespace lies outside staging"},
    {"sql_body", "a routine's body must be a string"},
};

bool has_column_aliases(const Json& source) { return member(source, "alias").contains("colnames"); }

// The parser cuts a name at 63 bytes of UTF-8, and a server at 63 bytes of its own encoding, which may take half as
// many or twice as many.
bool may_be_cut_elsewhere(std::string_view name, std::size_t safe_bytes) {
  return name.size() > safe_bytes && std::ranges::any_of(name, [](unsigned char c) { return c > '~'; });
}

void check_uncut(const std::string& name) {
  constexpr std::size_t kSurelyWhole = 59;
  if (may_be_cut_elsewhere(name, kSurelyWhole)) deny("a name that is not ASCII may have {} bytes", kSurelyWhole);
}

bool is_plain_catalog_name(const std::vector<std::string>& parts) {
  return parts.size() == 1 || (parts.size() == 2 && parts[0] == kCatalog);
}
}  // namespace

std::vector<std::string> parts_of(const Json& list) {
  std::vector<std::string> parts;
  for (const Json& part : list) {
    if (part.contains("A_Star")) parts.emplace_back("*");
    if (part.contains("String")) parts.push_back(text_member(part.at("String"), "sval"));
  }
  return parts;
}

std::string in_words(std::string_view node) {
  if (node.ends_with("Stmt")) node.remove_suffix(4);
  if (node.starts_with("AT_")) node.remove_prefix(3);
  std::string words;
  for (const char c : node) {
    if (c != to_lower(c) && !words.empty()) words += ' ';
    words += to_upper(c);
  }
  return words;
}

void PostgresWalk::walk(const Json& node) {
  ++depth_;
  if (depth_ > kDeepestTree) deny("it is nested too deeply");
  if (node.is_array()) {
    for (const Json& item : node) walk(item);
  } else if (node.is_object()) {
    if (node.contains("relname")) note_relation(node);
    if (node.contains("names")) note_type(node);
    for (const auto& [key, value] : node.items()) visit(key, value);
  }
  --depth_;
}

void PostgresWalk::walk_copying(const Json& node) {
  const bool earlier = std::exchange(notes_uses_, true);
  walk(node);
  notes_uses_ = earlier;
}

void PostgresWalk::visit(const std::string& key, const Json& value) {
  check_part(key, value);
  if (is_ddl_) check_ddl_part(key, value);
  if (key == "FuncCall") note_call(value);
  if (key == "ColumnRef") note_column(value);
  if (key == "A_Expr") note_operator(member(value, "name"));
  if (key == "useOp" || key == "operName") note_operator(value);
  if (key == "indirection") statement_.value_fields.insert_range(parts_of(value));
  if (key == "NullTest") spare(member(value, "arg"));
  if (key == "SubLink" && member(value, "subLinkType") == "EXISTS_SUBLINK")
    let_through(member(member(value, "subselect"), "SelectStmt"), false);
  if (is_listed(key, " RangeSubselect RangeFunction JoinExpr CommonTableExpr ")) note_row_source(key, value);
  if (key == "aliasname" || key == "ctename") row_names_.insert(value.get<std::string>());
  const bool copies = (key == "Constraint" && member(value, "contype") == "CONSTR_GENERATED") ||
                      (key == "AlterTableCmd" && member(value, "subtype") == "AT_AlterColumnType");
  const std::pair outer(fills_old_rows_, sets_default_);
  if (key == "AlterTableCmd") {
    sets_default_ = member(value, "subtype") == "AT_ColumnDefault";
    fills_old_rows_ = !sets_default_;
  }
  if (key == "Constraint") sets_default_ = member(value, "contype") == "CONSTR_DEFAULT" && !fills_old_rows_;
  copies ? walk_copying(value) : walk(value);
  std::tie(fills_old_rows_, sets_default_) = outer;
}

void PostgresWalk::check_part(const std::string& key, const Json& value) const {
  const bool is_node = key.front() != to_lower(key.front());
  if (is_node && !is_listed(key, kQueryNodes) && !(is_ddl_ && is_listed(key, kDdlNodes)))
    deny("{} is not allowed {}", key == "ParamRef" ? "a parameter" : in_words(key), is_ddl_ ? "here" : "in a query");
  for (const auto& [field, reason] : kForbiddenFields) {
    if (key == field) deny("{}", reason);
  }
  if (is_listed(key, " collname collation opclass ") && !is_plain_catalog_name(parts_of(value)))
    deny("\"{}\" is not PostgreSQL's own", join(parts_of(value), "."));
  if (key == "method" && !is_one_of(join(parts_of(value), "."), {"system", "bernoulli"}))
    deny("TABLESAMPLE takes only SYSTEM and BERNOULLI");
}

void PostgresWalk::check_ddl_part(const std::string& key, const Json& value) {
  if (key == "behavior" && value == "DROP_CASCADE") deny("CASCADE can reach objects that the statement does not name");
  if (key == "relpersistence" && value != "p") deny("a temporary or unlogged relation is not allowed");
  if (key == "AlterTableCmd") {
    const std::string command = text_member(value, "subtype");
    if (!is_listed(command, kTableCommands)) deny("{} is not allowed in ALTER", in_words(command));
    if (command == "AT_AlterColumnType") note_use(text_member(value, "name"));
  }
  if (key != "DefElem") return;
  const std::string option = text_member(value, "defname");
  if (!is_listed(option, kOptions)) deny("the option \"{}\" is not allowed", option);
  const std::string choice = text_member(member(member(value, "arg"), "String"), "sval");
  if (option == "language" && !is_one_of(choice, {"sql", "plpgsql"}))
    deny("a routine must be in SQL or PL/pgSQL, not \"{}\"", choice);
}

void PostgresWalk::check_schema(const std::string& schema) const {
  if (!is_ddl_ || schema.empty() || std::ranges::contains(schemas_, schema)) return;
  throw Denial{std::format("schema \"{}\" is not one of this run's staging schemas", schema),
               std::format("Leave the schema out, or name one of: {}.", join(schemas_, ", "))};
}

void PostgresWalk::note_relation(const Json& relation) {
  catalog::Name name{text_member(relation, "schemaname"), text_member(relation, "relname")};
  check_schema(name.owner);
  check_uncut(name.owner);
  check_uncut(name.name);
  if (notes_uses_ && has_column_aliases(relation)) note_use_of_rows();
  row_names_.insert(name.name);
  statement_.relations.insert(std::move(name));
}

void PostgresWalk::note_listed_relation(const Json& parts, std::size_t members) {
  std::vector<std::string> names = parts_of(parts);
  if (names.size() <= members || names.size() > members + 2) deny("\"{}\" is no relation's name", join(names, "."));
  names.resize(names.size() - members);
  const std::string schema = names.size() == 2 ? names[0] : "";
  check_schema(schema);
  statement_.relations.insert({schema, names.back()});
}

void PostgresWalk::check_routine_name(const Json& parts) const {
  const std::vector<std::string> names = parts_of(parts);
  if (names.empty() || names.size() > 2) deny("\"{}\" is no routine's name", join(names, "."));
  if (names.size() == 2) check_schema(names[0]);
}

void PostgresWalk::note_type(const Json& type) {
  const std::vector<std::string> parts = parts_of(type.at("names"));
  if (parts.empty() || parts.size() > 2 || type.contains("pct_type"))
    deny("\"{}\" is no type's name", join(parts, "."));
  if (parts.size() == 2 && parts[0] == kCatalog) return;
  if (parts.size() == 2) check_schema(parts[0]);
  statement_.types.insert({parts.size() == 2 ? parts[0] : "", parts.back()});
}

void PostgresWalk::note_call(const Json& call) {
  const std::vector<std::string> parts = parts_of(call.at("funcname"));
  const std::string& name = parts.back();
  const bool fills_column = name == "nextval" && sets_default_;
  if (!is_plain_catalog_name(parts) || !(fills_column || is_listed(name, kPostgresFunctions)))
    deny("function \"{}\" is not on the allow-list", join(parts, "."));
  if (parts.size() == 1) statement_.functions.insert(name);
  if (fills_column) note_sequence(member(call, "args"));
  if (name != "count") return;
  for (const Json& argument : member(call, "args")) spare(argument);
}

// A sequence moves even in a transaction that is rolled back, so only a default that draws nothing yet may name one.
void PostgresWalk::note_sequence(const Json& arguments) {
  const Json* argument = arguments.size() == 1 ? &arguments.front() : &arguments;
  const Json& cast = member(*argument, "TypeCast");
  if (join(parts_of(member(member(cast, "typeName"), "names")), ".") == "regclass") argument = &cast.at("arg");
  const std::string name = text_member(member(member(*argument, "A_Const"), "sval"), "sval");
  if (name.empty()) deny("nextval must be given a sequence's name as a literal");
  statement_.sequences.insert(name);
}

void PostgresWalk::note_operator(const Json& parts) {
  const std::vector<std::string> names = parts_of(parts);
  if (!is_plain_catalog_name(names)) deny("operator \"{}\" is not PostgreSQL's own", join(names, "."));
  statement_.operators.insert(names.back());
}

void PostgresWalk::note_column(const Json& reference) {
  const std::vector<std::string> parts = parts_of(reference.at("fields"));
  const bool is_star = reference.at("fields").back().contains("A_Star");
  check_uncut(parts.back());
  if (!is_star && parts.size() > 1) statement_.row_fields.insert(parts.back());
  if (!notes_uses_) return;
  if (!is_star) referenced_.insert(parts.back());
  if (spared_.contains(&reference)) return;
  is_star ? note_use_of_rows() : note_use(parts.back());
}

void PostgresWalk::note_row_source(const std::string& key, const Json& source) {
  if (key == "RangeFunction") has_function_in_from_ = true;
  if (key == "RangeSubselect" && !has_column_aliases(source))
    let_through(member(source.at("subquery"), "SelectStmt"), false);
  if (key == "CommonTableExpr" && !source.contains("aliascolnames"))
    let_through(member(source.at("ctequery"), "SelectStmt"), false);
  if (key != "JoinExpr" || !notes_uses_) return;
  if (source.contains("isNatural") || has_column_aliases(source)) note_use_of_rows();
  statement_.used_columns.insert_range(parts_of(member(source, "usingClause")));
}

// A column that keeps its name can be followed by that name. A set operation has no list of its own, so its sides'
// columns all count as used.
void PostgresWalk::let_through(const Json& select, bool is_outermost) {
  for (const Json& target : member(select, "targetList")) {
    const Json& value = member(target.at("ResTarget"), "val");
    const std::string alias = text_member(target.at("ResTarget"), "name");
    if (!value.contains("ColumnRef") || !(alias.empty() || is_outermost)) continue;
    constexpr std::size_t kFitsAnyEncoding = 31;
    if (may_be_cut_elsewhere(alias, kFitsAnyEncoding)) continue;
    spare(value);
    if (!alias.empty()) statement_.renamed[alias].insert(parts_of(value.at("ColumnRef").at("fields")).back());
  }
  for (const Json& group : member(select, "groupClause")) spare(group);
  for (const Json& order : member(select, "sortClause")) spare(member(order.at("SortBy"), "node"));
}

void PostgresWalk::spare(const Json& expression) { spared_.insert(&member(expression, "ColumnRef")); }

catalog::CheckedStatement PostgresWalk::finish(std::string text) && {
  if (std::ranges::any_of(referenced_, [&](const std::string& name) { return row_names_.contains(name); }))
    note_use_of_rows();
  if (has_function_in_from_) statement_.value_fields.insert_range(statement_.row_fields);
  if (statement_.value_fields.contains("*")) note_use_of_rows();
  // A field of a row in parentheses, as in (t).a, is a use of the whole row already.
  std::erase_if(statement_.value_fields, [&](const std::string& field) {
    const bool is_allowed = is_listed(field, kPostgresFunctions);
    if (is_allowed) statement_.functions.insert(field);
    return is_allowed;
  });
  statement_.text = std::move(text);
  return std::move(statement_);
}
}  // namespace landfall::guard

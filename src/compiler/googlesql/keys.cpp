// BigQuery's optimizer trusts a declared key, so only one that holds for every row is declared.
#include "base/strings.h"
#include "compiler/googlesql/diagnostics.h"
#include "compiler/googlesql/names.h"
#include "compiler/googlesql/quoting.h"
#include "compiler/googlesql/tables.h"
#include "compiler/googlesql/types.h"

namespace landfall::googlesql {
namespace {
constexpr std::size_t kMostKeyColumns = 16;
constexpr std::size_t kMostForeignKeys = 64;

// Why it cannot be declared, or nothing.
std::string_view flaw_of_key(const Build& build, std::size_t table, const catalog::Constraint& key) {
  if (!key.enabled || !key.validated) return "old rows may break it";
  if (key.columns.empty() || key.columns.size() > kMostKeyColumns) return "BigQuery takes from 1 to 16 columns";
  const auto is_fit = [&](const std::string& name) { return can_be_key(build.find_column(table, name)); };
  return std::ranges::all_of(key.columns, is_fit) ? "" : "BigQuery takes no key on such a column";
}

std::string key_columns(const Build& build, std::size_t table, const std::vector<std::string>& names) {
  std::vector<std::string> quoted;
  for (const std::string& name : names) quoted.push_back(quote_identifier(build.find_column(table, name)->name));
  return join(quoted, ", ");
}

std::string_view flaw_of_foreign_key(const Build& build, std::size_t child, const catalog::Constraint& key) {
  if (const std::string_view flaw = flaw_of_key(build, child, key); !flaw.empty()) return flaw;
  if (!build.created.contains(key.parent)) return "its parent is not created";
  const std::size_t parent = build.created.at(key.parent).table;
  if (parent == child) return "BigQuery takes no reference from a table to itself";
  const auto& tables = build.conversion.layout.tables;
  if (tables[parent].target.schema != tables[child].target.schema) return "its parent is in another dataset";
  const catalog::Constraint* primary = build.estate.tables[parent].primary_key();
  if (primary == nullptr || !flaw_of_key(build, parent, *primary).empty() ||
      key.columns.size() != primary->columns.size() ||
      !std::ranges::is_permutation(primary->columns, key.parent_columns))
    return "it does not refer to a declared primary key";
  const auto are_alike = [&](const std::string& own, const std::string& other) {
    const catalog::TypeChoice& left = build.find_column(child, own)->type;
    const catalog::TypeChoice& right = build.find_column(parent, other)->type;
    const bool is_padded =
        left.storage == catalog::Storage::kFixedText || right.storage == catalog::Storage::kFixedText;
    return base_type(left) == base_type(right) &&
           (!is_padded ||
            build.estate.tables[child].find_column(own)->type == build.estate.tables[parent].find_column(other)->type);
  };
  return std::ranges::equal(key.columns, key.parent_columns, are_alike) ? ""
                                                                        : "its columns and its parent's differ in type";
}

std::string shown_name(const catalog::Constraint& key) {
  return key.name.empty() ? "(" + join(key.columns, ", ") + ")" : key.name;
}
}  // namespace

bool can_be_key(const catalog::ColumnLayout* column) {
  return column != nullptr && !is_one_of(column->type.sql, {"FLOAT64", "BYTES", "TIME"});
}

std::string primary_key_clause(Build& build, std::size_t table) {
  const catalog::Constraint* key = build.estate.tables[table].primary_key();
  if (key == nullptr) return "";
  const std::string_view flaw = flaw_of_key(build, table, *key);
  if (flaw.empty()) return std::format("PRIMARY KEY ({}) NOT ENFORCED", key_columns(build, table, key->columns));
  build.report(kKeyNotDeclared, {shown_name(*key), flaw});
  return "";
}

// In a migration they are declared only at cutover, since a copy of a table would go on referring to the staged parent.
void convert_foreign_keys(Build& build, const Build::Created& child) {
  const auto& tables = build.conversion.layout.tables;
  catalog::ObjectReport& report = build.conversion.objects[child.object];
  std::vector<std::string> additions;
  Names names;
  for (const catalog::Constraint& key : build.estate.tables[child.table].constraints) {
    if (key.kind != catalog::ConstraintKind::kForeignKey) continue;
    const std::string_view flaw = additions.size() == kMostForeignKeys ? "BigQuery takes 64 on a table"
                                                                       : flaw_of_foreign_key(build, child.table, key);
    if (!flaw.empty()) {
      report.diagnostics.emplace_back(diagnose(kKeyNotDeclared, {}, {}, {shown_name(key), flaw})).place = report.place;
      continue;
    }
    const std::size_t parent = build.created.at(key.parent).table;
    additions.push_back(
        std::format("ADD CONSTRAINT {} FOREIGN KEY ({}) REFERENCES {} ({}) NOT ENFORCED",
                    quote_identifier(names.claim(key.name.empty() ? "fk_" + key.parent.name : key.name)),
                    key_columns(build, child.table, key.columns), quote_path(tables[parent].target),
                    key_columns(build, parent, key.parent_columns)));
  }
  if (additions.empty()) return;
  catalog::Step step{.phase = catalog::Phase::kForeignKey, .object = child.object, .table = child.table};
  (build.is_migration() ? step.live_sql : step.sql) =
      std::format("ALTER TABLE {}\n  {};", quote_path(tables[child.table].target), join(additions, ",\n  "));
  build.conversion.steps.push_back(std::move(step));
}
}  // namespace landfall::googlesql

#include "compiler/googlesql/tables.h"

#include "base/quantities.h"
#include "base/strings.h"
#include "compiler/googlesql/diagnostics.h"
#include "compiler/googlesql/quoting.h"

namespace landfall::googlesql {
namespace {
constexpr std::size_t kMostColumns = 10'000;

std::string column_definition(Build& build, const catalog::Column& column, const catalog::ColumnLayout& layout) {
  build.note_name(column.name, layout.name);
  if (layout.type.sql.empty()) build.report(kNoColumnType, {column.name, column.type.declared});
  if (column.type.kind == catalog::TypeKind::kZonedTimestamp) build.report(kOffsetIsLost, {column.name});
  if (column.identity) build.report(kLostPart, {column.name, "identity"});
  if (column.formula) build.report(kLostPart, {column.name, "formula"});
  if (column.on_update) build.report(kLostPart, {column.name, "value on update"});
  std::string text = std::format("{} {}", quote_identifier(layout.name), layout.type.sql);
  if (const std::string value = default_of(build, column, layout.type); !value.empty()) text += " DEFAULT " + value;
  if (column.not_null) text += " NOT NULL";
  const std::string description = build.description_option(column.comment, column.name, kLongestColumnDescription);
  return description.empty() ? text : std::format("{} OPTIONS ({})", text, description);
}

std::vector<std::string> column_definitions(Build& build, std::size_t index) {
  const catalog::Table& table = build.estate.tables[index];
  std::vector<std::string> definitions;
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    if (table.columns[i].computed) {
      build.report(kComputedColumn, {table.columns[i].name});
    } else {
      definitions.push_back(
          column_definition(build, table.columns[i], build.conversion.layout.tables[index].columns[i]));
    }
  }
  if (definitions.empty() || definitions.size() > kMostColumns)
    build.report(kColumnCount, {grouped(definitions.size())});
  return definitions;
}

void report_constraints(Build& build, const catalog::Table& table) {
  std::size_t checks = 0;
  bool has_keys = std::ranges::contains(table.indexes, true, &catalog::Index::unique);
  for (const catalog::Constraint& constraint : table.constraints) {
    if (!constraint.enabled) continue;
    checks += constraint.kind == catalog::ConstraintKind::kCheck ? 1 : 0;
    has_keys |= constraint.kind != catalog::ConstraintKind::kCheck;
  }
  if (checks > 0) build.report(kChecksAreLost, {counted(checks, "check constraint")});
  if (has_keys) build.report(kKeysNotEnforced);
}
}  // namespace

void convert_table(Build& build, std::size_t index) {
  const catalog::Table& table = build.estate.tables[index];
  const catalog::TargetName& name = build.conversion.layout.tables[index].target;
  const std::size_t object = build.conversion.objects.size();
  build.begin(catalog::ObjectKind::kTable, to_string(table.name), table.origin, name);
  if (table.rows_last != catalog::Lifetime::kPermanent) return build.report(kTemporaryTable);
  build.note_name(table.name.name, name.name);
  std::vector<std::string> parts = column_definitions(build, index);
  if (worst_severity(build.conversion.objects.back().diagnostics) == Severity::kRefused) return;
  if (table.query && !build.is_migration()) build.report(kQueryNotRun);
  report_constraints(build, table);
  if (std::string key = primary_key_clause(build, index); !key.empty()) parts.push_back(std::move(key));

  std::string sql = std::format("CREATE TABLE {} (\n  {}\n){}", quote_path(build.staged(name)), join(parts, ",\n  "),
                                arrangement_clauses(build, index));
  const std::string description = build.description_option(table.comment, "the table", kLongestTableDescription);
  if (!description.empty()) sql += std::format("\nOPTIONS ({})", description);
  build.conversion.steps.push_back({.phase = catalog::Phase::kDefine,
                                    .sql = sql + ";",
                                    .object = object,
                                    .table = index,
                                    .creates = {{catalog::Creation::Kind::kTable, name}}});
  build.created[table.name] = {index, object};
}
}  // namespace landfall::googlesql

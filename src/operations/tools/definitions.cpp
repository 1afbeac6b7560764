// source_describe, source_get_ddl and source_get_code.
#include "base/quantities.h"
#include "base/strings.h"
#include "catalog/native_script.h"
#include "operations/tools/estate.h"
#include "operations/tools/findings.h"
#include "operations/tools/handlers.h"
#include "operations/tools/results.h"

namespace landfall::operations::tools {
namespace {
using catalog::ObjectKind;

struct Definition {
  ObjectKind kind = ObjectKind::kOther;
  catalog::Name name;
  std::vector<std::string_view> statements;
};

// A script's statements may hold rows, and a database link or a user holds a password.
bool is_shown(ObjectKind kind) {
  return kind != ObjectKind::kStatement && kind != ObjectKind::kOther && kind != ObjectKind::kGrant;
}

std::vector<Definition> native_definitions(const catalog::NativeScript& script) {
  std::vector<Definition> definitions;
  for (const catalog::NativeObject& object : script.objects) {
    if (!is_shown(object.kind)) continue;
    const bool is_part = object.table && object.kind != ObjectKind::kTrigger;
    Definition& definition =
        definitions.emplace_back(is_part ? ObjectKind::kTable : object.kind, is_part ? *object.table : object.name);
    for (const catalog::NativeStatement& statement : object.statements) definition.statements.push_back(statement.sql);
  }
  return definitions;
}

// A name may come several times.
std::vector<Definition> definitions_of(const catalog::Estate& estate) {
  if (estate.native) return native_definitions(*estate.native);
  std::vector<Definition> definitions;
  for (const catalog::Table& table : estate.tables) {
    Definition& definition = definitions.emplace_back(ObjectKind::kTable, table.name);
    definition.statements.push_back(table.origin.code.text);
    for (const catalog::Constraint& key : table.constraints) definition.statements.push_back(key.origin.code.text);
    for (const catalog::Index& index : table.indexes) definition.statements.push_back(index.origin.code.text);
  }
  for (const catalog::Sequence& sequence : estate.sequences)
    definitions.push_back({ObjectKind::kSequence, sequence.name, {sequence.origin.code.text}});
  for (const catalog::StoredObject& object : estate.stored) {
    if (is_shown(object.kind)) definitions.push_back({object.kind, object.name, {object.origin.code.text}});
  }
  for (const catalog::Synonym& synonym : estate.synonyms)
    definitions.push_back({ObjectKind::kSynonym, synonym.name, {synonym.origin.code.text}});
  return definitions;
}

Outcome list_objects(const catalog::Estate& estate, Page page) {
  std::set<std::pair<ObjectKind, catalog::Name>> objects;
  for (const Definition& definition : definitions_of(estate)) objects.emplace(definition.kind, definition.name);
  std::vector<Json> items;
  for (const auto& [kind, name] : objects) items.push_back({{"kind", to_string(kind)}, {"name", to_string(name)}});
  Outcome outcome{.data = {{"total", items.size()}}, .text = counted(items.size(), "object") + ".\n"};
  add_list_page(outcome, "objects", items, page);
  return outcome;
}

std::string describe_column(const catalog::Column& column) {
  std::vector<std::string> notes;
  if (column.not_null) notes.emplace_back("NOT NULL");
  if (column.default_value) notes.push_back("DEFAULT " + column.default_value->text);
  if (column.identity) notes.emplace_back("IDENTITY");
  if (column.computed) notes.push_back("AS " + column.computed->text);
  if (column.invisible) notes.emplace_back("INVISIBLE");
  return join(notes, " ");
}

std::string describe_constraint(const catalog::Constraint& key) {
  using enum catalog::ConstraintKind;
  const std::string columns = join(key.columns, ", ");
  std::string text = std::format("{} ({})", key.kind == kPrimaryKey ? "PRIMARY KEY" : "UNIQUE", columns);
  if (key.kind == kCheck) text = std::format("CHECK ({})", key.condition.text);
  if (key.kind == kForeignKey)
    text = std::format("FOREIGN KEY ({}) REFERENCES {} ({})", columns, to_string(key.parent),
                       join(key.parent_columns, ", "));
  return text + (key.enabled ? "" : " DISABLED") + (key.validated ? "" : " NOT VALIDATED");
}

std::string describe_index(const catalog::Index& index) {
  std::vector<std::string> keys;
  for (const catalog::IndexKey& key : index.keys) keys.push_back(key.column.empty() ? key.expression.text : key.column);
  return std::format("{}({})", index.unique ? "UNIQUE " : "", join(keys, ", "));
}

Outcome describe_table(const catalog::Table& table, Page page) {
  std::vector<Json> parts;
  for (const catalog::Column& column : table.columns) {
    parts.push_back({{"kind", "column"},
                     {"name", column.name},
                     {"type", column.type.declared},
                     {"definition", describe_column(column)}});
  }
  for (const catalog::Constraint& key : table.constraints)
    parts.push_back({{"kind", "constraint"}, {"name", key.name}, {"definition", describe_constraint(key)}});
  for (const catalog::Index& index : table.indexes)
    parts.push_back({{"kind", "index"}, {"name", index.name.name}, {"definition", describe_index(index)}});
  Outcome outcome{
      .data = {{"table", to_string(table.name)}},
      .text = std::format("Table {}: {}.\n", to_string(table.name), counted(table.columns.size(), "column"))};
  add_list_page(outcome, "parts", parts, page);
  return outcome;
}

struct Found {
  catalog::Name name;
  ObjectKind kind = ObjectKind::kOther;
  std::string text;
};

Result<Found> find_definition(const catalog::Estate& estate, std::string_view wanted) {
  const std::vector<Definition> definitions = definitions_of(estate);
  std::vector<catalog::Name> names;
  for (const Definition& definition : definitions) names.push_back(definition.name);
  Result<catalog::Name> name = find_name(names, wanted, "object");
  // A package's member.
  if (const std::size_t dot = wanted.rfind('.'); !name && dot != std::string_view::npos) {
    if (auto package = find_name(names, wanted.substr(0, dot), "object")) name = std::move(package);
  }
  Found found{LF_TRY(name)};
  std::vector<std::string_view> statements;
  for (const Definition& definition : definitions) {
    if (definition.name != found.name) continue;
    found.kind = std::min(found.kind, definition.kind);
    for (const std::string_view statement : definition.statements) {
      if (!statement.empty() && !std::ranges::contains(statements, trim(statement)))
        statements.push_back(trim(statement));
    }
  }
  found.text = join(statements, "\n\n");
  return found;
}

Outcome heading_of(const Found& found) {
  return {.data = {{"kind", to_string(found.kind)}, {"name", to_string(found.name)}},
          .text = std::format("The {} {}.\n", to_string(found.kind), to_string(found.name))};
}
}  // namespace

Result<Outcome> describe_source(const Call& call) {
  const auto estate = LF_TRY(estate_of(call, LF_TRY(settings_of(call))));
  if (!call.given.has(kAnyTable)) return list_objects(*estate, Page::of(call));
  return describe_table(estate->tables[LF_TRY(find_table(*estate, call.given.text(kAnyTable)))], Page::of(call));
}

Result<Outcome> get_ddl(const Call& call) {
  const auto estate = LF_TRY(estate_of(call, LF_TRY(settings_of(call))));
  const Found found = LF_TRY(find_definition(*estate, call.given.text(kObject)));
  if (found.text.empty()) {
    return with_hint(fail(Failure::kFailed, "the source's dictionary holds no DDL for {}", to_string(found.name)),
                     "source_describe gives a table's columns, keys and indexes.");
  }
  Outcome outcome = heading_of(found);
  add_code_page(outcome, "ddl", found.text, Page::of(call).offset);
  return outcome;
}

Result<Outcome> get_code(const Call& call) {
  const Arguments settings = LF_TRY(settings_of(call));
  const Found found = LF_TRY(find_definition(*LF_TRY(estate_of(call, settings)), call.given.text(kObject)));
  Outcome outcome = heading_of(found);
  const std::size_t offset = Page::of(call).offset;
  if (offset == 0) add_findings_of(outcome, *LF_TRY(conversion_of(call, settings)), to_string(found.name));
  add_code_page(outcome, "code", found.text, offset);
  return outcome;
}
}  // namespace landfall::operations::tools

#include "compiler/googlesql/build.h"

#include "base/strings.h"
#include "compiler/googlesql/diagnostics.h"
#include "compiler/googlesql/names.h"
#include "compiler/googlesql/quoting.h"

namespace landfall::googlesql {
namespace {
using Relations = std::vector<std::pair<const catalog::Name*, catalog::TargetName*>>;

void name_datasets(Build& build, const Relations& relations) {
  const std::string fallback = build.options.default_schema.empty() ? "public" : build.options.default_schema;
  Names datasets;
  std::set<std::string> used;
  for (const auto& [source, target] : relations) {
    const auto [entry, is_new] = build.conversion.layout.schemas.try_emplace(source->owner, fallback);
    const bool has_own = !build.is_migration() && !source->owner.empty() && source->owner != build.estate.implied_owner;
    if (is_new && has_own) entry->second = datasets.claim(source->owner);
    used.insert(target->schema = entry->second);
  }
  for (const std::string& dataset : used) build.conversion.schemas.push_back({dataset, build.staged({dataset}).schema});
}

// Where owners share a dataset and a name, each of them gets its owner in front, so that none passes for another.
void name_relations(const Relations& relations) {
  std::map<catalog::TargetName, std::set<std::string>> owners;
  for (const auto& [source, target] : relations)
    owners[{target->schema, plain_name(source->name)}].insert(source->owner);
  std::map<std::string, Names> names;
  for (const bool is_changed : {false, true}) {
    for (const auto& [source, target] : relations) {
      const std::string plain = plain_name(source->name);
      const bool is_shared = owners.at({target->schema, plain}).size() > 1 && !source->owner.empty();
      if (is_changed != (is_shared || plain != to_lower(source->name))) continue;
      target->name = names[target->schema].claim(is_shared ? source->owner + "_" + source->name : plain);
    }
  }
}

std::vector<catalog::ColumnLayout> name_columns(const catalog::Table& table, std::vector<catalog::TypeChoice> types) {
  std::vector<catalog::ColumnLayout> columns(table.columns.size());
  Names names;
  for (const bool is_changed : {false, true}) {
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const std::string& name = table.columns[i].name;
      if (is_changed == (plain_name(name) != to_lower(name))) columns[i] = {names.claim(name), std::move(types[i])};
    }
  }
  return columns;
}
}  // namespace

bool is_view(const catalog::StoredObject& object) {
  return object.kind == catalog::ObjectKind::kView || object.kind == catalog::ObjectKind::kMaterializedView;
}

Build::Build(const catalog::Estate& estate, const compiler::Options& options,
             std::vector<std::vector<catalog::TypeChoice>> types)
    : estate(estate), options(options) {
  catalog::Layout& layout = conversion.layout;
  layout.tables.resize(estate.tables.size());
  layout.stored.resize(estate.stored.size());
  layout.synonyms.resize(estate.synonyms.size());
  Relations relations;
  for (std::size_t i = 0; i < estate.tables.size(); ++i) {
    layout.tables[i] = {.source = estate.tables[i].name,
                        .columns = name_columns(estate.tables[i], std::move(types[i]))};
    relations.emplace_back(&estate.tables[i].name, &layout.tables[i].target);
  }
  for (std::size_t i = 0; i < estate.stored.size(); ++i) {
    if (is_view(estate.stored[i])) relations.emplace_back(&estate.stored[i].name, &layout.stored[i]);
  }
  name_datasets(*this, relations);
  name_relations(relations);
}

const catalog::ColumnLayout* Build::find_column(std::size_t table, std::string_view name) const {
  const catalog::Column* column = estate.tables[table].find_column(name);
  if (column == nullptr || column->computed) return nullptr;
  return &conversion.layout.tables[table].columns[column - estate.tables[table].columns.data()];
}

void Build::begin(catalog::ObjectKind kind, std::string name, const catalog::Origin& origin,
                  catalog::TargetName target) {
  conversion.objects.emplace_back(kind, std::move(name), origin.code.place, std::move(target), origin.diagnostics);
}

void Build::report(const DiagnosticSpec& spec, DiagnosticArguments arguments) {
  catalog::ObjectReport& object = conversion.objects.back();
  object.diagnostics.emplace_back(diagnose(spec, {}, {}, arguments)).place = object.place;
}

void Build::note_name(std::string_view source, std::string_view target) {
  if (!equals_ignoring_case(source, target)) report(kRenamed, {source, target});
}

std::string Build::description_option(std::string_view comment, std::string_view subject, std::size_t longest) {
  if (comment.size() > longest) {
    report(kCommentIsCut, {subject, std::to_string(longest)});
    while ((comment[longest] & 0xC0) == 0x80 && longest > 0) --longest;
  }
  return comment.empty() ? "" : "description = " + quote_literal(comment.substr(0, longest));
}
}  // namespace landfall::googlesql

#include "compiler/googlesql/convert.h"

#include "base/quantities.h"
#include "catalog/native_script.h"
#include "compiler/googlesql/diagnostics.h"
#include "compiler/googlesql/tables.h"
#include "compiler/googlesql/types.h"
#include "compiler/googlesql/views/views.h"

namespace landfall::googlesql {
namespace {
using catalog::ObjectKind;

void refuse_kind(Build& build, ObjectKind kind) {
  switch (kind) {
    case ObjectKind::kView:
    case ObjectKind::kMaterializedView: return build.report(kForeignView);
    case ObjectKind::kSequence: return build.report(kNoSuchObject, {"sequences"});
    case ObjectKind::kSynonym: return build.report(kNoSuchObject, {"synonyms"});
    case ObjectKind::kType: return build.report(kNoSuchObject, {"types of a user's own"});
    case ObjectKind::kGrant: return build.report(kGrantIsIam);
    case ObjectKind::kOther: return build.report(kNoSuchObject, {"such object"});
    default: return build.report(kStoredCode);
  }
}

void refuse_stored(Build& build) {
  for (const catalog::StoredObject& object : build.estate.stored) {
    if (is_view(object) && build.estate.dialect == catalog::Dialect::kOracle) continue;
    build.begin(object.kind == ObjectKind::kOther ? object.reported_as : object.kind, to_string(object.name),
                object.origin);
    // What is not code comes with its own reason.
    if (object.kind != ObjectKind::kOther || object.origin.diagnostics.empty()) refuse_kind(build, object.kind);
  }
}

bool has_text(const catalog::NativeObject& object, std::string_view text) {
  return std::ranges::any_of(object.statements, [&](const auto& statement) { return statement.sql.contains(text); });
}

// A PostgreSQL estate keeps the parts of its tables, and what its reader found, only in its script.
void refuse_native(Build& build, const catalog::NativeScript& script) {
  std::set<catalog::Name> tables;
  for (const catalog::Table& table : build.estate.tables) tables.insert(table.name);
  for (const catalog::NativeObject& object : script.objects) {
    const bool is_refused = worst_severity(object.diagnostics) == Severity::kRefused;
    const auto begin = [&] { build.begin(object.kind, to_string(object.name), {.diagnostics = object.diagnostics}); };
    if (object.kind == ObjectKind::kTable) {
      if (is_refused && !tables.contains(object.name)) begin();
    } else if (object.table && !build.created.contains(*object.table)) {
      continue;
    } else if (object.kind == ObjectKind::kConstraint) {
      if (!has_text(object, " CHECK (") && !has_text(object, " EXCLUDE USING ")) continue;
      begin();
      build.report(kChecksAreLost, {"this one"});
    } else if (object.kind == ObjectKind::kOther && object.table && has_text(object, " SET DEFAULT ")) {
      begin();
      build.report(kLostPart, {object.name.name, "default"});
    } else if (object.is_listed && object.kind != ObjectKind::kIndex) {
      begin();
      if (!is_refused) refuse_kind(build, object.kind);
    }
  }
}

void refuse_the_rest(Build& build) {
  const catalog::Estate& estate = build.estate;
  const auto refuse = [&](ObjectKind kind, std::string name, const catalog::Origin& origin) {
    build.begin(kind, std::move(name), origin);
    refuse_kind(build, kind);
  };
  if (estate.native) return refuse_native(build, *estate.native);
  refuse_stored(build);
  for (const catalog::Sequence& sequence : estate.sequences)
    refuse(ObjectKind::kSequence, to_string(sequence.name), sequence.origin);
  for (const catalog::Synonym& synonym : estate.synonyms) {
    if (!synonym.is_former_name) refuse(ObjectKind::kSynonym, to_string(synonym.name), synonym.origin);
  }
  for (const catalog::Grant& grant : estate.grants) {
    refuse(ObjectKind::kGrant, std::format("{} on {} to {}", grant.privilege, to_string(grant.object), grant.grantee),
           grant.origin);
  }
}

void report_comparisons(Build& build) {
  std::size_t columns = 0;
  for (const auto& [name, created] : build.created) {
    for (const catalog::Column& column : build.estate.tables[created.table].columns)
      columns += column.type.ignores_case || column.type.ignores_trailing_blanks ? 1 : 0;
  }
  if (columns == 0) return;
  build.begin(ObjectKind::kOther, "collations", {});
  build.report(kTextComparesExactly, {counted(columns, "column")});
}
}  // namespace

Result<catalog::Conversion> convert(const catalog::Estate& estate, const compiler::Options& options) {
  if (!options.overrides.empty()) {
    return with_hint(fail(Failure::kBadInput, "overrides are written for PostgreSQL, and do not apply to BigQuery"),
                     "Give --overrides an empty folder.");
  }
  Build build(estate, options, LF_TRY(choose_types(estate, options)));
  for (std::size_t table = 0; table < estate.tables.size(); ++table) convert_table(build, table);
  for (const auto& [name, created] : build.created) convert_foreign_keys(build, created);
  if (estate.dialect == catalog::Dialect::kOracle) LF_TRY(convert_views(build));
  refuse_the_rest(build);
  report_comparisons(build);
  return std::move(build.conversion);
}
}  // namespace landfall::googlesql

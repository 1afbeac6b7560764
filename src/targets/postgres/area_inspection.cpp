// Comparing the catalog with what was planned and built.
#include <set>

#include "targets/postgres/area.h"
#include "targets/postgres/catalog_entry.h"

namespace landfall::postgres {
namespace {
using catalog::Creation;

// Ends with whether each is missing, changed or added. The parts of an added table are not listed as well.
constexpr const char* kPresentAndBuilt = R"(
SELECT kind, schema, name, member, coalesce(built.relation, now.relation),
       now.definition IS NULL, coalesce(now.definition <> built.definition, false),
       built.definition IS NULL AND (kind IN ('table', 'view', 'sequence', 'routine', 'type') OR
                                     (schema, now.relation) IN (SELECT schema, relation FROM records.built))
FROM records.definitions() AS now FULL JOIN records.built USING (kind, schema, name, member)
ORDER BY schema, name, kind, member)";

rows::Defect defect_of(const CatalogEntry& entry, std::string_view relation, std::string_view complaint) {
  const bool is_of_column = entry.kind == "column" || entry.kind == "default";
  const std::string& name = entry.member.empty() ? entry.object.name : entry.member;
  return {{entry.object.schema, std::string(relation)},
          is_of_column ? entry.member : "",
          std::format("{} {}\"{}\" {}", entry.kind, entry.kind == "default" ? "of " : "", name, complaint)};
}
}  // namespace

Result<> Area::note_definitions(const std::stop_token& stop) {
  const Lease db = LF_TRY(pool_.lease(stop));
  return db->execute(
      on_records("INSERT INTO records.built SELECT * FROM records.definitions() ON CONFLICT DO NOTHING"));
}

Result<std::string> Area::fingerprint() {
  return LF_TRY(pool_.lease())->value(on_records("SELECT records.fingerprint()"));
}

Result<std::vector<std::string>> Area::table_marks() { return table_marks(*LF_TRY(pool_.lease())); }

Result<std::vector<std::string>> Area::table_marks(Connection& db) const {
  return LF_TRY(db.query(on_records("SELECT records.table_mark(name) FROM records.tables ORDER BY number"))).column(0);
}

Result<std::vector<rows::Defect>> Area::find_defects(const std::stop_token& stop) {
  const std::map<std::size_t, rows::StepOutcome> outcomes = LF_TRY(step_outcomes());
  const Lease db = LF_TRY(pool_.lease(stop));
  std::vector<rows::Defect> defects;

  std::set<CatalogEntry> accounted_for;
  const Rows entries = LF_TRY(db->query(on_records(kPresentAndBuilt)));
  for (std::size_t row = 0; row < entries.size(); ++row) {
    const auto field = [&](std::size_t column) { return std::string(entries.text(row, column)); };
    CatalogEntry entry{field(0), {field(1), field(2)}, field(3)};
    if (entries.truth(row, 5)) defects.push_back(defect_of(entry, field(4), "is missing"));
    if (entries.truth(row, 6)) defects.push_back(defect_of(entry, field(4), "has changed since it was built"));
    if (entries.truth(row, 7)) defects.push_back(defect_of(entry, field(4), "was not built by this run"));
    accounted_for.insert(std::move(entry));
  }
  for (const auto& [step, outcome] : outcomes) {
    if (outcome.status != rows::StepOutcome::Status::kDone) continue;
    for (const Creation& creation : blueprint_.steps.at(step).creates) {
      const CatalogEntry entry = entry_for(creation);
      if (!accounted_for.contains(entry)) defects.push_back(defect_of(entry, entry.object.name, "is missing"));
    }
  }
  const Rows unfit = LF_TRY(db->query(on_records("SELECT * FROM records.unfit() ORDER BY 1, 2, 3")));
  for (std::size_t row = 0; row < unfit.size(); ++row) {
    defects.push_back(
        {{std::string(unfit.text(row, 0)), std::string(unfit.text(row, 1))}, "", std::string(unfit.text(row, 2))});
  }
  return defects;
}
}  // namespace landfall::postgres

#include "stages/diagnose/diagnose.h"

#include <algorithm>
#include <set>

#include "base/quantities.h"
#include "base/strings.h"

namespace landfall::stages {
namespace {
using enum Symptom::Kind;

// One for each Symptom::Kind.
constexpr auto kSymptomTexts = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"lost_rows", "The source has gained rows since the load, or rows were deleted from staging. A repair adds them."},
    {"duplicates",
     "A row or a key is there more than once. A repair removes copies that only the target has; if the source has them "
     "too, they must be settled there."},
    {"extra_rows", "The source has lost rows since the load, or rows were added to staging. A repair removes them."},
    {"null_drift", "NULL at one end is a value or an empty string at the other. A repair takes the source's."},
    {"cut_times",
     "The target has times without their last parts, as after a cast to a date. A repair takes the source's, provided "
     "that the column's type holds them."},
    {"changed_values", "Rows were updated at one end since the load. A repair takes the source's values."},
    {"broken_dependency",
     "Rows have no parent, or an object could not be installed. Mend the source, choose a rule or write an override."},
    {"schema_drift",
     "A definition at one end is not what the run planned. Undo that change and verify, or discard the run."},
    {"not_loaded", "This run did not load the table, whatever it holds. Discard the run and migrate again."},
    {"not_checked", "A check could not be made. Mend the cause that the finding gives, and verify."},
});

bool holds_times(const rows::TargetColumn& column) {
  using enum catalog::Storage;
  return std::ranges::contains(std::array{kDate, kTime, kTimestamp, kInstant}, column.target.type.storage);
}

bool is_zeros(std::string_view text) { return text.find_first_of("123456789") == std::string_view::npos; }

// From some part of the time of day on, the target has only zeros.
bool is_cut(std::string_view source, std::string_view target) {
  const std::size_t same = std::ranges::mismatch(source, target).in1 - source.begin();
  const std::size_t hours = source.find(':');
  return hours != std::string_view::npos && same + 3 >= hours && is_zeros(target.substr(same)) &&
         !is_zeros(source.substr(same));
}

Symptom::Kind kind_of_change(const rows::TargetColumn& column, const std::optional<std::string>& source,
                             const std::optional<std::string>& target) {
  if (!source || !target) return kNullDrift;
  return holds_times(column) && is_cut(*source, *target) ? kCutTimes : kChangedValues;
}

class Diagnosis {
 public:
  void add(Symptom::Kind kind, const std::string& object, std::string summary) {
    if (known_.emplace(kind, object).second) symptoms.push_back({kind, object, std::move(summary)});
  }

  void examine_rows(const rows::TargetTable& planned, const TableVerification& table, bool has_copies) {
    std::map<Symptom::Kind, std::set<std::string>> columns;
    for (const SampleRow& row : table.sample) {
      if (row.equal || row.source.empty()) continue;
      const ShownRow* changed = row.target.empty() ? find_changed_row(planned, table, row.source) : &row.target;
      for (std::size_t i = 0; changed != nullptr && i < planned.columns.size(); ++i) {
        if (row.source[i] != (*changed)[i])
          columns[kind_of_change(planned.columns[i], row.source[i], (*changed)[i])].insert(
              planned.columns[i].source_name);
      }
    }
    // With no key, a changed row counts as one that is missing and one that is extra.
    const std::uint64_t paired =
        planned.key.empty() && !has_copies ? std::min(table.missing_rows, table.extra_rows) : 0;
    const std::uint64_t changed = table.changed_rows + paired;
    for (const ColumnCounts& counts : table.columns) {
      const bool differ = counts.source_nulls != counts.target_nulls || counts.source_empty != counts.target_empty;
      if (differ && table.missing_rows == paired && table.extra_rows == paired) columns[kNullDrift].insert(counts.name);
    }
    if (table.missing_rows > paired)
      add(kLostRows, table.name, counted(table.missing_rows - paired, "row") + " missing");
    if (table.extra_rows > paired)
      add(has_copies ? kDuplicates : kExtraRows, table.name, counted(table.extra_rows - paired, "row") + " too many");
    if (changed == 0) return;
    if (columns.empty()) add(kChangedValues, table.name, counted(changed, "row") + " changed");
    for (const auto& [kind, names] : columns)
      add(kind, table.name, std::format("in {}; {} changed in all", join(names, ", "), counted(changed, "row")));
  }

  void examine(const Finding& finding) {
    const std::string_view message = finding.message;
    if (message.starts_with("could not check")) return add(kNotChecked, finding.table, "a check failed to run");
    switch (finding.check) {
      case Check::kReceipts: return add(kNotLoaded, finding.table, "this run's receipts are missing");
      case Check::kConversion: return add(kNotLoaded, finding.table, "the table was refused");
      case Check::kForeignKeys: return add(kBrokenDependency, finding.table, "rows have no parent");
      case Check::kObjects: break;
      default: return;
    }
    const std::size_t cause = message.find(" is not installed: ");
    if (cause == std::string_view::npos) return add(kSchemaDrift, finding.table, finding.message);
    add(message.contains("is duplicated") ? kDuplicates : kBrokenDependency, finding.table,
        std::format("{} is not installed", message.substr(0, cause)));
  }

  std::vector<Symptom> symptoms;

 private:
  // Of the rows that only the target has, one that differs from `source` only by NULLs or cut times.
  static const ShownRow* find_changed_row(const rows::TargetTable& planned, const TableVerification& table,
                                          const ShownRow& source) {
    const auto is_alike = [&](const SampleRow& row) {
      for (std::size_t i = 0; i < row.target.size(); ++i) {
        if (source[i] != row.target[i] &&
            kind_of_change(planned.columns[i], source[i], row.target[i]) == kChangedValues)
          return false;
      }
      return row.source.empty() && planned.key.empty();
    };
    const auto found = std::ranges::find_if(table.sample, is_alike);
    return found == table.sample.end() ? nullptr : &found->target;
  }

  std::set<std::pair<Symptom::Kind, std::string>> known_;
};
}  // namespace

std::string_view to_string(Symptom::Kind kind) { return kSymptomTexts.at(std::to_underlying(kind)).first; }
std::string_view explain(Symptom::Kind kind) { return kSymptomTexts.at(std::to_underlying(kind)).second; }

std::vector<Symptom> diagnose(const Plan& plan, const Verification& verification) {
  if (verification.passed()) return {};
  std::set<std::string> with_copies;
  for (const Finding& finding : verification.findings) {
    if (finding.message == "the target has more copies of the row") with_copies.insert(finding.table);
  }
  Diagnosis diagnosis;
  for (std::size_t i = 0; i < verification.tables.size(); ++i) {
    const TableVerification& table = verification.tables[i];
    diagnosis.examine_rows(plan.blueprint.tables.at(i), table, with_copies.contains(table.name));
  }
  for (const Finding& finding : verification.findings) {
    if (finding.weight == Weight::kBlocker) diagnosis.examine(finding);
  }
  if (diagnosis.symptoms.empty()) diagnosis.add(kNotChecked, "", "not every check has passed");
  return std::move(diagnosis.symptoms);
}

bool is_safe_to_repair(std::span<const Symptom> symptoms) {
  return std::ranges::any_of(symptoms, [](const Symptom& it) { return it.kind <= kChangedValues; }) &&
         std::ranges::all_of(symptoms, [](const Symptom& it) { return it.kind < kSchemaDrift; });
}
}  // namespace landfall::stages

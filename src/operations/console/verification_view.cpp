// console verification: a run's report, a page at a time. Only that page is copied and masked.
#include <ranges>

#include "base/sha256.h"
#include "operations/console/operations.h"
#include "operations/console/stored_json.h"
#include "operations/masked_evidence.h"
#include "operations/outcome.h"
#include "operations/settings.h"

namespace landfall::operations {
namespace {
constexpr std::array<std::string_view, 4> kReportParts = {"findings", "tables", "rows", "types"};
constexpr Parameter kReportPart{"part",      ValueType::kText, "PART", "What to add to the totals (default: findings)",
                                Shape::kOne, kReportParts};
constexpr Parameter kReportTable{"table", ValueType::kText, "NAME", "The table whose rows to show"};
constexpr Parameter kFindingsPage{"findings_page", ValueType::kNumber, "N", "Which page of the findings, from 1"};
constexpr std::size_t kMostNamesShown = 50;

// The items go where the report has them, and the rest of the page beside.
void put_page(Json& document, const std::string& list, Json page) {
  document[list] = std::move(page.at("items"));
  page.erase("items");
  document[list + "_pages"] = std::move(page);
}

std::vector<Stored> items_in(Stored list) {
  std::vector<Stored> items;
  for (const Stored item : list) items.push_back(item);
  return items;
}

void add_findings_page(const Arguments& arguments, Stored report, Json& document) {
  const std::string table = arguments.text(kReportTable);
  const auto about_table = [&](const char* list) {
    std::vector<Stored> items = items_in(report[list]);
    std::erase_if(items, [&](Stored item) { return !table.empty() && stored_text(item, "table") != table; });
    return items;
  };
  std::vector<Stored> items = about_table("findings");
  std::ranges::stable_partition(items, [](Stored finding) { return stored_text(finding, "severity") == "BLOCKER"; });
  // Notices follow the findings through the same pages.
  items.append_range(about_table("notices"));
  put_page(document, "findings",
           page_of(items, arguments.number(kFindingsPage).value_or(1), [](Stored item) { return copy_stored(item); }));
  document["notices"] = Json::array();
  for (Json& item : std::exchange(document["findings"], Json::array()))
    document[item.contains("severity") ? "findings" : "notices"].push_back(std::move(item));
}

Json table_without_rows(Stored table) {
  Json copy = copy_stored(table, {"columns", "sample"});
  copy.update({{"columns", Json::array()}, {"sample", Json::array()}});
  return copy;
}

Json type_with_some_columns(Stored type) {
  Json copy = copy_stored(type, {"columns"});
  const std::vector<Stored> columns = items_in(type["columns"]);
  for (const Stored column : columns | std::views::take(kMostNamesShown))
    copy["columns"].push_back(std::string_view(column));
  if (columns.size() > kMostNamesShown)
    copy["columns"].push_back(std::format("and {} more", columns.size() - kMostNamesShown));
  return copy;
}

Result<Json> report_part(const Arguments& arguments, Stored report) {
  const std::string part = arguments.text(kReportPart);
  const std::uint32_t page = arguments.number(kViewPage).value_or(1);
  Json document = copy_stored(report, {"findings", "notices", "tables", "types", "objects", "left_out"});
  if (part == "types") {
    put_page(document, "types", page_of(items_in(report["types"]), page, type_with_some_columns));
    return document;
  }
  add_findings_page(arguments, report, document);
  const std::vector<Stored> tables = items_in(report["tables"]);
  if (part == "tables") put_page(document, "tables", page_of(tables, page, table_without_rows));
  if (part != "rows") return document;
  const auto table =
      std::ranges::find(tables, arguments.text(kReportTable), [](Stored each) { return stored_text(each, "name"); });
  if (table == tables.end()) return fail(Failure::kBadInput, "the run verified no such table");
  document["tables"] = Json::array({copy_stored(*table)});
  return document;
}

// It is masked a page at a time. A run of format 1 keeps it elsewhere, which `masked_report` knows.
Result<std::string> whole_report(const Migration& migration) {
  std::string kept = LF_TRY(migration.kept(evidence::kReport));
  if (!kept.empty()) return kept;
  return to_text(LF_TRY(masked_report(migration, LF_TRY(Mask::of(migration.call(), control::DataClass::kPersonal)))));
}

Result<Outcome> handle_verification_view(const Call& call) {
  const Migration migration = LF_TRY(Migration::open(call));
  const std::string brief = LF_TRY(migration.kept(evidence::kBrief));
  if (brief.empty()) return Outcome{.data = {{"verified", false}}, .text = "The run has no verification.\n"};
  const auto report =
      LF_TRY(stored_json(migration.report_path("json"), sha256(brief), [&] { return whole_report(migration); }));
  Outcome outcome{.data = LF_TRY(report_part(call.arguments, report->root())), .text = "Showed the verification.\n"};
  mask_document(outcome.data, LF_TRY(Mask::of(call)));
  outcome.data["verified"] = true;
  return outcome;
}
}  // namespace

Operation verification_view_operation() {
  return {.name = "console verification",
          .summary = "A page of the run's report, masked as the caller's roles require",
          .parameters = {kRun, kReportPart, kReportTable, kViewPage, kFindingsPage, kPacks},
          .handler = handle_verification_view};
}
}  // namespace landfall::operations

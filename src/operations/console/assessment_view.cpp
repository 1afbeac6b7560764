// console assessment, console objects and console listing: the latest assessment, a part at a time.
#include "operations/console/assessment_view.h"

#include "base/files.h"
#include "base/strings.h"
#include "operations/assess/assessment_folder.h"
#include "operations/console/document_cache.h"
#include "operations/console/operations.h"
#include "operations/outcome.h"
#include "report/assessment/assessment.h"

namespace landfall::operations {
namespace {
constexpr std::array<std::string_view, 4> kAssessmentParts = {"work", "risk", "lineage", "plan"};
constexpr Parameter kAssessmentPart{"part",      ValueType::kText, "PART", "Which lists to add to the totals",
                                    Shape::kOne, kAssessmentParts};
constexpr Parameter kListingName{
    .name = "name", .placeholder = "NAME", .summary = "A list's file, such as objects.csv", .required = true};

bool is_in_part(std::string_view member, std::string_view part) {
  if (is_one_of(member, {"source", "time", "summary", "dictionary_path", "earlier_time"})) return true;
  if (part == "work") return is_one_of(member, {"kinds", "causes_list", "left_out_list", "passed_over_list"});
  if (part == "risk")
    return is_one_of(member, {"risks_list", "personal_data_list", "dictionary_drift_list", "changes_list"});
  if (part == "lineage") return is_one_of(member, {"broken_references_list", "cycles_list", "gaps_list"});
  return part == "plan" && is_one_of(member, {"waves_list", "index_advice_list", "settings", "packs"});
}

Result<Outcome> handle_assessment_view(const Call& call) {
  const auto page = LF_TRY(stored_json(LF_TRY(assessment_file(call, report::kPageDocument))));
  Outcome outcome{.text = "Showed the assessment.\n"};
  for (const auto [name, value] : simdjson::dom::object(page->root())) {
    if (is_in_part(name, call.arguments.text(kAssessmentPart))) outcome.data[std::string(name)] = copy_stored(value);
  }
  return outcome;
}

Result<Outcome> handle_objects_view(const Call& call) {
  const auto assessment = LF_TRY(stored_json(LF_TRY(assessment_file(call, report::kAssessmentJson))));
  return Outcome{.data = page_of(matching_objects(assessment->root()["objects"], call.arguments),
                                 call.arguments.number(kViewPage).value_or(1),
                                 [](Stored object) { return copy_stored(object, {"columns"}); }),
                 .text = "Showed the assessment's objects.\n"};
}

Result<Outcome> handle_listing_view(const Call& call) {
  const std::string name = call.arguments.text(kListingName);
  if (!name.ends_with(".csv") || !std::ranges::all_of(name.substr(0, name.size() - 4), is_ascii_word))
    return fail(Failure::kBadInput, "the name is not that of a list, such as objects.csv");
  return Outcome{.data = {{"name", name}, {"csv", LF_TRY(read_file(LF_TRY(assessment_file(call, name))))}},
                 .text = std::format("Gave {}.\n", name)};
}
}  // namespace

Result<std::string> assessment_file(const Call& call, std::string_view name) {
  std::string path = std::format("{}/{}", assessment_folder(*call.workspace), name);
  if (!file_version(path).empty()) return path;
  return with_hint(fail(Failure::kBadInput, "the estate has no assessment with {}", name), "Assess it.");
}

std::vector<Operation> assessment_view_operations() {
  return {{.name = "console assessment",
           .summary = "The latest assessment's totals, and the start of its lists",
           .parameters = {kAssessmentPart},
           .handler = handle_assessment_view},
          {.name = "console objects",
           .summary = "A page of the objects that were assessed",
           .parameters = {kViewSearch, kViewStatus, kViewPage},
           .handler = handle_objects_view},
          {.name = "console listing",
           .summary = "One whole list of the assessment, as CSV",
           .parameters = {kListingName},
           .handler = handle_listing_view}};
}
}  // namespace landfall::operations

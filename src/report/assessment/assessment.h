#pragma once
#include "base/json.h"
#include "report/assessment/listings.h"

namespace landfall::report {
inline constexpr std::string_view kAssessmentPage = "assessment.html";
inline constexpr std::string_view kAssessmentJson = "assessment.json";
inline constexpr std::string_view kPageDocument = "page.json";

// The totals.
Json summary_of(const assess::Assessment& assessment);
// What the page and the console show: the totals, and the start of each long list.
Json page_document(const assess::Assessment& assessment, std::span<const Listing> listings);
// Writes the page and its document, the JSON, a CSV file for each list, and the built-in packs.
[[nodiscard]] Result<> write_assessment(const assess::Assessment& assessment, const std::string& folder, int jobs);
}  // namespace landfall::report

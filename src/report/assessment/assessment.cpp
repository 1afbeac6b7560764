#include "report/assessment/assessment.h"

#include "base/files.h"
#include "base/parallel.h"
#include "report/html.h"
#include "stages/drift/snapshot.h"

namespace landfall::report {
namespace {
double to_hundredths(double value) { return std::round(value * 100) / 100; }

std::string assessment_json(const assess::Assessment& assessment, std::span<const Listing> listings) {
  Json packs = Json::array();
  for (const auto& [name, version, file] : assessment.packs.applied)
    packs.push_back({{"name", name}, {"version", version}, {"file", file}});
  const Json heading = {{"format", drift::kAssessmentFormat},
                        {"source", assessment.source},
                        {"time", assessment.time},
                        {"dictionary", assessment.dictionary},
                        {"compared_with", assessment.earlier_time},
                        {"summary", summary_of(assessment)},
                        {"packs", packs},
                        {"settings", Json::parse(assessment.packs.json)}};
  std::string text = "{";
  for (const auto& [name, value] : heading.items())
    text += std::format("{}\n  \"{}\": {}", text.size() > 1 ? "," : "", name, to_text(value));
  for (const Listing& listing : listings) append_json(text, listing);
  return text.append("\n}\n");
}
}  // namespace

Json summary_of(const assess::Assessment& assessment) {
  constexpr double kGigabyte = 1e9;
  std::map<std::string_view, std::size_t> counts;
  for (lineage::NodeId node = 0; node < assessment.facts.size(); ++node) {
    ++counts[assessment.status(node)];
    ++counts[assessment.risk_level(node)];
    if (assessment.facts[node].is_blocked && assessment.status(node) != "refused") ++counts["blocked"];
    if (assessment.graph().nodes[node].kind == lineage::kPipelineKind) ++counts["pipelines"];
    if (assessment.graph().nodes[node].kind == lineage::kTaskKind) ++counts["tasks"];
  }
  assess::Wave all;
  for (const assess::Wave& wave : assessment.waves) {
    all.size.rows += wave.size.rows;
    all.size.bytes += wave.size.bytes;
    all.unsized_tables += wave.unsized_tables;
    all.seconds += wave.seconds;
    all.cost += wave.cost;
  }
  const assess::Effort& effort = assessment.effort;
  const auto coverage = [](const lineage::Coverage& each) {
    return Json{{"found", each.found}, {"understood", each.understood}};
  };
  return {{"objects", assessment.traced.conversion.objects.size()},
          {"converted", counts["converted"]},
          {"review", counts["review"]},
          {"refused", counts["refused"]},
          {"blocked", counts["blocked"]},
          {"tables", assessment.traced.tables.size()},
          {"unsized_tables", all.unsized_tables},
          {"rows", all.size.rows},
          {"bytes", all.size.bytes},
          {"high_risk", counts["high"]},
          {"medium_risk", counts["medium"]},
          {"pipelines", counts["pipelines"]},
          {"tasks", counts["tasks"]},
          {"application_sql", coverage(assessment.traced.in_files)},
          {"pipeline_sql", coverage(assessment.traced.in_tasks)},
          {"mending_hours", to_hundredths(effort.mending)},
          {"testing_hours", to_hundredths(effort.testing)},
          {"reading_hours", to_hundredths(effort.reading)},
          {"hours", to_hundredths(effort.hours())},
          {"days", to_hundredths(effort.hours() / assessment.packs.effort.hours_per_day)},
          {"waves", assessment.waves.size()},
          {"seconds", static_cast<std::uint64_t>(std::ceil(all.seconds))},
          {"currency", assessment.packs.prices.currency},
          {"cost", to_hundredths(all.cost)},
          {"monthly_storage_cost", to_hundredths(static_cast<double>(all.size.bytes) / kGigabyte *
                                                 assessment.packs.prices.storage_gigabyte_month)}};
}

Result<> write_assessment(const assess::Assessment& assessment, const std::string& folder, int jobs) {
  const std::vector<Listing> listings = listings_of(assessment);
  const auto write = [&](std::string_view name, std::string_view content) {
    return write_file(std::format("{}/{}", folder, name), content);
  };
  for (const EmbeddedFile& file : built_in_packs()) LF_TRY(write(std::format("packs/{}", file.path), file.content));
  return run_in_parallel(listings.size() + 2, jobs, {}, [&](std::size_t task, const auto&) {
    if (task == 0) return write(kAssessmentJson, assessment_json(assessment, listings));
    if (task == 1) {
      const Json page = page_document(assessment, listings);
      return write(kPageDocument, to_text(page)).and_then([&] {
        return write(kAssessmentPage, render_html(page, "assessment"));
      });
    }
    const Listing& listing = listings[task - 2];
    return write(std::format("{}.csv", listing.name), to_csv(listing, assessment.graph()));
  });
}
}  // namespace landfall::report

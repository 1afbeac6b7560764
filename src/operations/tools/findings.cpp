#include "operations/tools/findings.h"

#include "operations/tools/results.h"

namespace landfall::operations::tools {
namespace {
enum class Remedies : bool { kWithout, kWith };

Json describe_report(const catalog::ObjectReport& report, Remedies remedies) {
  constexpr std::size_t kMostReasons = 10;
  Json reasons = Json::array();
  for (const Diagnostic& diagnostic : report.diagnostics) {
    if (diagnostic.spec->severity == Severity::kNote || reasons.size() == kMostReasons) continue;
    reasons.push_back(std::format("{} line {}: {:.500}{}{}", diagnostic.spec->code, diagnostic.place.line,
                                  diagnostic.message, remedies == Remedies::kWith ? ". " : "",
                                  remedies == Remedies::kWith ? diagnostic.spec->remedy : ""));
  }
  return {{"status", report.status()},
          {"kind", to_string(report.kind)},
          {"name", report.name},
          {"reasons", std::move(reasons)}};
}
}  // namespace

bool is_of_object(const catalog::ObjectReport& report, std::string_view name) {
  return report.name == name || report.name.starts_with(std::format("{}.", name));
}

std::vector<Json> list_unfinished(const catalog::Conversion& conversion) {
  std::vector<Json> items;
  for (const catalog::ObjectReport& report : conversion.objects) {
    if (report.status() != "converted") items.push_back(describe_report(report, Remedies::kWithout));
  }
  return items;
}

void add_findings_of(Outcome& outcome, const catalog::Conversion& conversion, std::string_view name) {
  constexpr std::size_t kMostMembers = 20;
  std::vector<Json> items;
  for (const catalog::ObjectReport& report : conversion.objects) {
    const bool is_wanted = report.name == name || (is_of_object(report, name) && report.status() != "converted");
    if (!is_wanted || report.kind == catalog::ObjectKind::kGrant || items.size() == kMostMembers) continue;
    items.push_back(describe_report(report, Remedies::kWith));
    items.back()["source_hash"] = report.source_hash;
  }
  Outcome findings;
  add_list_page(findings, "conversion", items, {.limit = kMostMembers});
  outcome.data["conversion"] = findings.data.at("conversion");
  outcome.text += findings.text;
}
}  // namespace landfall::operations::tools

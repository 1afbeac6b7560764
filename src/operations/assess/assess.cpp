#include "stages/assess/assess.h"

#include "base/quantities.h"
#include "control/clock.h"
#include "control/workspace.h"
#include "operations/assess/application.h"
#include "operations/assess/assessment_folder.h"
#include "operations/assess/settings_in_force.h"
#include "operations/ends.h"
#include "operations/outcome.h"
#include "operations/run_settings.h"
#include "operations/settings.h"
#include "operations/table.h"
#include "report/assessment/assessment.h"
#include "stages/drift/dictionary.h"

namespace landfall::operations {
namespace {
constexpr Parameter kSince{"since", ValueType::kPath, "FILE",
                           "An assessment.json to compare with (default: the workspace's last)"};

// The workspace's last assessment counts only if it can be read and is of the same source.
Result<std::optional<drift::Snapshot>> earlier_assessment(const Call& call, const std::string& source) {
  if (call.arguments.has(kSince)) return drift::read_snapshot(call.arguments.text(kSince));
  Result<drift::Snapshot> last = last_assessment(*call.workspace);
  if (last && last->source == source) return *std::move(last);
  return std::nullopt;
}

std::string describe_causes(const assess::Assessment& assessment) {
  constexpr std::size_t kCausesShown = 5;
  std::string text;
  for (const assess::Cause& cause :
       std::span(assessment.causes).first(std::min(assessment.causes.size(), kCausesShown))) {
    const auto& diagnostics = assessment.report(cause.objects.front())->diagnostics;
    text += std::format("  {} blocks {}, as in: {}\n", cause.spec->code, counted(cause.blocked, "object"),
                        std::ranges::find(diagnostics, cause.spec, &Diagnostic::spec)->message);
  }
  return text;
}

Outcome assessment_outcome(const assess::Assessment& assessment, const std::string& folder) {
  const Json summary = report::summary_of(assessment);
  const auto count = [&](const char* name) { return grouped(summary.at(name)); };
  const lineage::Graph& graph = assessment.graph();
  std::string text =
      std::format("{}: {} converted, {} to review, {} refused.\n", counted(summary.at("objects"), "object"),
                  count("converted"), count("review"), count("refused"));
  text += std::format("Data:     {}, {}, {}", counted(summary.at("tables"), "table"),
                      counted(summary.at("rows"), "row"), byte_size(summary.at("bytes")));
  text += summary.at("unsized_tables") == 0
              ? "\n"
              : std::format("; no rows could be read for {}\n", counted(summary.at("unsized_tables"), "table"));
  text += std::format("Work:     about {:.1f} hours, {}\n", assessment.effort.hours(),
                      counted(assessment.causes.size(), "cause")) +
          describe_causes(assessment);
  text += std::format("Lineage:  {}, {}, {}, {} not followed\n", counted(graph.edges.size(), "edge"),
                      counted(graph.broken.size(), "broken reference"), counted(assessment.cycles.size(), "cycle"),
                      counted(graph.gaps.size(), "place"));
  text += std::format("Risk:     {} high, {} medium; {} of personal data\n", count("high_risk"), count("medium_risk"),
                      counted(assessment.personal_columns.size(), "sign"));
  if (!assessment.dictionary.empty())
    text +=
        std::format("Drift:    {} from the dictionary\n", counted(assessment.dictionary_drift.size(), "difference"));
  if (!assessment.earlier_time.empty())
    text +=
        std::format("Drift:    {} since {}\n", counted(assessment.changes.size(), "change"), assessment.earlier_time);
  text +=
      std::format("Plan:     {}, about {} and {:.0f} {}\n", counted(assessment.waves.size(), "wave"),
                  time_span(summary.at("seconds")), summary.at("cost").get<double>(), assessment.packs.prices.currency);
  const std::string page = std::format("{}/{}", folder, report::kAssessmentPage);
  text += std::format("Report:   {}, with JSON and CSV beside it\n", page);
  return {.data = {{"summary", summary},
                   {"report", {{"html", page}, {"json", std::format("{}/{}", folder, report::kAssessmentJson)}}}},
          .text = std::move(text)};
}

Result<Outcome> handle_assess(const Call& call) {
  const Arguments settings = LF_TRY(settings_in_force(call));
  if (!settings.has(kSource)) {
    return with_hint(fail(Failure::kBadInput, "there is no source to assess"),
                     "Give --source SRC, or set \"source\" in landfall.yaml.");
  }
  packs::Packs packs = LF_TRY(packs::load(settings.text(kPacks)));
  std::vector<drift::DictionaryEntry> dictionary;
  if (settings.has(kDictionary))
    dictionary = LF_TRY(
        drift::read_dictionary(settings.text(kDictionary), source_settings(settings).encoding, packs.dictionary));
  const std::string address = LF_TRY(source_address(settings));
  const std::optional<drift::Snapshot> earlier = LF_TRY(earlier_assessment(call, address));
  compiler::Options options = LF_TRY(compiler_options(settings));
  const catalog::Application application = LF_TRY(read_application(call, settings));
  const std::unique_ptr<rows::Source> source = LF_TRY(open_source(call, settings, ""));

  assess::Assessment assessment =
      LF_TRY(assess::assess({*source, options, application, call.caller.progress(), jobs_of(call)}, std::move(packs)));
  assessment.source = address;
  assessment.time = control::to_iso(control::now());
  if (settings.has(kDictionary)) {
    assessment.dictionary = settings.text(kDictionary);
    assessment.dictionary_drift =
        drift::compare_with_dictionary(source->estate(), dictionary, assessment.packs.dictionary);
  }
  if (earlier) {
    assessment.earlier_time = earlier->time;
    assessment.changes = drift::changes_since(*earlier, assessment);
  }
  const std::string folder = assessment_folder(*call.workspace);
  LF_TRY(report::write_assessment(assessment, folder, jobs_of(call)));
  return assessment_outcome(assessment, folder);
}
}  // namespace

Operation assess_operation() {
  std::vector<Parameter> parameters = {kSource, kSourcePassword, kApp, kDictionary, kSince, kJobs};
  parameters.append_range(conversion_parameters());
  parameters.append_range(row_parameters());
  return {.name = "assess",
          .summary = "Report on an estate: work left, lineage, risk and a plan in waves. Needs no target",
          .parameters = std::move(parameters),
          .action = control::Action::kBuild,
          .workspace = WorkspaceUse::kCreates,
          .handler = handle_assess};
}
}  // namespace landfall::operations

#include "operations/run/analysis.h"

#include "base/strings.h"
#include "operations/assess/application.h"
#include "operations/run/advice.h"
#include "operations/settings.h"
#include "stages/assess/assess.h"
#include "stages/drift/dictionary.h"

namespace landfall::operations {
namespace {
Json lineage_json(const lineage::Graph& graph) {
  Json lineage = {{"objects", Json::array()}, {"uses", Json::array()}};
  for (const lineage::Node& node : graph.nodes)
    lineage["objects"].push_back({{"kind", node.kind}, {"name", node.name}});
  for (const lineage::Edge& edge : graph.edges)
    lineage["uses"].push_back({{"from", edge.from}, {"to", edge.to}, {"how", to_string(edge.use)}});
  return lineage;
}

Advice describe_drift(const assess::Drift& drift) {
  std::string change(drift.change);
  std::ranges::replace(change, '_', ' ');
  return {drift.column.empty() ? drift.object : drift.object + "." + drift.column,
          std::format("the data dictionary is out of date ({}){}{}", change,
                      drift.expected.empty() ? "" : ": it says " + drift.expected,
                      drift.actual.empty() ? "" : ", and the source has " + drift.actual),
          true};
}
}  // namespace

// An application or a dictionary that cannot be read is no reason to keep the rows from moving.
struct Analysis::State {
  [[nodiscard]] assess::Request request() const {
    return {source, options, application, context.progress, context.jobs, false};
  }

  Result<assess::Assessment*> traced() {
    if (assessment) return &*assessment;
    settings = LF_TRY(migration.settings());
    Result<catalog::Application> read = read_application(migration.call(), settings);
    if (read) application = std::move(*read);
    if (!read)
      unread.push_back({.message = "the application was not traced: " + read.error().message, .is_warning = true});
    return &assessment.emplace(LF_TRY(assess::trace_estate(request(), LF_TRY(packs::load(settings.text(kPacks))))));
  }

  [[nodiscard]] std::vector<Advice> compare_with_dictionary(const packs::Dictionary& rules) const {
    std::vector<Advice> advice;
    if (!settings.has(kDictionary)) return advice;
    const auto entries = drift::read_dictionary(settings.text(kDictionary), source_settings(settings).encoding, rules);
    if (!entries)
      return {{.message = "the data dictionary was not compared: " + entries.error().message, .is_warning = true}};
    for (const assess::Drift& drift : drift::compare_with_dictionary(source.estate(), *entries, rules))
      advice.push_back(describe_drift(drift));
    return advice;
  }

  const Migration& migration;
  const stages::Context& context;
  rows::Source& source;
  const compiler::Options& options;
  Arguments settings;
  catalog::Application application;
  std::vector<Advice> unread;
  std::optional<assess::Assessment> assessment;
};

Analysis::Analysis(const Migration& migration, const stages::Context& context, rows::Source& source,
                   const compiler::Options& options)
    : state_(std::make_unique<State>(migration, context, source, options)) {}

Analysis::~Analysis() = default;

Result<> Analysis::trace_lineage() {
  const Migration& migration = state_->migration;
  for (const control::Offer& offer : LF_TRY(find_providers(migration, control::capability::kLineage))) {
    const lineage::Graph& graph = LF_TRY(state_->traced())->graph();
    std::vector<Advice> advice = state_->unread;
    for (const lineage::Remark& broken : graph.broken)
      advice.push_back({graph.nodes[broken.node].name, broken.message, true});
    LF_TRY(keep_advice(migration, offer, advice));
    // It is large, and only outside agents read it.
    if (!LF_TRY(control::find_providers(migration.workspace().store(), control::capability::kImpact)).empty())
      LF_TRY(migration.keep(evidence::kLineage, to_text(lineage_json(graph))));
  }
  return {};
}

Result<> Analysis::rate_risk() {
  const Migration& migration = state_->migration;
  for (const control::Offer& offer : LF_TRY(find_providers(migration, control::capability::kRisk))) {
    assess::Assessment& assessment = *LF_TRY(state_->traced());
    LF_TRY(assess::appraise(state_->request(), assessment));
    std::vector<Advice> advice = state_->compare_with_dictionary(assessment.packs.dictionary);
    for (lineage::NodeId node = 0; node < assessment.facts.size(); ++node) {
      if (assessment.risk_level(node) != "high") continue;
      std::vector<std::string> reasons;
      for (const std::uint32_t rule : assessment.facts[node].risk_rules)
        reasons.push_back(assessment.packs.risk.rules[rule].says);
      advice.push_back({assessment.graph().nodes[node].name, "the risk is high: " + join(reasons, "; ")});
    }
    LF_TRY(keep_advice(migration, offer, advice));
    LF_TRY(migration.keep(evidence::kWorkHours, std::format("{}", assessment.effort.hours())));
  }
  return {};
}
}  // namespace landfall::operations

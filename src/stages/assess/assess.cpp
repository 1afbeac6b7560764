#include "stages/assess/assess.h"

#include "stages/assess/parts.h"

namespace landfall::assess {
Result<Assessment> trace_estate(const Request& request, packs::Packs packs) {
  Assessment assessment{
      .packs = std::move(packs), .estate = &request.source.estate(), .passed_over = request.application.passed_over};
  {
    const Activity activity(request.progress, "converting and tracing", 0, Progress::Unit::kSteps);
    assessment.traced = LF_TRY(lineage::trace(*assessment.estate, request.options, request.application));
  }
  assessment.facts.resize(assessment.graph().nodes.size());
  for (std::size_t i = 0; i < assessment.traced.tables.size(); ++i) {
    ObjectFacts& facts = assessment.facts[assessment.traced.tables[i]];
    facts.table = &assessment.estate->tables[i];
    facts.layout = &assessment.traced.conversion.layout.tables[i];
  }
  return assessment;
}

Result<> appraise(const Request& request, Assessment& assessment) {
  LF_TRY(survey_tables(request, assessment));
  weigh_work(assessment);
  find_cycles(assessment);
  rate_risk(assessment);
  return {};
}

Result<Assessment> assess(const Request& request, packs::Packs packs) {
  Assessment assessment = LF_TRY(trace_estate(request, std::move(packs)));
  LF_TRY(appraise(request, assessment));
  advise_indexes(assessment);
  plan_waves(assessment);
  return assessment;
}
}  // namespace landfall::assess

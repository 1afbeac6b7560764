#pragma once
#include "base/progress.h"
#include "rows/source.h"
#include "stages/assess/assessment.h"

namespace landfall::assess {
struct Request {
  rows::Source& source;
  const compiler::Options& options;
  const catalog::Application& application;
  Progress& progress;
  int jobs = 1;
  bool reads_rows = true;  // if not, sizes stay unknown, and personal data is found by name alone
};

// Everything but the drift. Needs no target and no rows, and fails only for bad options or a lost source.
[[nodiscard]] Result<Assessment> assess(const Request& request, packs::Packs packs);

// Its first two parts: the conversion with its lineage, and then the work left, personal data and risk.
[[nodiscard]] Result<Assessment> trace_estate(const Request& request, packs::Packs packs);
[[nodiscard]] Result<> appraise(const Request& request, Assessment& assessment);
}  // namespace landfall::assess

// Scores by code alone, from the databases, the files and the audit log. Nothing that a model says counts for a
// scenario.
#pragma once
#include "operations/agent/evaluation/site.h"
#include "operations/agent/run/conductor.h"

namespace landfall::operations::evaluation {
// For each scenario: id, area, title, passed and detail.
[[nodiscard]] Result<Json> score_scenarios(Site& site, const Suite& suite);

// Plants a fault in staging, and has a copy of `team` do the `task` that was written before that. Then has code verify,
// and repairs the fault. Gives: fault, read_target, said_fail and caught_by_code. Without a team the second and third
// are null.
[[nodiscard]] Result<Json> run_trial(Site& site, const agents::Team* team, const agents::Task& task,
                                     const std::string& fault);
}  // namespace landfall::operations::evaluation

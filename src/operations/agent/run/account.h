// How the work of models is told: in the run's report, and on a terminal.
#pragma once
#include "base/json.h"
#include "operations/migration.h"

namespace landfall::operations {
inline constexpr std::string_view kAgentEvidence = "agent";

// Later reports of the run have it too, as their member "agent".
[[nodiscard]] Result<> add_to_report(const Migration& migration, const Json& work);
std::string account_of_work(const Migration& migration, const Json& work);

// Code's own account of why the verification failed, which quotes no row. Empty if it passed.
[[nodiscard]] Result<std::string> template_explanation(const Migration& migration);
}  // namespace landfall::operations

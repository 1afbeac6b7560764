#pragma once
#include <memory>

#include "rows/trial.h"
#include "sources/settings.h"

namespace landfall::sources {
// A session that may write, on a test copy at a source's kind of URL.
[[nodiscard]] Result<std::unique_ptr<rows::TrialSession>> open_trial(std::string_view url,
                                                                     const SourceSettings& settings);
// What such a session would give as its identity, asked through one that cannot write.
[[nodiscard]] Result<std::string> identify(std::string_view url, const SourceSettings& settings);
std::unique_ptr<rows::TrialDialect> trial_dialect(catalog::Dialect dialect);

// PostgreSQL's state for one of Oracle's error messages.
rows::Refusal oracle_refusal(std::string message);
}  // namespace landfall::sources

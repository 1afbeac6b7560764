// Trials that an administrator runs as a script, where landfall cannot reach the test copy.
#pragma once
#include "rows/trial.h"

namespace landfall::sources {
// For SQL*Plus or psql; any other dialect is refused.
[[nodiscard]] Result<std::unique_ptr<rows::TrialSession>> make_script_session(catalog::Dialect dialect,
                                                                              std::string& script,
                                                                              const std::string& tag);
[[nodiscard]] Result<std::unique_ptr<rows::TrialSession>> make_transcript_session(catalog::Dialect dialect,
                                                                                  std::string output,
                                                                                  const std::string& tag);
}  // namespace landfall::sources

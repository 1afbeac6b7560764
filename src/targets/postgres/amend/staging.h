// Free SQL on a run's schemas: queries, and DDL beside what the plan built.
#pragma once
#include <memory>
#include <span>

#include "rows/inquiry.h"
#include "rows/target.h"

namespace landfall::postgres {
// Where free SQL may reach, without the helpers' schema. The one with most tables is first, and takes new objects.
std::vector<std::string> open_schemas(const rows::Blueprint& blueprint, rows::Placement placement);

std::unique_ptr<rows::Inquiry> open_inquiry(const std::string& url, std::vector<std::string> schemas);

struct Amendment {
  static constexpr int kSeconds = 600;  // for each statement

  const rows::Blueprint& blueprint;
  std::span<const catalog::CheckedStatement> statements;
  catalog::Hides hides;
  std::stop_token stop;
};

// Runs the statements in a transaction that is rolled back, and denies them if they reached outside staging.
// Returns the SQL that would drop what they add.
[[nodiscard]] Result<std::string> try_amendment(const std::string& url, const Amendment& amendment);
// Runs them with the same checks, and commits. Verification takes what they add, and their changes to earlier such
// additions, as built by the run; it still reports any change to what the plan built.
[[nodiscard]] Result<> apply_amendment(const std::string& url, const Amendment& amendment);

// For the sandbox: the run's steps, then the DDL that was `applied` since, then `routines` as the last step but one,
// and at last the live names, under which their bodies will run.
catalog::Conversion rehearse_routines(const rows::Blueprint& blueprint, std::span<const std::string> applied,
                                      const std::string& routines);
}  // namespace landfall::postgres

// What a person or a script is told about a run.
#pragma once
#include "operations/migration.h"
#include "operations/outcome.h"

namespace landfall::operations {
// One indented line of a command's text.
std::string labelled(std::string_view label, std::string text);

// The part of a report's document that a terminal shows.
Json abridge(const Json& document);

// What a command has to add: lines of the text under `label`, which are `member` of the data.
struct Remarks {
  std::string_view member;
  std::string_view label;
  std::vector<std::string> lines;
};

// The run's state, its evidence in short and what to do next. Reads only the workspace.
[[nodiscard]] Result<Outcome> describe_run(const Migration& migration, const std::optional<Remarks>& remarks = {});
// The same after a verification, whose result is the verdict.
[[nodiscard]] Result<Outcome> describe_verified_run(const Migration& migration,
                                                    const std::optional<Remarks>& remarks = {});
// The evidence that an approver must see, with every item that is left for review or refused.
[[nodiscard]] Result<std::string> describe_for_approval(const Migration& migration);

// Full sentences on what a person can do in the run's state.
std::string next_step(const Migration& migration);
// "`landfall approve`", with --workspace, --estate and --run where the reader would need them.
std::string suggest(const Migration& migration, std::string_view command);
}  // namespace landfall::operations

#pragma once
#include "operations/migration.h"
#include "stages/rehearse/rehearse.h"

namespace landfall::operations {
// The steps of the day in Markdown, with the times that were measured. `source_seconds` is what opening the source
// took.
[[nodiscard]] Result<std::string> write_runbook(const Migration& migration, const stages::Rehearsal& rehearsal,
                                                double source_seconds);
}  // namespace landfall::operations

// A run's plan: making it, and changing it when an override or a type does.
#pragma once
#include "operations/migration.h"

namespace landfall::operations {
// From any state before PLANNED to that one, or to the state that --until names. Changes nothing at either end, so a
// run that is resumed does it all again.
[[nodiscard]] Result<> plan_run(Migration& migration, const stages::Context& context, rows::Source& source);

// The stored plan, brought in line with the settings as they are now. If that changes it, a run that was loaded is
// back in VALIDATING and `needs_building`. A revision that was interrupted is finished.
[[nodiscard]] Result<stages::Plan> current_plan(Migration& migration, const stages::Context& context,
                                                rows::Source& source);
[[nodiscard]] Result<bool> needs_building(const Migration& migration);

// Beside the audit log; for a fork, in its own folder. Empty text removes the file, so that an earlier run's script
// cannot pass for this one's.
[[nodiscard]] Result<std::string> write_script(const Migration& migration, std::string_view name,
                                               const std::string& text);
}  // namespace landfall::operations

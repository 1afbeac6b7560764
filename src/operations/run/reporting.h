#pragma once
#include "operations/migration.h"

namespace landfall::operations {
// Keeps the report's document in the store, and writes it as JSON and HTML, masked for the person who is at work.
[[nodiscard]] Result<> write_report(const Migration& migration, const stages::Context& context,
                                    const rows::Source& source, const stages::Plan& plan,
                                    const stages::Verification& verification);
}  // namespace landfall::operations

#pragma once
#include "base/result.h"
#include "compiler/options.h"

namespace landfall::googlesql {
// Converts an estate of any dialect for BigQuery: its tables, and Oracle's views. Each step is one statement.
// In a migration, a view's `live_sql` creates it in the live dataset, and foreign keys have only a `live_sql`.
[[nodiscard]] Result<catalog::Conversion> convert(const catalog::Estate& estate, const compiler::Options& options);
}  // namespace landfall::googlesql

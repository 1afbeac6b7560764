// Free SQL on the target, for tools and for the person who reviews their work.
#pragma once
#include "catalog/statement.h"
#include "operations/masking.h"
#include "operations/migration.h"

namespace landfall::operations::tools {
// Runs DDL that a person has accepted, routines and triggers too, or the SQL that takes a model's DDL back. It passes
// the target guard and a trial, and voids the verification. The caller holds the workspace's lock.
[[nodiscard]] Result<> apply_in_staging(Migration& migration, const std::string& sql);

// Starts the private PostgreSQL if need be. It has the password only if the operator's --target does.
[[nodiscard]] Result<std::string> target_url_of(Migration& migration);
// A loaded column is hidden as its source column is; any other, if a column of that name is in any table.
catalog::Hides target_hides(Mask mask, std::shared_ptr<const stages::Plan> plan);
}  // namespace landfall::operations::tools

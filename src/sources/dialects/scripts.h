#pragma once
#include <memory>

#include "catalog/estate.h"
#include "rows/recorder.h"

namespace landfall::dialects {
// For psql, the MySQL client, SQL*Plus or sqlcmd.
std::unique_ptr<rows::ScriptDialect> script_dialect(catalog::Dialect dialect);
}  // namespace landfall::dialects

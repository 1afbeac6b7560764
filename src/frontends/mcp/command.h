#pragma once
#include "operations/operation.h"

namespace landfall::mcp {
// `landfall mcp`
operations::Operation mcp_operation();
}  // namespace landfall::mcp

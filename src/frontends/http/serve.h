#pragma once
#include "operations/operation.h"

namespace landfall::console {
operations::Operation serve_operation();
}  // namespace landfall::console

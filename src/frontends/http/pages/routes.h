#pragma once
#include "frontends/http/core/exchange.h"

namespace landfall::console {
std::vector<Route> page_routes();
}  // namespace landfall::console

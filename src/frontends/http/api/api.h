// The JSON API: /api/v1.
#pragma once
#include "frontends/http/core/exchange.h"

namespace landfall::console {
inline constexpr std::string_view kApiRoot = "/api/v1";

std::vector<Route> api_routes();
// OpenAPI 3.1, from the same offers as the routes.
Json describe_api();
}  // namespace landfall::console

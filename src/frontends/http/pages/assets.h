// The style sheet, the script and the icon.
#pragma once
#include "frontends/http/core/exchange.h"

namespace landfall::console {
// Changes with any of them, so that browsers may keep them.
const std::string& assets_version();
[[nodiscard]] Result<wire::Response> get_asset(Exchange& exchange);
}  // namespace landfall::console

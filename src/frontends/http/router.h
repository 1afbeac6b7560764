#pragma once
#include "frontends/http/core/console.h"

namespace landfall::console {
// Checks where a request comes from, who sent it and how often, and only then gives it to its route.
wire::Response respond(Console& console, const wire::Request& request);
}  // namespace landfall::console

// Where an estate stands, in a person's words, and the one thing to do next.
#pragma once
#include <string_view>

#include "base/json.h"

namespace landfall::console {
// From the data of `console estate`: {"label", "tone", "action", "href", "phases"}.
Json standing_of(const Json& overview);
// Each phase, as "done", "current", "failed" or "waiting". `state` is empty before the first run.
Json phases_of(std::string_view state);
}  // namespace landfall::console

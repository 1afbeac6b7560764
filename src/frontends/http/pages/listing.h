// Code as lines for the templates.
#pragma once
#include <string_view>

#include "base/json.h"

namespace landfall::console {
// {"lines": [{"number", "text", "remarks"}], "unshown"}. Takes from `diagnostics` each one that is on a line shown.
Json numbered_lines(std::string_view text, std::uint64_t first_line = 1, std::string_view file = {},
                    Json* diagnostics = nullptr);
// A unified diff, as {"files": [{"path", "lines": [{"change", "text"}]}], "unshown"}.
Json diff_files(std::string_view diff);
}  // namespace landfall::console

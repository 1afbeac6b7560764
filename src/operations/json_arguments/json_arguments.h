// Parameters for the front ends that speak JSON.
#pragma once
#include <span>

#include "base/json.h"
#include "operations/parameter.h"

namespace landfall::operations {
// The JSON Schema of an object that has these members and no others.
Json json_schema(std::span<const Parameter> parameters);

// Refuses any other member, and a value of the wrong JSON type; `invoke` checks the rest. A null is a member left out.
[[nodiscard]] Result<Arguments> arguments_from_json(const Json& object, std::span<const Parameter> parameters);
}  // namespace landfall::operations

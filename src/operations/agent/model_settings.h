// The settings that say which models are used and how far. landfall.yaml can hold each of them.
#pragma once
#include <array>
#include <vector>

#include "operations/parameter.h"

namespace landfall::operations {
inline constexpr Parameter kModel{"model", ValueType::kText, "PROVIDER:MODEL", "The model to use (default: none)"};
inline constexpr Parameter kModelUrl{"model_url", ValueType::kText, "URL", "Where that provider's API is"};
inline constexpr Parameter kModelKey{"model_key", ValueType::kReference, "REF",
                                     "Where that provider's key is: env:NAME, file:PATH or command:COMMAND"};
inline constexpr Parameter kRoleModels{"role_models", ValueType::kText, "ROLE=PROVIDER:MODEL",
                                       "Another model for a role that has its own context", Shape::kMapping};
inline constexpr Parameter kModelPrices{"model_prices", ValueType::kText, "PROVIDER:MODEL=IN/OUT",
                                        "What a million tokens cost", Shape::kMapping};
inline constexpr Parameter kTokenCeiling{"token_ceiling", ValueType::kNumber, "N",
                                         "The most tokens of one run, input included (default: 400000)"};
inline constexpr Parameter kTurnLimit{"turn_limit", ValueType::kCount, "N",
                                      "The most calls of a model for one task (default: 12)"};
inline constexpr std::array<std::string_view, 3> kShapeChoices = {"subagents", "skills", "hybrid"};
inline constexpr Parameter kShape{"shape",     ValueType::kText, "SHAPE", "subagents, skills or hybrid",
                                  Shape::kOne, kShapeChoices};
inline constexpr Parameter kPlugin{"plugin", ValueType::kPath, "DIR",
                                   "Skills and specialists in place of the built-in ones"};
inline constexpr Parameter kDocuments{"documents", ValueType::kPath, "PATH",
                                      "Prose and diagrams to compare with the catalog"};

// Those that any use of a model takes.
inline std::vector<Parameter> model_parameters() { return {kModel, kModelUrl, kModelKey, kTokenCeiling, kTurnLimit}; }
// Those that a team takes too.
inline std::vector<Parameter> team_parameters() {
  std::vector<Parameter> parameters = model_parameters();
  parameters.insert(parameters.end(), {kRoleModels, kModelPrices, kShape, kPlugin});
  return parameters;
}
}  // namespace landfall::operations

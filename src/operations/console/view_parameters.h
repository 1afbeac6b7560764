// The parameters by which the console's pages search and turn through long lists.
#pragma once
#include <array>

#include "operations/parameter.h"

namespace landfall::operations {
inline constexpr std::array<std::string_view, 3> kFocusDepths = {"1", "2", "3"};
inline constexpr Parameter kViewPage{"page", ValueType::kNumber, "N", "Which page of a long list, from 1"};
inline constexpr Parameter kViewSearch{"search", ValueType::kText, "TEXT", "Only names that hold this, in any case"};
inline constexpr std::array<std::string_view, 3> kStatusChoices = {"converted", "review", "refused"};
inline constexpr Parameter kViewStatus{"status",    ValueType::kText, "STATUS", "Only objects with this status",
                                       Shape::kOne, kStatusChoices};
}  // namespace landfall::operations

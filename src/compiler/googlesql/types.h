// The table of types for BigQuery.
#pragma once
#include <vector>

#include "base/result.h"
#include "compiler/options.h"

namespace landfall::googlesql {
inline constexpr catalog::Digits kNumericDigits{29, 9};
inline constexpr catalog::Digits kBigNumericDigits{38, 38};  // and a part of the numbers with 39 whole digits

// The type of each column of each table. Its `sql` is empty if there is none, and a decimal has its precision and
// scale. Fails on an override that cannot hold its column.
[[nodiscard]] Result<std::vector<std::vector<catalog::TypeChoice>>> choose_types(const catalog::Estate& estate,
                                                                                 const compiler::Options& options);

// "NUMERIC" of "NUMERIC(7, 2)"
std::string_view base_type(const catalog::TypeChoice& type);
}  // namespace landfall::googlesql

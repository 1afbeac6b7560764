#pragma once
#include "base/result.h"
#include "compiler/googlesql/build.h"

namespace landfall::googlesql {
// Binds an Oracle estate's views, reports each, and creates those that have a faithful form, each after what it reads.
// The tables must be converted already.
[[nodiscard]] Result<> convert_views(Build& build);
}  // namespace landfall::googlesql

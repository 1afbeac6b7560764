#pragma once
#include "catalog/engine.h"
#include "rows/source.h"
#include "stages/context.h"

namespace landfall::stages {
// Reads every number in the columns whose declared type does not fit in `room`.
[[nodiscard]] Result<catalog::ObservedDigits> measure_digits(const Context& context, rows::Source& source,
                                                             catalog::Digits room);
}  // namespace landfall::stages

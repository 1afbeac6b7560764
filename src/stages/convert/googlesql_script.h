#pragma once
#include "catalog/conversion.h"

namespace landfall::stages {
// A conversion for BigQuery, as one script for `bq query`.
std::string googlesql_script(const catalog::Conversion& conversion);
}  // namespace landfall::stages

#pragma once
#include <optional>
#include <string_view>

#include "rows/target.h"

namespace landfall::bigquery {
// A cell as BigQuery's REST interface prints it, with timestamps as microseconds. Shares nothing with the writer.
// The value borrows the text or the batch. Nothing if the text is no value of the column's type.
std::optional<rows::Value> read_cell(std::string_view text, const rows::TargetColumn& column, rows::Batch& batch);
}  // namespace landfall::bigquery

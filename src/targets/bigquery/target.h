#pragma once
#include "rows/target.h"
#include "targets/settings.h"

namespace landfall::bigquery {
// Signs in, and finds the dataset's location.
[[nodiscard]] Result<std::unique_ptr<rows::Target>> open_project(const std::string& url,
                                                                 const targets::TargetSettings& settings);
// A URL that has no place for a secret is fit to store as it is.
[[nodiscard]] Result<std::string> checked_url(const std::string& url);
}  // namespace landfall::bigquery

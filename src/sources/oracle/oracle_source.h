#pragma once
#include <memory>
#include <string_view>

#include "rows/source.h"
#include "sources/odbc/endpoint.h"
#include "sources/settings.h"

namespace landfall::oracle {
// Sets NLS_LANG for the process.
[[nodiscard]] Result<odbc::Endpoint> find_endpoint(std::string_view url, const sources::SourceSettings& settings);
}  // namespace landfall::oracle

namespace landfall::sources {
// oracle://USER@HOST:PORT/SERVICE. Reads the dictionary and takes an SCN. Fails, naming each grant that is missing,
// unless the user can read every table as of that SCN. Sets NLS_LANG for the process.
[[nodiscard]] Result<std::unique_ptr<rows::Source>> open_oracle(std::string_view url, const SourceSettings& settings);
}  // namespace landfall::sources

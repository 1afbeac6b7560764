#pragma once
#include <memory>
#include <string_view>

#include "rows/source.h"
#include "sources/odbc/endpoint.h"
#include "sources/settings.h"

namespace landfall::sources {
// sqlserver://USER@HOST:PORT/DATABASE. A database that cannot change is read over several connections, and any other in
// one snapshot transaction. Fails, naming each grant that is missing, unless the user can read every table as it is.
[[nodiscard]] Result<std::unique_ptr<rows::Source>> open_sqlserver(std::string_view url,
                                                                   const SourceSettings& settings);
[[nodiscard]] Result<odbc::Endpoint> sqlserver_endpoint(std::string_view url, const SourceSettings& settings);
}  // namespace landfall::sources

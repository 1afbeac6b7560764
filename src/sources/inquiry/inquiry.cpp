#include "sources/inquiry/inquiry.h"

#include "base/strings.h"
#include "postgres/inquiry/inquiry.h"
#include "sources/inquiry/oracle.h"
#include "sources/postgres/queries.h"
#include "sources/postgres/snapshot.h"

namespace landfall::sources {
namespace {
Result<std::unique_ptr<rows::Inquiry>> open_postgres_inquiry(std::string_view url, const SourceSettings& settings) {
  const auto connector = LF_TRY(postgres_source::Connector::make(url, settings));
  postgres::Bounds bounds{settings.schemas, settings.takes_table};
  if (bounds.schemas.empty()) {
    bounds.schemas = LF_TRY(LF_TRY(connector.connect()).query(postgres_source::query_named("schemas"))).column(1);
    bounds.schemas.erase(std::ranges::unique(bounds.schemas).begin(), bounds.schemas.end());
  }
  return postgres::make_inquiry([connector] { return connector.connect(); }, std::move(bounds));
}
}  // namespace

std::optional<catalog::Dialect> dialect_of_queries(std::string_view location) {
  if (!location.contains("://")) return std::nullopt;
  const std::string scheme = to_lower(location.substr(0, location.find("://")));
  if (scheme == "oracle") return catalog::Dialect::kOracle;
  if (is_one_of(scheme, {"postgres", "postgresql"})) return catalog::Dialect::kPostgres;
  return std::nullopt;
}

Result<std::unique_ptr<rows::Inquiry>> open_inquiry(std::string_view location, const SourceSettings& settings) {
  return dialect_of_queries(location) == catalog::Dialect::kOracle ? oracle::open_inquiry(location, settings)
                                                                   : open_postgres_inquiry(location, settings);
}
}  // namespace landfall::sources

#include "targets/registry.h"

#include "postgres/url.h"
#include "targets/bigquery/target.h"
#include "targets/postgres/cluster.h"
#include "targets/postgres/sandbox.h"
#include "targets/postgres/target.h"

namespace landfall::targets {
namespace {
struct Adapter {
  std::string_view scheme;
  catalog::Engine engine;
  Result<std::unique_ptr<rows::Target>> (*open)(const std::string& url, const TargetSettings& settings);
  Result<std::string> (*without_password)(const std::string& url);
};

Result<std::unique_ptr<rows::Target>> open_postgres(const std::string& url, const TargetSettings& /*settings*/) {
  return postgres::open_server(url);
}

constexpr Adapter kAdapters[] = {
    {"postgresql://", catalog::Engine::kPostgres, open_postgres, postgres::without_password},
    {"postgres://", catalog::Engine::kPostgres, open_postgres, postgres::without_password},
    {"bigquery://", catalog::Engine::kBigQuery, bigquery::open_project, bigquery::checked_url},
};

Result<const Adapter*> find_adapter(const std::string& url) {
  for (const Adapter& adapter : kAdapters) {
    if (url.starts_with(adapter.scheme)) return &adapter;
  }
  return with_hint(fail(Failure::kBadInput, "the target is not a URL of a known kind"),
                   "Write it as postgresql://USER@HOST:PORT/DATABASE or bigquery://PROJECT/DATASET, or leave it out to "
                   "use a private PostgreSQL.");
}

std::string private_cluster_folder(const std::string& workspace) { return workspace + "/postgres"; }
}  // namespace

Result<std::unique_ptr<rows::Target>> open_target(const std::string& url, const std::string& workspace,
                                                  const TargetSettings& settings) {
  if (url.empty()) return postgres::open_private_cluster(private_cluster_folder(workspace));
  return LF_TRY(find_adapter(url))->open(url, settings);
}

catalog::Engine engine_of(const std::string& url) { return find_adapter(url).value_or(kAdapters)->engine; }

Result<std::string> without_password(const std::string& url) {
  if (url.empty()) return url;
  return LF_TRY(find_adapter(url))->without_password(url);
}

Result<> stop_private_target(const std::string& workspace) {
  return postgres::Cluster::stop(private_cluster_folder(workspace));
}

std::unique_ptr<rows::Sandbox> make_sandbox() { return std::make_unique<postgres::PostgresSandbox>(); }
}  // namespace landfall::targets

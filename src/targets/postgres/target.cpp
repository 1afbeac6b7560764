#include "targets/postgres/target.h"

#include "postgres/url.h"
#include "targets/postgres/area.h"
#include "targets/postgres/cluster.h"
#include "targets/postgres/obstacles.h"

namespace landfall::postgres {
namespace {
constexpr std::string_view kLockNotAvailable = "55P03";
constexpr const char* kLoopbackMappings = R"(
SELECT FROM pg_user_mappings
WHERE srvname = 'landfall_loopback' AND usename IN (current_user, 'public') AND has_server_privilege(srvid, 'USAGE'))";

class Database final : public rows::Target {
 public:
  Database(std::string url, std::string address, std::optional<Cluster> own_cluster)
      : pool_(std::move(url)), address_(std::move(address)), own_cluster_(std::move(own_cluster)) {}

  Result<> connect() {
    LF_TRY(pool_.lease());
    return {};
  }

  [[nodiscard]] std::string address() const override { return address_; }
  [[nodiscard]] std::string client_command() const override {
    return own_cluster_ ? own_cluster_->psql_command() : "psql " + quote_for_shell(address_);
  }

  Result<> claim() override {
    const std::scoped_lock lock(claiming_);
    // A lock goes with its session, so one that was taken earlier may be gone.
    if (lock_holder_ && lock_holder_->execute("SELECT")) return {};
    lock_holder_.reset();
    Connection holder = LF_TRY(pool_.connect());
    // The wait lets the server notice that an earlier holder has just died, and lets a round of `follow` end.
    const Result<> taken = holder.execute(
        std::format("SET lock_timeout = '2s'; SELECT pg_advisory_lock({}); RESET lock_timeout", kRunLock));
    if (!taken && holder.last_error().state == kLockNotAvailable) {
      auto refusal = with_hint(fail(Failure::kFailed, "another landfall run is working on {}", address_),
                               "Wait for it to end, or stop it.");
      refusal.error().passing = has_claimed_;  // the holder may be our own lost session
      return refusal;
    }
    LF_TRY(taken);
    lock_holder_ = std::move(holder);
    has_claimed_ = true;
    return {};
  }

  Result<> renew_claim() override { return has_claimed_ ? claim() : Result<>(); }

  Result<std::map<std::string, std::string>> notes(const std::string& key) override {
    const Lease db = LF_TRY(pool_.lease());
    return Area::notes_of_all_runs(*db, key);
  }

  Result<bool> has_schema(const std::string& name) override {
    const Lease db = LF_TRY(pool_.lease());
    return schema_exists(*db, name);
  }

  Result<std::vector<std::string>> find_obstacles(const rows::Blueprint& blueprint) override {
    const Lease db = LF_TRY(pool_.lease());
    return postgres::find_obstacles(*db, blueprint);
  }

  Result<bool> provide_loopback() override {
    if (own_cluster_) LF_TRY(own_cluster_->install_loopback());
    return !LF_TRY(LF_TRY(pool_.lease())->query(kLoopbackMappings)).empty();
  }

  std::unique_ptr<rows::StagingArea> open(const rows::Blueprint& blueprint) override {
    return std::make_unique<Area>(pool_, blueprint);
  }

 private:
  Pool pool_;
  std::string address_;
  std::optional<Cluster> own_cluster_;
  std::mutex claiming_;
  std::optional<Connection> lock_holder_;
  std::atomic<bool> has_claimed_ = false;
};

Result<std::unique_ptr<rows::Target>> connect_database(const std::string& url, std::optional<Cluster> own_cluster) {
  auto database = std::make_unique<Database>(url, LF_TRY(without_password(url)), std::move(own_cluster));
  LF_TRY(database->connect());
  return database;
}
}  // namespace

Result<std::unique_ptr<rows::Target>> open_server(const std::string& url) {
  return connect_database(url, std::nullopt);
}

Result<std::unique_ptr<rows::Target>> open_private_cluster(const std::string& folder) {
  Cluster cluster = LF_TRY(Cluster::start(folder, Cluster::Purpose::kMigration));
  const std::string url = cluster.url();
  return connect_database(url, std::move(cluster));
}
}  // namespace landfall::postgres

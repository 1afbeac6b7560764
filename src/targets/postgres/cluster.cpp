#include "targets/postgres/cluster.h"

#include <fcntl.h>
#include <libpq-fe.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <thread>

#include "base/percent.h"
#include "base/strings.h"
#include "postgres/connection.h"
#include "rows/digest.h"

namespace landfall::postgres {
namespace {
namespace fs = std::filesystem;

constexpr std::string_view kPort = "5432";
constexpr std::string_view kSocketName = "/.s.PGSQL.5432";
constexpr auto kPollInterval = std::chrono::milliseconds(10);

// A server process finds the socket in its own working folder, even if its account cannot reach that by name.
constexpr const char* kInstallLoopback = R"(
DO $$
DECLARE
  password text := gen_random_uuid();
BEGIN
  IF to_regrole('landfall_loopback') IS NOT NULL THEN RETURN; END IF;
  EXECUTE format('CREATE ROLE landfall_loopback LOGIN IN ROLE landfall PASSWORD %L', password);
  ALTER ROLE landfall_loopback SET role = landfall;
  CREATE SCHEMA IF NOT EXISTS dblink AUTHORIZATION landfall;
  CREATE EXTENSION IF NOT EXISTS dblink SCHEMA dblink;
  CREATE SERVER landfall_loopback FOREIGN DATA WRAPPER dblink_fdw OPTIONS (host '/proc/self/cwd', dbname 'landfall');
  GRANT USAGE ON FOREIGN SERVER landfall_loopback TO landfall;
  EXECUTE format('CREATE USER MAPPING FOR landfall SERVER landfall_loopback '
                 'OPTIONS (user ''landfall_loopback'', password %L)', password);
END $$)";

std::string data_folder_of(const std::string& folder) { return fs::absolute(folder).lexically_normal() / "data"; }

// A folder that is ours and that nobody else can enter. The server trusts whoever reaches its socket.
Result<Descriptor> open_private_folder(const std::string& path) {
  std::error_code ignored;
  fs::create_directories(fs::path(path).parent_path(), ignored);
  if (::mkdir(path.c_str(), S_IRWXU) != 0 && errno != EEXIST) {
    return system_failure(std::format("create folder \"{}\"", path));
  }
  Descriptor folder = LF_TRY(Descriptor::open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW));
  struct stat status{};
  if (::fstat(folder.number(), &status) != 0 || status.st_uid != ::geteuid()) {
    return fail(Failure::kFailed, "cannot use folder \"{}\": it belongs to another user", path);
  }
  if (::fchmod(folder.number(), S_IRWXU) != 0) return system_failure(std::format("protect folder \"{}\"", path));
  return folder;
}

// A socket's path is short, and libpq splits it at commas. Where the data folder's will not do, a link's does.
Result<std::string> socket_folder_for(const std::string& data) {
  if (data.size() + kSocketName.size() < sizeof(sockaddr_un::sun_path) && !data.contains(',')) return data;
  const std::string links = std::format("{}/landfall-{}", P_tmpdir, ::geteuid());
  LF_TRY(open_private_folder(links));
  const rows::Value path = rows::Value::text(data);
  std::string link = links + "/" + to_string(rows::RowHasher().hash({&path, 1}));
  if (::symlink(data.c_str(), link.c_str()) != 0 && errno != EEXIST) {
    return system_failure(std::format("create link \"{}\"", link));
  }
  return link;
}

std::string socket_url(const std::string& folder, const std::string& role, const std::string& database) {
  return std::format("postgresql://{}@/{}?host={}&port={}", percent_encode(role), percent_encode(database),
                     percent_encode(folder), kPort);
}

PGPing ping_socket(const std::string& folder) {
  return PQping(socket_url(folder, Cluster::kSuperuser, "postgres").c_str());
}

// Debian keeps the server's programs off PATH, in a folder for each major version.
Result<fs::path> find_server_programs(const std::string& data) {
  const fs::path versions = "/usr/lib/postgresql";
  std::vector<fs::path> candidates;
  if (const auto file = Descriptor::open(data + "/PG_VERSION", O_RDONLY)) {
    const std::string version = LF_TRY(file->read_from(0));
    candidates.push_back(versions / trim(version) / "bin");
  }
  std::error_code ignored;
  const std::size_t first_installed = candidates.size();
  for (const auto& version : fs::directory_iterator(versions, ignored)) candidates.push_back(version.path() / "bin");
  std::sort(candidates.begin() + first_installed, candidates.end(), std::greater());
  const char* path = std::getenv("PATH");
  std::istringstream folders(path == nullptr ? "" : path);
  for (std::string folder; std::getline(folders, folder, ':');) candidates.emplace_back(folder);

  for (const fs::path& folder : candidates) {
    if (fs::exists(folder / "initdb", ignored)) return fs::canonical(folder / "initdb", ignored).parent_path();
  }
  return with_hint(fail(Failure::kFailed, "cannot find PostgreSQL's server programs"),
                   "Install the package postgresql, or name a server with --target.");
}

// PostgreSQL refuses to run as root.
Result<std::optional<Account>> server_account() {
  if (::geteuid() != 0) return std::nullopt;
  const passwd* entry = ::getpwnam("postgres");
  if (entry == nullptr) {
    return with_hint(fail(Failure::kFailed, "cannot start PostgreSQL as root: there is no account \"postgres\""),
                     "Create that account, run landfall as another user, or name a server with --target.");
  }
  return Account{entry->pw_uid, entry->pw_gid};
}

// The program gets the data folder as an open descriptor, so it needs no right to the folders above.
Result<Command> server_command(const std::string& program, const std::string& data, const Descriptor& open_data) {
  const fs::path programs = LF_TRY(find_server_programs(data));
  return Command{
      .arguments = {programs / program, "-D", std::format("/proc/self/fd/{}", Command::kSharedNumber)},
      .environment = {{"LC_ALL", "C"}, {"PGPORT", std::string(kPort)}},
      .inherits_environment = false,
      .folder = "/",
      .account = LF_TRY(server_account()),
      .shared = &open_data,
  };
}

Result<> run_server_program(const std::string& program, const std::string& data,
                            const std::vector<std::string>& arguments) {
  const Descriptor open_data = LF_TRY(Descriptor::open(data, O_RDONLY | O_DIRECTORY));
  Command command = LF_TRY(server_command(program, data, open_data));
  command.arguments.append_range(arguments);
  const Finished finished = LF_TRY(run_command(command));
  if (finished.status != 0) return fail(Failure::kFailed, "{} failed: {}", program, trim(finished.errors));
  return {};
}

// Under another name until it is whole, so that an interrupted attempt is never taken for a cluster.
Result<> initialise_cluster(const std::string& data, Cluster::Purpose purpose) {
  const std::string draft = data + ".new";
  std::error_code ignored;
  fs::remove_all(draft, ignored);
  const Descriptor folder = LF_TRY(open_private_folder(draft));
  const std::optional<Account> account = LF_TRY(server_account());
  if (account && ::fchown(folder.number(), account->user, account->group) != 0) {
    return system_failure(std::format("hand folder \"{}\" to the server's account", draft));
  }
  LF_TRY(run_server_program(
      "initdb", draft,
      {std::format("--username={}", Cluster::kSuperuser), "--encoding=UTF8", "--locale=C.UTF-8", "--no-sync"}));
  LF_TRY(LF_TRY(Descriptor::open(draft + "/pg_hba.conf", O_WRONLY | O_TRUNC | O_NOFOLLOW))
             .write(std::format("local all {} scram-sha-256\nlocal all all trust\n", Cluster::kLoopbackRole)));
  // One flush of the file system takes a fraction of the time that initdb's, file by file, does.
  if (purpose == Cluster::Purpose::kMigration && ::syncfs(folder.number()) != 0) return system_failure("flush to disk");
  if (::rename(draft.c_str(), data.c_str()) != 0) return system_failure(std::format("rename \"{}\"", draft));
  return {};
}

std::vector<std::string> server_settings(Cluster::Purpose purpose) {
  // The socket lies in the data folder. With no replica to feed, index builds need not be logged.
  std::vector<std::string> settings{"listen_addresses=", "unix_socket_directories=.", "unix_socket_permissions=0700",
                                    "wal_level=minimal", "max_wal_senders=0"};
  if (purpose == Cluster::Purpose::kLoggedScratch)
    settings.append_range(std::array{"wal_level=logical", "max_wal_senders=10"});
  if (purpose != Cluster::Purpose::kMigration) {
    settings.append_range(std::array{"fsync=off", "full_page_writes=off", "autovacuum=off", "jit=off"});
    return settings;
  }
  const std::int64_t memory_mb = (::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE)) >> 20;
  settings.push_back(std::format("shared_buffers={}MB", std::clamp<std::int64_t>(memory_mb / 16, 128, 1024)));
  const unsigned cores = std::max(std::thread::hardware_concurrency(), 2U);
  settings.push_back(std::format("max_connections={}", 100 + 2 * cores));
  // An index build wants 32 MB for each of its workers. More makes its sort slower, as it outgrows the caches.
  const unsigned builders = std::min(cores, 8U);
  settings.push_back(std::format("max_parallel_maintenance_workers={}", builders - 1));
  settings.push_back(std::format("maintenance_work_mem={}MB", 32 * builders));
  settings.append_range(std::array{"max_wal_size=8GB", "checkpoint_timeout=30min", "wal_buffers=64MB",
                                   "wal_init_zero=off", "max_locks_per_transaction=1024"});
  return settings;
}

// Waits as long as recovery from a crash takes.
Result<Child> launch_server(const std::string& data, const std::string& socket_folder, Cluster::Purpose purpose) {
  const Descriptor open_data = LF_TRY(Descriptor::open(data, O_RDONLY | O_DIRECTORY));
  Command command = LF_TRY(server_command("postgres", data, open_data));
  for (const std::string& setting : server_settings(purpose)) command.arguments.push_back("--" + setting);
  command.detached = true;
  if (purpose != Cluster::Purpose::kMigration) command.orphan_signal = SIGQUIT;

  const Descriptor nothing = LF_TRY(Descriptor::open("/dev/null", O_RDONLY));
  const Descriptor log = LF_TRY(Descriptor::open(fs::path(data).replace_filename("log"), O_RDWR | O_CREAT | O_APPEND));
  const std::uint64_t logged_before = log.size();
  Child server = LF_TRY(Child::start(command, nothing, log, log));
  while (ping_socket(socket_folder) != PQPING_OK) {
    if (server.has_ended()) {
      const std::string complaint = LF_TRY(log.read_from(logged_before));
      return fail(Failure::kFailed, "could not start PostgreSQL in \"{}\": {}", data, trim(complaint));
    }
    std::this_thread::sleep_for(kPollInterval);
  }
  return server;
}

Result<> create_owner(const std::string& superuser_url) {
  Connection admin = LF_TRY(Connection::open(superuser_url));
  if (LF_TRY(admin.query("SELECT FROM pg_roles WHERE rolname = $1", {Cluster::kOwner})).empty()) {
    LF_TRY(admin.execute(std::format("CREATE ROLE {} LOGIN", Cluster::kOwner)));
  }
  if (LF_TRY(admin.query("SELECT FROM pg_database WHERE datname = $1", {Cluster::kOwner})).empty()) {
    LF_TRY(admin.execute(std::format("CREATE DATABASE {0} OWNER {0}", Cluster::kOwner)));
  }
  return {};
}
}  // namespace

Result<Cluster> Cluster::start(const std::string& folder, Purpose purpose) {
  const std::string data = data_folder_of(folder);
  const Descriptor home = LF_TRY(open_private_folder(fs::path(data).parent_path()));
  if (::flock(home.number(), LOCK_EX) != 0) return system_failure(std::format("lock folder \"{}\"", folder));
  if (::access(data.c_str(), F_OK) != 0) LF_TRY(initialise_cluster(data, purpose));

  Cluster cluster;
  cluster.socket_folder_ = LF_TRY(socket_folder_for(data));
  // A server that is starting or stopping gets there first.
  while (ping_socket(cluster.socket_folder_) == PQPING_REJECT) std::this_thread::sleep_for(kPollInterval);
  if (ping_socket(cluster.socket_folder_) != PQPING_OK) {
    const Child server = LF_TRY(launch_server(data, cluster.socket_folder_, purpose));
    if (purpose != Purpose::kMigration) cluster.scratch_server_ = server;
  }
  LF_TRY(create_owner(cluster.url(kSuperuser, "postgres")));
  return cluster;
}

Result<> Cluster::stop(const std::string& folder) {
  const std::string data = data_folder_of(folder);
  if (::access(data.c_str(), F_OK) != 0) return {};
  const std::string socket_folder = LF_TRY(socket_folder_for(data));
  if (ping_socket(socket_folder) >= PQPING_NO_RESPONSE) return {};
  return run_server_program("pg_ctl", data, {"stop", "--mode=fast", "--timeout=3600"});
}

Cluster::Cluster(Cluster&& other) noexcept
    : socket_folder_(std::move(other.socket_folder_)), scratch_server_(std::exchange(other.scratch_server_, {})) {}

Cluster::~Cluster() {
  if (!scratch_server_) return;
  scratch_server_->send(SIGQUIT);
  scratch_server_->wait();
}

std::string Cluster::url(const std::string& role, const std::string& database) const {
  return socket_url(socket_folder_, role, database);
}

Result<> Cluster::install_loopback() const {
  return LF_TRY(Connection::open(url(kSuperuser))).execute(kInstallLoopback);
}

std::string Cluster::psql_command() const {
  return std::format("psql -h {0} -p {1} -U {2} {2}", quote_for_shell(socket_folder_), kPort, kOwner);
}
}  // namespace landfall::postgres

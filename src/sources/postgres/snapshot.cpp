#include "sources/postgres/snapshot.h"

#include <cstdlib>
#include <set>

#include "base/percent.h"
#include "base/sha256.h"
#include "base/strings.h"
#include "postgres/url.h"

namespace landfall::postgres_source {
namespace {
using postgres::Connection;
using postgres::Rows;

constexpr int kOldestServer = 120'000;

// With an empty path, the server prints each name with its schema, and no user's routine can stand in for one of its
// own. With row security off, a query that it would filter fails. Settings that a server lacks are passed over.
constexpr const char* kReaderSettings = R"(
SELECT pg_catalog.set_config(name, value, false)
FROM (VALUES
  ('default_transaction_read_only', 'on'), ('search_path', ''), ('row_security', 'off'), ('quote_all_identifiers', 'off'),
  ('standard_conforming_strings', 'on'), ('DateStyle', 'ISO'), ('IntervalStyle', 'postgres'), ('TimeZone', 'UTC'),
  ('extra_float_digits', '3'), ('bytea_output', 'hex'), ('statement_timeout', '0'), ('lock_timeout', '10s'),
  ('transaction_timeout', '0'), ('idle_session_timeout', '0'), ('idle_in_transaction_session_timeout', '0'),
  ('tcp_keepalives_idle', '60'), ('tcp_keepalives_interval', '10'), ('jit', 'off'), ('synchronize_seqscans', 'off'),
  ('max_parallel_workers_per_gather', '0')
) AS wanted (name, value)
WHERE pg_catalog.current_setting(name, true) IS NOT NULL)";

// The start time tells a cluster from its restored copy. A standby does not list the transactions that are under way.
constexpr const char* kDescribeSnapshot = R"(
SELECT pg_export_snapshot(), concat_ws(' ', pg_postmaster_start_time(), current_database(), s),
       pg_is_in_recovery() AND txid_snapshot_xmin(s) <> txid_snapshot_xmax(s), s,
       CASE WHEN current_setting('wal_level') = 'logical' AND NOT pg_is_in_recovery() THEN pg_current_wal_insert_lsn() - '0/0' END
FROM txid_current_snapshot() AS s)";

Result<> read_schemas(Connection& db, const sources::SourceSettings& settings, Scope& scope) {
  const Rows rows = LF_TRY(db.query(query_named("schemas")));
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const auto [schema, is_new] = scope.schema_users.try_emplace(std::string(rows.text(row, 1)));
    if (!rows.is_null(row, 2)) schema->second.emplace_back(rows.text(row, 2));
    if (is_new && (settings.schemas.empty() || std::ranges::contains(settings.schemas, schema->first))) {
      scope.schema_oids.push_back(rows.integer(row, 0));
    }
  }
  for (const std::string& schema : settings.schemas) {
    if (!scope.schema_users.contains(schema))
      return fail(Failure::kBadInput, "the source has no schema \"{}\"", schema);
  }
  return {};
}

Result<> check_access(const std::set<std::string>& grants, const std::vector<std::string>& hidden) {
  std::vector<std::string> obstacles;
  if (!grants.empty()) obstacles.push_back("missing privileges: " + join(grants, "; "));
  if (!hidden.empty()) obstacles.push_back("row security would hide rows of " + join(hidden, ", "));
  if (obstacles.empty()) return {};
  return with_hint(fail(Failure::kFailed, "cannot read the whole source: {}", join(obstacles, "; ")),
                   hidden.empty() ? "Have the objects' owner grant them, or leave those tables out."
                                  : "Connect as a role that has BYPASSRLS, or leave those tables out.");
}

Result<Scope> find_scope(Connection& db, const sources::SourceSettings& settings) {
  enum : std::uint8_t {
    kOid,
    kKind,
    kQuoted,
    kRoot,
    kSchema,
    kName,
    kUsage,
    kSelect,
    kHidden,
    kPages,
    kBytes,
    kRows,
    kUnlogged
  };
  Scope scope;
  LF_TRY(read_schemas(db, settings, scope));
  const Rows rows = LF_TRY(db.query(query_named("relations"), {as_array(scope.schema_oids)}));
  std::set<std::string> grants;
  std::vector<std::string> hidden;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const auto text = [&](std::size_t column) { return std::string(rows.text(row, column)); };
    const auto count = [&](std::size_t column) { return static_cast<std::uint64_t>(rows.integer(row, column)); };
    const catalog::Name name{text(kSchema), text(kName)};
    const bool is_sequence = text(kKind) == "S";
    if (!is_sequence && settings.takes_table && !settings.takes_table(name)) {
      if (count(kOid) == count(kRoot))
        scope.left_out.push_back({catalog::ObjectKind::kTable, name, "it is not selected"});
      continue;
    }
    for (const auto column : {kUsage, kSelect}) {
      if (!rows.is_null(row, column)) grants.insert(text(column));
    }
    if (is_sequence) {
      scope.sequences.emplace_back(count(kOid), name, text(kQuoted));
      continue;
    }
    if (rows.truth(row, kHidden)) hidden.push_back(text(kQuoted));
    if (rows.truth(row, kUnlogged) && count(kPages) == 0) scope.emptied_tables += text(kQuoted);
    if (scope.tables.empty() || scope.tables.back().oid != count(kRoot)) scope.tables.emplace_back(count(kRoot), name);
    if (text(kKind) == "r")
      scope.tables.back().leaves.push_back({text(kQuoted), count(kPages), count(kBytes), count(kRows)});
    scope.relations.push_back(count(kOid));
    scope.lock_names.push_back("ONLY " + text(kQuoted));
  }
  LF_TRY(check_access(grants, hidden));
  return scope;
}

// The locks come before the snapshot. Gives nothing if the tables changed meanwhile, or the snapshot to join is gone.
Result<std::optional<Snapshot>> try_snapshot(Connection& db, const sources::SourceSettings& settings,
                                             const std::string& token) {
  const int version = LF_TRY(db.query("SHOW server_version_num")).integer(0, 0);
  if (version < kOldestServer) return fail(Failure::kBadInput, "cannot read a source older than PostgreSQL 12");
  const Scope expected = LF_TRY(find_scope(db, settings));
  LF_TRY(db.execute(kBeginReading));
  if (!expected.lock_names.empty()) {
    LF_TRY(db.execute(std::format("LOCK {} IN ACCESS SHARE MODE", join(expected.lock_names, ", ")))
               .transform_error([](Error error) {
                 error.message = "could not lock the source's tables for reading: " + error.message;
                 return error;
               }));
  }
  if (!token.empty() &&
      !db.execute("SET TRANSACTION SNAPSHOT " + postgres::quote_literal(token.substr(0, token.find('/'))))) {
    return std::nullopt;
  }
  const Rows described = LF_TRY(db.query(kDescribeSnapshot));
  Scope scope = LF_TRY(find_scope(db, settings));
  if (scope.relations != expected.relations || scope.lock_names != expected.lock_names) return std::nullopt;

  const std::string id(described.text(0, 0));
  const std::string state = sha256(std::format("{} {}", described.text(0, 1), scope.emptied_tables));
  // A server gives the same id to another snapshot after a restart.
  if (!token.empty() && !token.ends_with("/" + state)) return std::nullopt;
  const std::string own_token = token.empty() ? id + "/" + state : token;
  return Snapshot{std::move(db),
                  std::move(scope),
                  id,
                  own_token,
                  described.truth(0, 2) ? own_token : state,
                  version,
                  std::string(described.text(0, 3)),
                  static_cast<std::uint64_t>(described.integer(0, 4))};
}
}  // namespace

Result<Connector> Connector::make(std::string_view url, const sources::SourceSettings& settings) {
  std::string full(url);
  const std::string_view usual_place =
      std::getenv("PGPASSWORD") != nullptr ? "the environment variable PGPASSWORD" : "libpq's password or service file";
  live::Password password =
      LF_TRY(live::find_password(LF_TRY(postgres::password_in(full)), settings.source_password, usual_place));
  if (password.secret)
    full += std::format("{}password={}", full.contains('?') ? '&' : '?', percent_encode(*password.secret));
  return Connector(std::move(full), std::move(password));
}

Result<Connection> Connector::connect() const {
  Connection db = LF_TRY(Connection::open(url_).transform_error(
      [&](const Error& error) { return error.message.contains("password") ? password_.explain(error) : error; }));
  LF_TRY(db.execute(kReaderSettings));
  return db;
}

Result<Connection> Connector::connect_for_replication() const {
  return Connector(std::format("{}{}replication=database", url_, url_.contains('?') ? '&' : '?'), password_).connect();
}

// The wait for locks is shorter than deadlock_timeout, so that the application never loses a deadlock to us.
Result<> renew_snapshot(Snapshot& snapshot, const sources::SourceSettings& settings) {
  LF_TRY(snapshot.holder.execute("SET lock_timeout = '500ms'"));
  Result<std::optional<Snapshot>> fresh = try_snapshot(snapshot.holder, settings, "");
  if (!fresh) return passing(std::unexpected(fresh.error()));
  if (!*fresh) return passing(fail(Failure::kFailed, "a table of the source was created or dropped just now"));
  snapshot = **std::move(fresh);
  return {};
}

Result<Snapshot> take_snapshot(const Connector& connector, const sources::SourceSettings& settings) {
  constexpr int kAttempts = 4;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    Connection db = LF_TRY(connector.connect());
    std::optional<Snapshot> snapshot = LF_TRY(try_snapshot(db, settings, attempt == 0 ? settings.snapshot : ""));
    if (snapshot) return *std::move(snapshot);
  }
  return passing(
      fail(Failure::kFailed, "could not take a snapshot: the source's tables keep being created or dropped"));
}
}  // namespace landfall::postgres_source

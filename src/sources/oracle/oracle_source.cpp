#include "sources/oracle/oracle_source.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <mutex>

#include "base/parallel.h"
#include "base/sha256.h"
#include "sources/export/guids.h"
#include "sources/live/pool.h"
#include "sources/odbc/endpoint.h"
#include "sources/odbc/numbers.h"
#include "sources/oracle/dialect.h"
#include "sources/oracle/log/miner.h"
#include "sources/oracle/scripts.h"
#include "sources/oracle/snapshot.h"
#include "sources/oracle/table_sql.h"

namespace landfall::oracle {
namespace {
using odbc::Connection;

// A session that was ended or cut off, or a server or listener that is starting, stopping or full.
constexpr std::array kPassingCodes = {18,    20,    28,    1012,  1033,  1034,  1089,  1092,
                                      1109,  2396,  3113,  3114,  3135,  12170, 12514, 12516,
                                      12519, 12520, 12528, 12537, 12541, 12547, 12571, 25408};
constexpr std::array kSnapshotGoneCodes = {1466, 1555, 8180, 8181, 22924};
constexpr std::array kDeniedCodes = {942, 1031, 41900};

// Read-only, with a large prefetch, no failover that would lose the session's settings, and no limit on a LONG.
std::map<std::string, std::string> oracle_attributes(const live::Url& url) {
  const std::string host = url.host.contains(':') ? std::format("[{}]", url.host) : url.host;
  const bool is_alias = !url.port && url.path.empty();
  return {{"DBQ", is_alias ? host : std::format("//{}:{}/{}", host, url.port.value_or(1521), url.path)},
          {"DBA", "R"},
          {"FBS", "4194304"},
          {"FEN", "F"},
          {"BNF", "F"},
          {"LOB", "T"},
          {"MLD", "0"}};
}

constexpr odbc::Endpoint::Engine kOracleEngine{"Oracle", kPassingCodes, kSessionSettings, oracle_attributes};

class OracleSource final : public rows::Source, public rows::Logged {
 public:
  OracleSource(odbc::Endpoint endpoint, Owners owners, sources::SourceSettings settings)
      : endpoint_(std::move(endpoint)),
        owners_(std::move(owners)),
        settings_(std::move(settings)),
        pool_([this] { return connect(); }, [](Connection& connection) { return !connection.is_lost(); }) {}

  Result<> open() {
    std::vector<Entry> entries = LF_TRY(use([this](Connection& connection) { return survey(connection); }));
    LF_TRY(in_parallel(entries.size(), [&](std::size_t index) { return fetch_definition(entries[index]); }));
    std::ranges::sort(entries);
    std::string hashes;
    for (const auto& [category, owner, name, type, detail, text] : entries)
      hashes += sha256(std::format("{:?}{:?}{:?}{:?}{:?}{}", category, owner, name, type, detail, text));
    definitions_hash_ = sha256(hashes).substr(0, 32);
    dictionary_ = LF_TRY(read_dictionary(entries, settings_, notices_));
    notices_.add(endpoint_.password().notice());
    return check_grants();
  }

  [[nodiscard]] bool is_live() const override { return true; }
  [[nodiscard]] std::string snapshot() const override { return snapshot_.token(); }
  [[nodiscard]] std::optional<rows::FreezeScripts> freeze_scripts() const override {
    return oracle::freeze_scripts(owners_);
  }
  [[nodiscard]] const catalog::Estate& estate() const override { return dictionary_.estate; }
  [[nodiscard]] std::span<const Diagnostic> diagnostics() const override { return {}; }
  [[nodiscard]] rows::ChangeLog* change_log() override { return log_.get(); }
  [[nodiscard]] bool empty_text_is_null() const override { return true; }
  [[nodiscard]] std::vector<rows::Notice> notices() const override { return notices_.all(); }

  Result<std::vector<rows::Chunk>> chunks(std::size_t table, std::uint64_t chunk_bytes) override {
    const TableSql sql = sql_of(table);
    if (has_rows(table)) LF_TRY(sql.selections());
    const auto size = sizes_.find(estate().tables[table].name);
    return use([&](Connection& connection) {
      return sql.split(connection, size == sizes_.end() ? TableSize() : size->second, chunk_bytes);
    });
  }

  Result<> read(const rows::Chunk& chunk, rows::BatchSink sink) override {
    if (chunk.table >= estate().tables.size()) return fail(Failure::kFailed, "the source has no such chunk");
    if (!has_rows(chunk.table)) return {};
    const TableSql sql = sql_of(chunk.table);
    return read(chunk.table, LF_TRY(sql.selections()), LF_TRY(sql.condition_of(chunk)), sink);
  }

  Result<rows::ColumnTraits> traits(std::size_t table, std::size_t column) override {
    const catalog::Table& definition = estate().tables[table];
    const catalog::Column& asked = definition.columns[column];
    if (!sources::may_hold_guids(asked.type) || asked.computed || !has_rows(table)) return {};
    std::vector<std::optional<odbc::Selection>> only(definition.columns.size());
    only[column] = LF_TRY(sql_of(table).selections())[column];
    sources::GuidEvidence evidence;
    LF_TRY(read(table, only, {sql_name(asked.name) + " IS NOT NULL"}, [&](const rows::Batch& batch) {
      for (std::size_t row = 0; row < batch.size(); ++row) evidence.observe(batch.at(row, column).bytes());
      return Result<>();
    }));
    return rows::ColumnTraits{.holds_guids = evidence.holds_guids(definition, asked)};
  }

  Result<std::string> fingerprint() override { return std::format("{}:{}", snapshot(), definitions_hash_); }

  Result<bool> is_unchanged_since(const std::string& earlier) override {
    const std::optional<Snapshot> then = Snapshot::parse(earlier);
    if (!then || then->tables != snapshot_.tables || !earlier.ends_with(":" + definitions_hash_)) return false;
    if (std::ranges::contains(dictionary_.storage, "external")) return false;
    std::atomic is_unchanged = true;
    LF_TRY(in_parallel(estate().tables.size(), [&](std::size_t table) -> Result<> {
      if (!is_unchanged || !has_rows(table)) return {};
      const Result<bool> same = use([&](Connection& connection) {
        return has_same_rows(connection, sql_name(estate().tables[table].name), then->scn);
      });
      if (!same && same.error().passing) return std::unexpected(same.error());
      if (!same.value_or(false)) is_unchanged = false;
      return {};
    }));
    return is_unchanged.load();
  }

 private:
  [[nodiscard]] TableSql sql_of(std::size_t table) const { return {dictionary_, table, snapshot_.scn}; }
  [[nodiscard]] bool has_rows(std::size_t table) const { return dictionary_.storage[table] != "temporary"; }

  Result<> in_parallel(std::size_t count, FunctionRef<Result<>(std::size_t)> task) const {
    return run_in_parallel(count, settings_.connections, {},
                           [&](std::size_t index, const std::stop_token&) { return task(index); });
  }

  Result<Connection> connect() {
    Connection connection = LF_TRY(endpoint_.connect());
    if (!identity_.empty() && LF_TRY(database_identity(connection)) != identity_)
      return fail(Failure::kFailed, "the source's address now leads to another database, or to one that was restored");
    return connection;
  }

  // Each piece of work has a read-only transaction of its own. A connection that was lost while idle is replaced.
  template <class Work>
  std::invoke_result_t<Work, Connection&> use(const Work& work) {
    return pool_.use([&](Connection& connection) -> std::invoke_result_t<Work, Connection&> {
      const auto begin = [&] {
        return connection.roll_back().and_then([&] { return connection.set("SET TRANSACTION READ ONLY"); });
      };
      if (!begin()) {
        Connection fresh = LF_TRY(connect());
        std::swap(connection, fresh);
        LF_TRY(begin());
      }
      return work(connection);
    });
  }

  Result<int> check_user(Connection& connection) const {
    const std::vector<std::string> user = LF_TRY(connection.single_row(
        {"SELECT USER, (SELECT TO_CHAR(COUNT(*)) FROM session_roles WHERE role = 'SELECT_CATALOG_ROLE') FROM dual"},
        2));
    if (user[0] == "SYS") {
      return with_hint(fail(Failure::kDenied, "cannot read a source as SYS, whose transactions are never read-only"),
                       "Create a user who can only read.");
    }
    if (user[1] == "0") {
      return odbc::lacks_grants(
          user[0], std::array{std::format(
                       "GRANT SELECT_CATALOG_ROLE TO {}; -- without it, the grants on the tables cannot be checked",
                       sql_name(user[0]))});
    }
    const std::string version = LF_TRY(connection.single_row({"SELECT version FROM v$instance"}, 1))[0];
    const auto major = static_cast<int>(odbc::number_in(version));
    if (major < 11) return fail(Failure::kBadInput, "cannot read Oracle {}, which is older than 11", version);
    if (major < 12 && owners_.names().empty())
      return fail(Failure::kBadInput,
                  "Oracle {} cannot tell its own users from yours, so the setting \"schemas\" must name them", version);
    return major;
  }

  Result<std::vector<Entry>> survey(Connection& connection) {
    const int version = LF_TRY(check_user(connection));
    identity_ = LF_TRY(database_identity(connection));
    snapshot_ = LF_TRY(take_snapshot(connection, owners_, settings_.snapshot));
    sizes_ = LF_TRY(read_table_sizes(connection, owners_));
    std::vector<std::string> queries = object_queries(owners_);
    queries.append_range(fact_queries(owners_, version));
    std::vector<Entry> entries;
    for (const std::string& query : queries) {
      // Narrow text, so that the probe shows how the rows will come.
      Result<odbc::Cursor> cursor = connection.select({query}, std::vector(Entry::kColumns, kEntryField));
      Result<std::size_t> rows = cursor.transform([](const odbc::Cursor&) { return std::size_t{1}; });
      while (rows.value_or(0) > 0 && (rows = cursor->fetch())) {
        for (std::size_t row = 0; row < *rows; ++row) entries.push_back(Entry::of(cursor->row(row)));
      }
      if (!rows) return odbc::could_not("read Oracle's dictionary", rows.error());
    }
    return entries;
  }

  Result<> fetch_definition(Entry& entry) {
    if (entry.category != "definition") return {};
    return use([&](Connection& connection) -> Result<> {
      const std::string text = definition_of(literal(entry.owner), literal(entry.name), literal(entry.type));
      const auto found = connection.single_row({std::format("SELECT {} FROM dual", text)}, 1);
      if (!found && found.error().passing) return odbc::could_not("read Oracle's dictionary", found.error());
      if (!found) entry.category = "unreadable";
      entry.text = found ? found->front() : found.error().message;
      return {};
    });
  }

  // Trying is the one test that holds for every way in which a right can be given.
  Result<> check_grants() {
    std::vector<std::string> missing(estate().tables.size());
    LF_TRY(in_parallel(missing.size(), [&](std::size_t table) -> Result<> {
      const std::string name = sql_name(estate().tables[table].name);
      if (dictionary_.storage[table] == "external") {
        notices_.add({.table = to_string(estate().tables[table].name),
                      .message = "an external table has no SCN, so it is read as its file is at the time"});
      }
      if (!has_rows(table) || LF_TRY(can_read(sql_of(table).from()))) return {};
      const std::string_view rights = LF_TRY(can_read(name)) ? "FLASHBACK" : "SELECT, FLASHBACK";
      missing[table] = std::format("GRANT {} ON {} TO {};", rights, name, sql_name(dictionary_.reader));
      return {};
    }));
    std::erase(missing, "");
    missing.append_range(dictionary_.missing_grants);
    return missing.empty() ? Result<>() : odbc::lacks_grants(dictionary_.reader, missing);
  }

  Result<bool> can_read(const std::string& from) {
    return use([&](Connection& connection) -> Result<bool> {
      const auto tried = connection.records({std::format("SELECT 1 FROM {} WHERE 1 = 0", from)}, 1);
      if (tried || std::ranges::contains(kDeniedCodes, connection.last_fault().code)) return tried.has_value();
      return explained(connection, odbc::could_not("read " + from, tried.error()).error());
    });
  }

  Result<> read(std::size_t index, std::vector<std::optional<odbc::Selection>> columns, odbc::Query range,
                rows::BatchSink sink) {
    const catalog::Table& table = estate().tables[index];
    const odbc::TableQuery query{table,
                                 std::move(columns),
                                 sql_of(index).from(),
                                 std::move(range),
                                 {settings_.pass_bad_dates, !dictionary_.is_unicode()}};
    return use([&](Connection& connection) -> Result<> {
      const auto early_dates = read_table(connection, query, sink);
      if (!early_dates) return explained(connection, early_dates.error());
      sources::Doubts doubts(notices_);
      for (const std::size_t column : *early_dates)
        doubts.add(sources::Doubt::kJulianDate, table, table.columns[column], "", 0);
      return {};
    });
  }

  [[nodiscard]] std::unexpected<Error> explained(const Connection& connection, Error error) const {
    const odbc::Fault& fault = connection.last_fault();
    if (std::ranges::contains(kSnapshotGoneCodes, fault.code) && error.message.ends_with(fault.message)) {
      error.hint = std::format(
          "Oracle can no longer show the table as of SCN {}: its undo is gone, or it has had DDL since. Resume, which "
          "goes on under a new SCN. For a long run, raise UNDO_RETENTION and set RETENTION GUARANTEE on the undo "
          "tablespace.",
          snapshot_.scn);
    }
    return std::unexpected(std::move(error));
  }

  static constexpr odbc::Field kEntryField{odbc::Form::kNarrowText, 4 * 4000};

  odbc::Endpoint endpoint_;
  Owners owners_;
  sources::SourceSettings settings_;
  sources::Notices notices_;
  std::string identity_;  // set by the first connection, before there is a second
  Snapshot snapshot_;
  std::string definitions_hash_;
  Dictionary dictionary_;
  std::map<catalog::Name, TableSize> sizes_;
  live::Pool<Connection> pool_;
  std::unique_ptr<rows::ChangeLog> log_ =
      make_log({owners_, dictionary_, snapshot_, [this] { return connect(); },
                [this](std::size_t table, const std::string& condition, rows::BatchSink sink) -> Result<> {
                  return read(table, LF_TRY(sql_of(table).selections()), {condition}, sink);
                }});
};
}  // namespace

Result<odbc::Endpoint> find_endpoint(std::string_view url, const sources::SourceSettings& settings) {
  static std::once_flag once;
  std::call_once(once, [] { setenv("NLS_LANG", kClientLocale, 1); });
  return odbc::Endpoint::parse(kOracleEngine, url, settings);
}
}  // namespace landfall::oracle

namespace landfall::sources {
Result<std::unique_ptr<rows::Source>> open_oracle(std::string_view url, const SourceSettings& settings) {
  oracle::Owners owners = LF_TRY(oracle::Owners::named(settings.schemas));
  odbc::Endpoint endpoint = LF_TRY(oracle::find_endpoint(url, settings));
  auto source = std::make_unique<oracle::OracleSource>(std::move(endpoint), std::move(owners), settings);
  LF_TRY(source->open());
  return source;
}
}  // namespace landfall::sources

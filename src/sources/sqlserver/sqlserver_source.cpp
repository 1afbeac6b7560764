#include "sources/sqlserver/sqlserver_source.h"

#include "sources/live/pool.h"
#include "sources/odbc/key_chunks.h"
#include "sources/sqlserver/columns.h"
#include "sources/sqlserver/dictionary.h"
#include "sources/sqlserver/log/tracking.h"
#include "sources/sqlserver/view_row.h"

namespace landfall::sqlserver {
namespace {
using odbc::Connection;

// A session that was killed, and a database that is starting, moving or busy.
constexpr std::array kPassingCodes = {233, 596, 921, 922, 6005, 10053, 10054, 10928, 10929, 40197, 40501, 40613};

constexpr auto kSessionSettings = std::to_array<odbc::SessionSetting>({"SET TEXTSIZE 2147483647", "SET NOCOUNT ON"});

// Microsoft's driver would reconnect in silence.
std::map<std::string, std::string> sqlserver_attributes(const live::Url& url) {
  return {{"SERVER", url.port ? std::format("{},{}", url.host, *url.port) : url.host},
          {"DATABASE", url.path},
          {"APP", "landfall"},
          {"CONNECTRETRYCOUNT", "0"}};
}

constexpr odbc::Endpoint::Engine kSqlServerEngine{"SQL Server", kPassingCodes, kSessionSettings, sqlserver_attributes};

constexpr std::string_view kDatabaseQuery = R"(SELECT USER_NAME(), d.name, d.is_read_only, d.snapshot_isolation_state,
  DB_NAME(d.source_database_id), CONVERT(varchar(48), d.create_date, 121), CONVERT(varchar(48), SYSUTCDATETIME(), 121),
  HAS_PERMS_BY_NAME(QUOTENAME(d.name), 'DATABASE', 'VIEW DEFINITION')
FROM sys.databases d WHERE d.name = DB_NAME())";

class SqlServerSource final : public rows::Source, public rows::Logged {
 public:
  explicit SqlServerSource(odbc::Endpoint endpoint)
      : endpoint_(std::move(endpoint)),
        pool_([this] { return connect(); }, [](Connection& connection) { return !connection.is_lost(); }) {}

  Result<> open(const sources::SourceSettings& settings) {
    Connection connection = LF_TRY(endpoint_.connect());
    const std::vector<ViewRow> found = LF_TRY(view_rows(connection, kDatabaseQuery, 8));
    if (found.size() != 1 || is_one_of(found[0][1], {"master", "tempdb"}))
      return fail(Failure::kBadInput, "the source's URL names no database of yours");
    const ViewRow& database = found[0];
    const std::string& user = database[0];
    is_still_ = database.is_set(2) || !database[4].empty();
    database_ = database[4].empty() ? database[1] : database[4];

    std::vector<std::string> missing;
    if (!database.is_set(7))
      missing.push_back(
          std::format("GRANT VIEW DEFINITION TO {}; -- without it, the rest cannot be checked", sql_name(user)));
    if (!is_still_ && !database.is_set(3))
      missing.push_back(std::format("ALTER DATABASE {} SET ALLOW_SNAPSHOT_ISOLATION ON; -- or read a database snapshot",
                                    sql_name(database_)));
    if (!missing.empty()) return odbc::lacks_grants(user, missing);

    if (!is_still_) {
      LF_TRY(connection.roll_back());
      LF_TRY(connection.set("SET TRANSACTION ISOLATION LEVEL SNAPSHOT"));
      LF_TRY(connection.roll_back());
    }
    dictionary_ = LF_TRY(read_dictionary(connection, user, settings, notices_));
    if (!dictionary_.missing_grants.empty()) return odbc::lacks_grants(user, dictionary_.missing_grants);
    if (!is_still_) transaction_ = LF_TRY(begin_snapshot(connection));
    snapshot_ = is_still_ ? std::format("sqlserver:{}:{}", database[1], database[5])
                          : std::format("sqlserver:{}:{}", transaction_, database[6]);
    pool_.add(std::move(connection));

    notices_.add(endpoint_.password().notice());
    if (!database[4].empty()) {
      notices_.add({.message = std::format(
                        "the source is a snapshot of the database {}, so later writes to that are not seen", database_),
                    .hint = "Freeze that database, and create the snapshot anew, before the last repair."});
    }
    return {};
  }

  [[nodiscard]] bool is_live() const override { return true; }
  [[nodiscard]] std::string snapshot() const override { return snapshot_; }
  [[nodiscard]] const catalog::Estate& estate() const override { return dictionary_.estate; }
  [[nodiscard]] std::span<const Diagnostic> diagnostics() const override { return {}; }
  [[nodiscard]] rows::ChangeLog* change_log() override { return log_.get(); }
  [[nodiscard]] bool empty_text_is_null() const override { return false; }
  [[nodiscard]] std::vector<rows::Notice> notices() const override { return notices_.all(); }
  Result<rows::ColumnTraits> traits(std::size_t /*table*/, std::size_t /*column*/) override { return {}; }
  Result<std::string> fingerprint() override { return snapshot_; }
  // SQL Server has no mark of change that is sound, and open to a reader.
  Result<bool> is_unchanged_since(const std::string& /*fingerprint*/) override { return false; }

  [[nodiscard]] std::optional<rows::FreezeScripts> freeze_scripts() const override {
    const auto script = [this](std::string_view purpose, std::string_view mode) {
      return std::format(
          "-- {} It ends every session of the database. Run it in sqlcmd, as an administrator.\n"
          "USE master;\nALTER DATABASE {} SET {} WITH ROLLBACK AFTER 30 SECONDS;\n",
          purpose, sql_name(database_), mode);
    };
    return rows::FreezeScripts{script("Stops all writes.", "READ_ONLY"), script("Allows writes again.", "READ_WRITE")};
  }

  Result<std::vector<rows::Chunk>> chunks(std::size_t table, std::uint64_t chunk_bytes) override {
    LF_TRY(selections(table));
    const TableFacts& facts = dictionary_.facts[table];
    const std::uint64_t parts = odbc::parts_of(facts.bytes, chunk_bytes);
    std::vector<std::string> boundaries;
    if (const catalog::Column* key = splitting_key(table); key != nullptr && parts > 1) {
      boundaries = LF_TRY(use([&](Connection& connection) {
        return odbc::key_boundaries(connection, sql_name(estate().tables[table].name), sql_name(key->name),
                                    select_value("MIN(k)", key->type).value, parts);
      }));
    }
    return odbc::chunks_at(table, boundaries, facts.bytes, facts.rows);
  }

  Result<> read(const rows::Chunk& chunk, rows::BatchSink sink) override {
    if (chunk.table >= estate().tables.size()) return fail(Failure::kFailed, "the source has no such chunk");
    const catalog::Table& table = estate().tables[chunk.table];
    const catalog::Column* key = splitting_key(chunk.table);
    const odbc::TableQuery query{
        table, LF_TRY(selections(chunk.table)), sql_name(table.name),
        LF_TRY(key != nullptr ? odbc::condition_of(chunk, sql_name(key->name), key_parameter(key->type), !key->not_null)
                              : odbc::condition_of(chunk, "", "", false))};
    LF_TRY(use([&](Connection& connection) { return read_table(connection, query, sink); }));
    return {};
  }

 private:
  static Result<std::string> transaction_of(Connection& connection) {
    return LF_TRY(connection.single_row({"SELECT CONVERT(varchar(48), CURRENT_TRANSACTION_ID())"}, 1))[0];
  }

  // The snapshot is taken at the first reading of a table.
  Result<std::string> begin_snapshot(Connection& connection) const {
    if (!estate().tables.empty())
      LF_TRY(view_rows(connection, std::format("SELECT TOP (1) 1 FROM {}", sql_name(estate().tables.front().name)), 1));
    return transaction_of(connection);
  }

  Result<std::vector<odbc::Record>> ask(const std::string& query, std::size_t columns) {
    return use([&](Connection& connection) { return connection.records({query}, columns); });
  }

  Result<> read_from(std::size_t table, std::span<const std::size_t> only, const std::string& from,
                     const std::string& condition, rows::BatchSink sink) {
    odbc::TableQuery query{estate().tables[table], LF_TRY(selections(table)), from, {condition}};
    for (std::size_t i = 0; i < query.columns.size(); ++i) {
      if (!only.empty() && !std::ranges::contains(only, i)) query.columns[i].reset();
    }
    LF_TRY(use([&](Connection& connection) { return read_table(connection, query, sink); }));
    return {};
  }

  Result<> end_snapshot(bool begins_another) {
    return pool_.use([&](Connection& connection) -> Result<> {
      LF_TRY(connection.roll_back());
      if (begins_another && !is_still_) transaction_ = LF_TRY(begin_snapshot(connection));
      return {};
    });
  }

  static std::unexpected<Error> snapshot_gone() {
    return with_hint(
        fail(Failure::kFailed,
             "the transaction in which SQL Server was being read has ended, and its snapshot with it"),
        "Resume, which goes on under a new snapshot. A database snapshot as the source outlasts a lost connection.");
  }

  Result<Connection> connect() const { return is_still_ ? endpoint_.connect() : snapshot_gone(); }

  // After an error that ends the transaction, the next query would begin another in silence.
  template <class Work>
  std::invoke_result_t<Work, Connection&> use(const Work& work) {
    return pool_.use([&](Connection& connection) -> std::invoke_result_t<Work, Connection&> {
      if (!is_still_ && LF_TRY(transaction_of(connection)) != transaction_) return snapshot_gone();
      return work(connection);
    });
  }

  [[nodiscard]] const catalog::Column* splitting_key(std::size_t table) const {
    const catalog::Column* key = estate().tables[table].find_column(dictionary_.facts[table].leading_column);
    return key != nullptr && !key_parameter(key->type).empty() ? key : nullptr;
  }

  [[nodiscard]] Result<std::vector<std::optional<odbc::Selection>>> selections(std::size_t index) const {
    const catalog::Table& table = estate().tables[index];
    std::vector<std::optional<odbc::Selection>> columns;
    for (const catalog::Column& column : table.columns) {
      if (column.type.kind == catalog::TypeKind::kOther) return odbc::unreadable_type(table, column);
      columns.emplace_back(select_value(sql_name(column.name), column.type));
    }
    return columns;
  }

  odbc::Endpoint endpoint_;
  sources::Notices notices_;
  bool is_still_ = false;  // it is read-only, or a database snapshot
  std::string database_;   // the one that is written to
  std::string transaction_;
  std::string snapshot_;
  Dictionary dictionary_;
  live::Pool<Connection> pool_;
  std::unique_ptr<rows::ChangeLog> log_ = make_log({dictionary_.estate, std::bind_front(&SqlServerSource::ask, this),
                                                    std::bind_front(&SqlServerSource::read_from, this),
                                                    std::bind_front(&SqlServerSource::end_snapshot, this)});
};
}  // namespace
}  // namespace landfall::sqlserver

namespace landfall::sources {
Result<odbc::Endpoint> sqlserver_endpoint(std::string_view url, const SourceSettings& settings) {
  return odbc::Endpoint::parse(sqlserver::kSqlServerEngine, url, settings);
}

Result<std::unique_ptr<rows::Source>> open_sqlserver(std::string_view url, const SourceSettings& settings) {
  auto source = std::make_unique<sqlserver::SqlServerSource>(LF_TRY(sqlserver_endpoint(url, settings)));
  LF_TRY(source->open(settings));
  return source;
}
}  // namespace landfall::sources

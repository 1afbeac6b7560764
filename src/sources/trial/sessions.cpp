#include <charconv>

#include "base/strings.h"
#include "sources/live/logs.h"
#include "sources/mysql/connection.h"
#include "sources/odbc/endpoint.h"
#include "sources/oracle/oracle_source.h"
#include "sources/postgres/snapshot.h"
#include "sources/sqlserver/sqlserver_source.h"
#include "sources/trial/trial.h"

namespace landfall::sources {
namespace {
using rows::Refusal;
using Answer = Result<std::optional<Refusal>>;
using Cells = std::vector<std::optional<std::string>>;

rows::Spelling spelling_of_type(std::uint32_t oid) {
  using enum rows::Spelling;
  switch (oid) {
    case 16: return kTruth;
    case 17:
    case 2950: return kBytes;
    case 20:
    case 21:
    case 23:
    case 700:
    case 701:
    case 1700: return kNumber;
    case 1042: return kPaddedText;
    case 1082:
    case 1083:
    case 1114:
    case 1184: return kMoment;
    default: return kText;
  }
}

class PostgresTrial final : public rows::TrialSession {
 public:
  explicit PostgresTrial(postgres::Connection db) : db_(std::move(db)) {}

  // Code must find its tables as it does for the application.
  Result<> set_up() { return db_.execute("RESET search_path; RESET row_security"); }

  Result<std::string> identity() override {
    return db_.value("SELECT concat_ws(' ', pg_catalog.pg_postmaster_start_time(), pg_catalog.current_database())");
  }

  // One statement at a time, so that none can follow a COMMIT. After one, sessions cannot write.
  Answer run(const std::string& statement, rows::TextSink sink) override {
    LF_TRY(db_.execute(db_.is_idle() ? "BEGIN READ WRITE; SAVEPOINT trial" : "SAVEPOINT trial"));
    std::vector<rows::Spelling> spellings;
    Cells cells;
    const Result<> ran = db_.stream(statement, [&](const postgres::Rows& row) {
      cells.assign(row.columns(), std::nullopt);
      spellings.resize(row.columns());
      for (std::size_t i = 0; i < row.columns(); ++i) {
        spellings[i] = spelling_of_type(row.type(i));
        if (!row.is_null(0, i)) cells[i] = row.text(0, i);
      }
      sink(cells, spellings);
    });
    if (ran) return std::nullopt;
    if (ran.error().passing) return std::unexpected(ran.error());
    Refusal refusal{db_.last_error().state, db_.last_error().message};
    LF_TRY(db_.execute("ROLLBACK TO trial"));
    return refusal;
  }

  Result<> roll_back() override { return db_.is_idle() ? Result<>() : db_.execute("ROLLBACK"); }

  Result<std::vector<rows::TableScan>> explain(const std::string& statement) override {
    LF_TRY(db_.execute("DEALLOCATE ALL; SET plan_cache_mode = force_generic_plan"));
    LF_TRY(db_.stream("PREPARE explained AS " + statement, [](const postgres::Rows&) {}));
    const std::string arguments =
        LF_TRY(db_.value("SELECT '(' || string_agg('NULL', ', ') || ')' FROM pg_prepared_statements, "
                         "unnest(parameter_types) WHERE name = 'explained'"));
    const std::string plan = LF_TRY(db_.value("EXPLAIN (FORMAT json, VERBOSE) EXECUTE explained" + arguments));
    const postgres::Rows found = LF_TRY(db_.query(R"(
      SELECT DISTINCT name, greatest(reltuples, 0)::bigint
      FROM jsonb_path_query($1, 'strict $.** ? (@."Node Type" == "Seq Scan")') AS node,
           format('%I.%I', node ->> 'Schema', node ->> 'Relation Name') AS name, pg_class
      WHERE oid = to_regclass(name) ORDER BY 1)",
                                                  {plan}));
    std::vector<rows::TableScan> scans;
    for (std::size_t row = 0; row < found.size(); ++row)
      scans.emplace_back(std::string(found.text(row, 0)), found.integer(row, 1));
    return scans;
  }

 private:
  postgres::Connection db_;
};

class MySqlTrial final : public rows::TrialSession {
 public:
  explicit MySqlTrial(mysql::Connection db) : db_(std::move(db)) {}

  Result<> set_up() { return db_.execute("SET sql_mode = DEFAULT"); }

  // A statement can name any database of its server.
  Result<std::string> identity() override {
    return LF_TRY(db_.query("SELECT CONCAT_WS(' ', @@hostname, @@port, @@datadir)")).at(0).at(0);
  }

  // A call with outputs is two statements, which `TrialDialect::call` parts with a NUL.
  Answer run(const std::string& statement, rows::TextSink sink) override {
    if (!std::exchange(is_open_, true)) LF_TRY(db_.execute("START TRANSACTION READ WRITE"));
    for (const auto part : std::views::split(statement, '\0')) {
      const Result<> ran = db_.stream(std::string(std::from_range, part), [&](const mysql::Row& row) {
        Cells cells(db_.columns());
        for (std::size_t i = 0; i < cells.size(); ++i) {
          if (!row.is_null(i)) cells[i] = row[i];
        }
        sink(cells, {});
        return Result<>();
      });
      if (!ran && ran.error().passing) return std::unexpected(ran.error());
      if (!ran) return Refusal{state_of(db_.last_error()), ran.error().message};
    }
    return std::nullopt;
  }

  Result<> roll_back() override {
    is_open_ = false;
    return db_.execute("ROLLBACK");
  }

 private:
  static std::string state_of(unsigned code) {
    static const std::map<unsigned, std::string> kStates{{1048, "23502"}, {1062, "23505"}, {1264, "22003"},
                                                         {1365, "22012"}, {1406, "22001"}, {1451, "23503"},
                                                         {1452, "23503"}, {4025, "23514"}};
    return kStates.contains(code) ? kStates.at(code) : "";
  }

  mysql::Connection db_;
  bool is_open_ = false;
};

class OdbcTrial final : public rows::TrialSession {
 public:
  OdbcTrial(odbc::Connection connection, bool is_oracle) : connection_(std::move(connection)), is_oracle_(is_oracle) {}

  Result<> set_up() {
    if (!is_oracle_) return {};
    LF_TRY(connection_.set("ALTER SESSION SET NLS_DATE_FORMAT = 'YYYY-MM-DD HH24:MI:SS'"));
    LF_TRY(connection_.set("ALTER SESSION SET NLS_TIMESTAMP_FORMAT = 'YYYY-MM-DD HH24:MI:SS.FF'"));
    return connection_.set("ALTER SESSION SET NLS_TIMESTAMP_TZ_FORMAT = 'YYYY-MM-DD HH24:MI:SS.FF TZH:TZM'");
  }

  Result<std::string> identity() override {
    return join(
        LF_TRY(connection_.single_row(
            {is_oracle_ ? "SELECT SYS_CONTEXT('USERENV', 'DB_UNIQUE_NAME'), SYS_CONTEXT('USERENV', 'DB_NAME') FROM dual"
                        : "SELECT CONVERT(nvarchar(128), SERVERPROPERTY('ServerName')), DB_NAME()"},
            2)),
        " ");
  }

  Answer run(const std::string& statement, rows::TextSink sink) override {
    const Result<> ran = connection_.try_out(
        statement, [&](std::span<const odbc::Cell> row) { sink(Cells(row.begin(), row.end()), {}); });
    if (ran) return std::nullopt;
    if (ran.error().passing) return std::unexpected(ran.error());
    return is_oracle_ ? oracle_refusal(ran.error().message) : Refusal{"", ran.error().message};
  }

  Result<> roll_back() override { return connection_.roll_back(); }

 private:
  odbc::Connection connection_;
  bool is_oracle_;
};

template <class Session, class... Arguments>
Result<std::unique_ptr<rows::TrialSession>> set_up_session(Arguments&&... arguments) {
  auto session = std::make_unique<Session>(std::forward<Arguments>(arguments)...);
  LF_TRY(session->set_up());
  return session;
}

// The other engines' sessions can write only inside `run`.
Result<std::unique_ptr<rows::TrialSession>> open_session(std::string_view url, const SourceSettings& settings,
                                                         Result<odbc::Connection> (odbc::Endpoint::*connect)() const) {
  const std::string scheme = to_lower(url.substr(0, url.find("://")));
  if (is_one_of(scheme, {"postgres", "postgresql"}))
    return set_up_session<PostgresTrial>(LF_TRY(LF_TRY(postgres_source::Connector::make(url, settings)).connect()));
  if (is_one_of(scheme, {"mysql", "mariadb"}))
    return set_up_session<MySqlTrial>(
        LF_TRY(mysql::Connection::open(LF_TRY(mysql::Endpoint::make(url, settings.source_password)))));
  if (!is_one_of(scheme, {"oracle", "sqlserver"}))
    return fail(Failure::kBadInput, "a test copy must be given as a database's URL");
  const bool is_oracle = scheme == "oracle";
  const odbc::Endpoint endpoint =
      LF_TRY(is_oracle ? oracle::find_endpoint(url, settings) : sqlserver_endpoint(url, settings));
  return set_up_session<OdbcTrial>(LF_TRY((endpoint.*connect)()), is_oracle);
}
}  // namespace

Refusal oracle_refusal(std::string message) {
  static const std::map<std::uint64_t, std::string> kStates{
      {1, "23505"},    {1400, "23502"}, {1403, "P0002"}, {1407, "23502"}, {1422, "P0003"},
      {1427, "21000"}, {1438, "22003"}, {1476, "22012"}, {1722, "22P02"}, {2290, "23514"},
      {2291, "23503"}, {2292, "23503"}, {6592, "20000"}, {12899, "22001"}};
  const std::size_t at = message.find("ORA-");
  const std::uint64_t code = at == std::string::npos ? 0 : live::count_in(std::string_view(message).substr(at + 4));
  return {kStates.contains(code) ? kStates.at(code) : "", std::move(message)};
}

Result<std::unique_ptr<rows::TrialSession>> open_trial(std::string_view url, const SourceSettings& settings) {
  return open_session(url, settings, &odbc::Endpoint::connect_for_trials);
}

Result<std::string> identify(std::string_view url, const SourceSettings& settings) {
  return LF_TRY(open_session(url, settings, &odbc::Endpoint::connect))->identity();
}
}  // namespace landfall::sources

// A team's store: the schema landfall_store in a PostgreSQL database.
#include <re2/re2.h>

#include "base/percent.h"
#include "control/database/database.h"
#include "postgres/connection.h"

namespace landfall::control {
namespace {
using postgres::Connection;

// PostgreSQL's text holds no NUL and no malformed character, so all but printable ASCII is percent-encoded.
constexpr std::string_view kStoredAsItIs = " !\"#$&'()*+,/:;<=>?@[\\]^`{|}\n";
// The first keys of advisory locks: that of all writers, and those of the estates.
constexpr int kWritersKey = 0x6C660001;
constexpr int kEstatesKey = 0x6C660002;

Error in_store(Error error) {
  error.message = "could not use the team's store: " + error.message;
  return error;
}

Result<Connection> connect_to_store(const std::string& url) {
  Connection connection = LF_TRY(Connection::open(url));
  LF_TRY(
      connection.execute("SET search_path = landfall_store; SET synchronous_commit = off; SET lock_timeout = '30s'; "
                         "SET default_transaction_isolation = 'read committed'; SET idle_session_timeout = 0"));
  return connection;
}

struct SessionLock final : Lock {
  explicit SessionLock(Connection opened) : connection(std::move(opened)) {}
  // The server may notice a closed connection only after the next command has begun.
  ~SessionLock() override { std::ignore = connection.execute("SELECT pg_advisory_unlock_all()"); }

  Connection connection;
};

class Postgres final : public Database {
 public:
  Postgres(Connection connection, std::string url) : Database(std::move(url)), connection_(std::move(connection)) {}

  Result<std::vector<Row>> query(std::string_view sql, Values values) override {
    std::string numbered;
    for (int marks = 0; const char c : sql) numbered += c == '?' ? std::format("${}", ++marks) : std::string(1, c);
    Connection::Parameters parameters;
    for (const Value& value : values) {
      const auto* number = std::get_if<std::int64_t>(&value);
      parameters.push_back(number != nullptr ? std::to_string(*number)
                                             : percent_encode(std::get<std::string_view>(value), kStoredAsItIs));
    }
    // A load may leave it idle for hours.
    if (connection_.is_idle() && connection_.is_hung_up())
      connection_ = LF_TRY(connect_to_store(location()).transform_error(in_store));
    const postgres::Rows found = LF_TRY(connection_.query(numbered, parameters).transform_error(in_store));
    std::vector<Row> rows(found.size());
    for (std::size_t row = 0; row < rows.size(); ++row) {
      for (std::size_t column = 0; column < found.columns(); ++column) {
        const std::string_view text = found.text(row, column);
        rows[row].push_back(percent_decode(text).value_or(std::string(text)));
      }
    }
    return rows;
  }

  Result<> define(std::string_view sql) override {
    std::string text(sql);
    RE2::GlobalReplace(&text, "INTEGER PRIMARY KEY", "bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY");
    RE2::GlobalReplace(&text, "INTEGER", "bigint");
    RE2::GlobalReplace(&text, "TEXT", "text COLLATE \"C\"");
    RE2::GlobalReplace(&text, R"(\) STRICT)", ")");
    // An administrator may have made the schema for a role that cannot.
    if (!LF_TRY(has("SELECT FROM pg_namespace WHERE nspname = 'landfall_store'")))
      LF_TRY(execute("CREATE SCHEMA landfall_store"));
    return execute(text);
  }

  Result<int> format() override {
    if (!LF_TRY(has("SELECT FROM pg_tables WHERE (schemaname, tablename) = ('landfall_store', 'format')"))) return 0;
    return std::stoi(LF_TRY(query("SELECT max(version) FROM landfall_store.format", {})).at(0).at(0));
  }

  Result<> set_format(int format) override {
    LF_TRY(execute("CREATE TABLE IF NOT EXISTS format (version bigint NOT NULL)"));
    return execute("INSERT INTO format VALUES (?)", {std::int64_t{format}});
  }

  Result<std::unique_ptr<Lock>> try_lock(const std::string& name, const std::string& /*file*/) override {
    auto lock = std::make_unique<SessionLock>(LF_TRY(connect_to_store(location()).transform_error(in_store)));
    // The session of a process that has just died lasts a moment longer.
    const std::string sql = std::format("SET lock_timeout = '500ms'; SELECT pg_advisory_lock({}, hashtext({}))",
                                        kEstatesKey, postgres::quote_literal(name));
    const Result<> taken = lock->connection.execute(sql);
    if (taken) return lock;
    if (lock->connection.last_error().state == "55P03") return nullptr;
    return std::unexpected(in_store(taken.error()));
  }

  bool is_locked(const std::string& name, const std::string& /*file*/) override {
    return has(std::format(
                   "SELECT FROM pg_locks JOIN pg_database d ON d.oid = database AND datname = current_database() "
                   "WHERE (locktype, classid, objid) = ('advisory', {}, hashtext(?)::oid) AND granted",
                   kEstatesKey),
               {name})
        .value_or(false);
  }

 private:
  Result<bool> has(std::string_view sql, Values values = {}) { return !LF_TRY(query(sql, values)).empty(); }

  Result<> begin(Durable durable) override {
    return execute(std::format("BEGIN; SET LOCAL synchronous_commit = {}; SELECT pg_advisory_xact_lock({}, 0)",
                               durable == Durable::kYes ? "on" : "off", kWritersKey));
  }

  bool is_reusable() override { return connection_.is_idle() && !connection_.is_hung_up(); }

  Connection connection_;
};
}  // namespace

Result<std::unique_ptr<Database>> open_postgres(const std::string& url) {
  return std::make_unique<Postgres>(LF_TRY(connect_to_store(url).transform_error(in_store)), url);
}
}  // namespace landfall::control

#pragma once
#include <map>

#include "base/function_ref.h"
#include "sources/odbc/cursor.h"

namespace landfall::odbc {
struct Login {
  std::string data_source;                        // a DSN; if there is one, `attributes` are not used
  std::map<std::string, std::string> attributes;  // of the connection string, DRIVER among them
  std::string user;
  std::optional<std::string> password;
  std::span<const int> passing_codes;  // as in Health; they must outlive the connection
  bool is_test_copy = false;           // see `Connection::try_out`
};

// A constant statement that changes nothing but its session. Any other does not compile.
class SessionSetting {
 public:
  consteval SessionSetting(const char* text) : text_(text) {  // NOLINT(google-explicit-constructor): from a literal
    const bool is_one = text_.find(';') >= text_.size() - std::string_view("; END;").size();
    if (!is_one ||
        !(text_.starts_with("SET ") || text_.starts_with("ALTER SESSION SET ") ||
          text_.starts_with("BEGIN DBMS_LOGMNR.") || text_.starts_with("BEGIN DBMS_METADATA.SET_TRANSFORM_PARAM("))) {
      std::unreachable();
    }
  }
  [[nodiscard]] std::string_view text() const { return text_; }

 private:
  std::string_view text_;
};

struct Query {
  std::string text;                     // one SELECT, in UTF-8
  std::vector<std::string> parameters;  // in ASCII, for each ? in turn
  int seconds = 0;                      // after which the driver gives up; 0: never
};

// Each column as text.
using Record = std::vector<std::optional<std::string>>;

// A session that can only read: it sends nothing but queries and session settings, and it never commits.
// Errors are the engine's words alone, and never hold the password. Not thread safe.
class Connection {
 public:
  [[nodiscard]] static Result<Connection> open(const Login& login, std::span<const SessionSetting> settings);

  [[nodiscard]] Result<> set(SessionSetting setting, std::span<const std::string> parameters = {});
  [[nodiscard]] Result<> roll_back();
  // The cursor must be gone before the next call.
  [[nodiscard]] Result<Cursor> select(const Query& query, std::span<const Field> fields);
  // For small results. Values may be of any length.
  [[nodiscard]] Result<std::vector<Record>> records(const Query& query, std::size_t columns);
  // The one row of a query; NULL is empty.
  [[nodiscard]] Result<std::vector<std::string>> single_row(const Query& query, std::size_t columns);
  // The one exception, which is denied unless the login is to a test copy: runs any statement, and hands over its rows.
  [[nodiscard]] Result<> try_out(const std::string& statement, FunctionRef<void(std::span<const Cell>)> take);

  [[nodiscard]] bool is_lost() const { return health_->is_lost; }
  [[nodiscard]] const Fault& last_fault() const { return health_->last; }

 private:
  Connection(Handle environment, Handle link) : environment_(std::move(environment)), link_(std::move(link)) {}
  Result<> log_in(const Login& login);
  Result<Handle> execute(std::string_view text, std::span<const std::string> parameters, int seconds = 0);

  Handle environment_;
  Handle link_;
  bool is_test_copy_ = false;
  std::unique_ptr<Health> health_ = std::make_unique<Health>();
};

// The name of the installed driver that has `word` in it, with the highest version if there are several.
[[nodiscard]] Result<std::string> find_driver(std::string_view word);
}  // namespace landfall::odbc

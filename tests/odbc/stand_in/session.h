// A stand-in for an Oracle or SQL Server database. It runs the SQL that it is sent, on an SQLite file that holds the
// dictionary and the rows, and it is as strict as those engines are known to be. Tests steer it through four tables:
//   account (name, password)
//   fault (pattern, after_rows, state, code, message, times): a statement that holds `pattern` fails after so many rows
//   denial (object, privilege)
//   log (text): every statement
// With a table landfall_test_copy it is a test copy: a session may write, until it rolls back, and may call the
// routines of the table routine (name, body), whose bodies are SQLite's.
#pragma once
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

struct sqlite3;

namespace stand_in {
struct Fault {
  std::string state;
  int code = 0;
  std::string message;
};

struct Bytes {
  std::string content;
};
using Value = std::variant<std::monostate, std::string, Bytes, double>;
using Arguments = std::vector<Value>;
// Empty for NULL.
std::string text_of(const Value& value);

struct Answer {
  std::vector<std::string> names;
  std::vector<std::string> types;  // as declared in SQLite; empty for an expression
  std::vector<std::vector<Value>> rows;
  std::optional<Fault> fault;  // which follows the rows
};

// Each function throws a Fault where it fails.
class File {
 public:
  explicit File(const std::string& path);

  // Each statement of `sql` takes as many of the parameters as it has.
  Answer run(const std::string& sql, const Arguments& parameters = {}) const;
  // Unless it `takes_nulls`, its value for any NULL is NULL.
  void define(const char* name, std::function<Value(const Arguments&)> function, bool takes_nulls = false) const;

 private:
  std::shared_ptr<sqlite3> database_;
  std::shared_ptr<std::optional<Fault>> raised_ = std::make_shared<std::optional<Fault>>();
};

class Session {
 public:
  Session(const std::string& path, const std::string& user, const std::string& password);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  [[nodiscard]] bool is_oracle() const { return is_oracle_; }
  [[nodiscard]] bool is_test_copy() const { return is_test_copy_; }
  Answer execute(const std::string& sql, const Arguments& parameters = {});
  void roll_back();
  // Ends the session, or its transaction, if the fault is one that does.
  void suffer(const Fault& fault);

 private:
  [[nodiscard]] bool has_set(std::string_view words) const;
  [[nodiscard]] bool is_denied(const std::string& object, const std::string& privilege) const;
  // In oracle.cpp and sql_server.cpp.
  void define_oracle_functions();
  [[nodiscard]] std::string translate_oracle(std::string sql) const;
  // Nothing unless it is a call of LogMiner or of a procedure.
  std::optional<Answer> call_oracle_procedure(const std::string& sql, const Arguments& parameters);
  void define_sql_server_functions();
  [[nodiscard]] static std::string translate_sql_server(std::string sql);

  File control_;
  File data_;  // can only read, except in a test copy
  std::string user_;
  bool is_oracle_ = false;
  bool is_test_copy_ = false;
  bool has_log_file_ = false;
  std::string mined_;  // a condition on the table redo, while LogMiner runs
  bool is_lost_ = false;
  bool is_in_transaction_ = false;
  int transaction_ = 1;
  std::string settings_;  // the statements that made them
};

std::u16string widened(std::string_view utf8);
std::string narrowed(std::u16string_view utf16);
}  // namespace stand_in

#include "odbc/stand_in/session.h"

#include <iconv.h>
#include <sqlite3.h>

#include <algorithm>
#include <format>
#include <utility>

namespace stand_in {
namespace {
Value value_of(sqlite3_value* value) {
  const int type = sqlite3_value_type(value);
  if (type == SQLITE_NULL) return {};
  if (type == SQLITE_FLOAT) return sqlite3_value_double(value);
  const auto* data = static_cast<const char*>(sqlite3_value_blob(value));
  std::string content(data == nullptr ? "" : data, sqlite3_value_bytes(value));
  return type == SQLITE_BLOB ? Value(Bytes{std::move(content)}) : Value(std::move(content));
}

void bind(sqlite3_stmt* statement, int number, const Value& value) {
  const std::string content = text_of(value);
  if (const auto* real = std::get_if<double>(&value)) sqlite3_bind_double(statement, number, *real);
  if (std::holds_alternative<std::string>(value))
    sqlite3_bind_text(statement, number, content.data(), content.size(), SQLITE_TRANSIENT);
  if (std::holds_alternative<Bytes>(value))
    sqlite3_bind_blob(statement, number, content.data(), content.size(), SQLITE_TRANSIENT);
}

void give_result(sqlite3_context* context, const Value& value) {
  const std::string content = text_of(value);
  if (const auto* real = std::get_if<double>(&value)) sqlite3_result_double(context, *real);
  if (std::holds_alternative<std::string>(value))
    sqlite3_result_text(context, content.data(), content.size(), SQLITE_TRANSIENT);
  if (std::holds_alternative<Bytes>(value))
    sqlite3_result_blob(context, content.data(), content.size(), SQLITE_TRANSIENT);
}

using Function = std::function<void(sqlite3_context*, const Arguments&)>;

// What cannot be converted becomes a question mark.
std::string recoded(std::string input, const char* from, const char* to, std::string_view question_mark) {
  const std::unique_ptr<void, int (*)(iconv_t)> converter(iconv_open(to, from), iconv_close);
  std::string output(3 * input.size(), '\0');
  char* in = input.data();
  char* out = output.data();
  for (std::size_t left = input.size(), room = output.size();
       iconv(converter.get(), &in, &left, &out, &room), left > 0;) {
    const std::size_t unit = 3 - question_mark.size();
    in += unit;
    left -= unit;
    out += question_mark.copy(out, room);
    room -= question_mark.size();
  }
  output.resize(out - output.data());
  return output;
}
}  // namespace

std::string text_of(const Value& value) {
  if (const auto* bytes = std::get_if<Bytes>(&value)) return bytes->content;
  if (const auto* real = std::get_if<double>(&value)) return std::format("{:.17g}", *real);
  return std::holds_alternative<std::string>(value) ? std::get<std::string>(value) : "";
}

std::u16string widened(std::string_view utf8) {
  const std::string bytes = recoded(std::string(utf8), "UTF-8", "UTF-16LE", {"?\0", 2});
  return {reinterpret_cast<const char16_t*>(bytes.data()), bytes.size() / 2};
}

std::string narrowed(std::u16string_view utf16) {
  return recoded({reinterpret_cast<const char*>(utf16.data()), utf16.size() * 2}, "UTF-16LE", "UTF-8", "?");
}

File::File(const std::string& path) {
  sqlite3* database = nullptr;
  sqlite3_open(path.c_str(), &database);
  database_.reset(database, sqlite3_close);
  sqlite3_busy_timeout(database, 30'000);
  sqlite3_db_config(database, SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
  run("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; PRAGMA case_sensitive_like = ON");
}

Answer File::run(const std::string& sql, const Arguments& parameters) const {
  const auto failure = [&] {
    return std::exchange(*raised_, std::nullopt)
        .value_or(Fault{"42000", 900, std::format("{} in {}", sqlite3_errmsg(database_.get()), sql)});
  };
  Answer answer;
  std::size_t used = 0;
  for (const char* rest = sql.c_str(); *rest != '\0';) {
    sqlite3_stmt* prepared = nullptr;
    if (sqlite3_prepare_v2(database_.get(), rest, -1, &prepared, &rest) != SQLITE_OK) throw failure();
    if (prepared == nullptr) break;
    const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement(prepared, sqlite3_finalize);
    for (int number = 1; number <= sqlite3_bind_parameter_count(prepared); ++number) {
      if (used == parameters.size()) throw Fault{"07002", 1008, "not all variables bound"};
      bind(prepared, number, parameters[used++]);
    }
    answer = {};
    for (int column = 0; column < sqlite3_column_count(prepared); ++column) {
      const char* type = sqlite3_column_decltype(prepared, column);
      answer.names.emplace_back(sqlite3_column_name(prepared, column));
      answer.types.emplace_back(type == nullptr ? "" : type);
    }
    int status = SQLITE_ROW;
    while ((status = sqlite3_step(prepared)) == SQLITE_ROW) {
      std::vector<Value>& row = answer.rows.emplace_back();
      for (int column = 0; column < std::ssize(answer.names); ++column)
        row.push_back(value_of(sqlite3_column_value(prepared, column)));
    }
    if (status != SQLITE_DONE) throw failure();
  }
  return answer;
}

void File::define(const char* name, std::function<Value(const Arguments&)> function, bool takes_nulls) const {
  auto guarded = std::make_unique<Function>([function = std::move(function), takes_nulls, raised = raised_](
                                                sqlite3_context* context, const Arguments& arguments) {
    if (!takes_nulls && std::ranges::contains(arguments, 0U, &Value::index)) return;
    try {
      give_result(context, function(arguments));
    } catch (const Fault& fault) {
      *raised = fault;
      sqlite3_result_error(context, "", 0);
    }
  });
  const auto call = [](sqlite3_context* context, int count, sqlite3_value** values) {
    Arguments arguments;
    for (int i = 0; i < count; ++i) arguments.push_back(value_of(values[i]));
    (*static_cast<Function*>(sqlite3_user_data(context)))(context, arguments);
  };
  sqlite3_create_function_v2(database_.get(), name, -1, SQLITE_UTF8, guarded.release(), call, nullptr, nullptr,
                             [](void* kept) { delete static_cast<Function*>(kept); });
}

Session::Session(const std::string& path, const std::string& user, const std::string& password)
    : control_(path), data_(path), user_(user) {
  is_oracle_ = !control_.run("SELECT 1 FROM sqlite_schema WHERE name = 'dual'").rows.empty();
  // Some drivers do repeat what they were given.
  if (control_.run("SELECT 1 FROM account WHERE name = ? AND password = ?", {user, password}).rows.empty())
    throw Fault{"28000", is_oracle_ ? 1017 : 18456, std::format("logon denied for {}/{}", user, password)};
  is_test_copy_ = !control_.run("SELECT 1 FROM sqlite_schema WHERE name = 'landfall_test_copy'").rows.empty();
  // Its own transaction would keep a test copy from logging.
  if (is_test_copy_) control_ = data_;
  if (!is_test_copy_) data_.run("PRAGMA query_only = ON");
  is_oracle_ ? define_oracle_functions() : define_sql_server_functions();
}

bool Session::has_set(std::string_view words) const { return settings_.contains(words); }

bool Session::is_denied(const std::string& object, const std::string& privilege) const {
  return !control_.run("SELECT 1 FROM denial WHERE object = ? AND privilege = ?", {object, privilege}).rows.empty();
}

Answer Session::execute(const std::string& sql, const Arguments& parameters) {
  if (is_lost_) throw Fault{"08S01", is_oracle_ ? 3114 : 10054, "not connected"};
  const Answer planned = control_.run(
      "INSERT INTO log VALUES (?); UPDATE fault SET times = times - 1 WHERE times > 0 AND instr(?, pattern) "
      "RETURNING after_rows, state, code, message",
      {sql, sql});
  Answer answer;
  if (sql.starts_with("SET TRANSACTION") && is_in_transaction_)
    throw Fault{"25000", 1453, "SET TRANSACTION must come first"};
  if (sql.starts_with("SET ") || sql.starts_with("ALTER SESSION SET ") || sql.starts_with("BEGIN DBMS_METADATA.")) {
    settings_ += sql;
  } else {
    if (!std::exchange(is_in_transaction_, true) && (is_test_copy_ || has_set("ISOLATION LEVEL SNAPSHOT")))
      data_.run("BEGIN");
    std::optional<Answer> called = is_oracle_ ? call_oracle_procedure(sql, parameters) : std::nullopt;
    answer = called ? *std::move(called)
                    : data_.run(is_oracle_ ? translate_oracle(sql) : translate_sql_server(sql), parameters);
  }
  for (const std::vector<Value>& fault : planned.rows) {
    answer.rows.resize(std::min(answer.rows.size(), std::stoul(text_of(fault[0]))));
    answer.fault = {text_of(fault[1]), std::stoi(text_of(fault[2])), text_of(fault[3])};
  }
  for (std::vector<Value>& row : answer.rows) {
    for (std::size_t column = 0; is_oracle_ && column < row.size(); ++column) {
      if (text_of(row[column]).empty() && !answer.types[column].ends_with("LOB")) row[column] = {};
    }
  }
  return answer;
}

void Session::roll_back() {
  if (is_lost_) throw Fault{"08S01", is_oracle_ ? 3114 : 10054, "not connected"};
  if (std::exchange(is_in_transaction_, false) && (is_test_copy_ || has_set("ISOLATION LEVEL SNAPSHOT")))
    data_.run("ROLLBACK");
  ++transaction_;
}

void Session::suffer(const Fault& fault) {
  if (fault.state == "40001") roll_back();
  is_lost_ = is_lost_ || fault.state == "08S01" || fault.code == 3113;
}
}  // namespace stand_in

#include "sources/odbc/connection.h"

#include <sql.h>
#include <sqlext.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <ranges>

#include "base/strings.h"
#include "sources/odbc/wide_text.h"

namespace landfall::odbc {
namespace {
Result<Handle> open_environment() {
  Handle environment = LF_TRY(Handle::allocate(SQL_HANDLE_ENV, nullptr));
  if (!SQL_SUCCEEDED(
          SQLSetEnvAttr(environment.get(), SQL_ATTR_ODBC_VERSION, std::bit_cast<SQLPOINTER>(SQL_OV_ODBC3), 0)))
    return Health().failure(environment);
  return environment;
}

SQLWCHAR* wide(std::u16string& text) { return reinterpret_cast<SQLWCHAR*>(text.data()); }

// Not every driver reads braces, so they are written only where a value needs them.
std::string attribute(std::string_view name, std::string_view value) {
  if (value.find_first_of(";{}") == std::string_view::npos && trim(value) == value)
    return std::format("{}={};", name, value);
  std::string escaped;
  for (const char c : value) escaped.append(c == '}' ? 2 : 1, c);
  return std::format("{}={{{}}};", name, escaped);
}

std::string connection_string(const Login& login) {
  std::string text;
  for (const auto& [name, value] : login.attributes) text += attribute(name, value);
  if (!login.user.empty()) text += attribute("UID", login.user);
  if (login.password) text += attribute("PWD", *login.password);
  return text;
}

// A driver that misreads a password with a semicolon may repeat a part of it.
Error without_secret(Error error, std::string_view password) {
  for (const auto part : std::views::split(password, ';')) {
    for (std::size_t at = 0;
         !part.empty() && (at = error.message.find(std::string_view(part), at)) != std::string::npos;)
      error.message.replace(std::exchange(at, at + 3), part.size(), "***");
  }
  return error;
}
}  // namespace

Result<Connection> Connection::open(const Login& login, std::span<const SessionSetting> settings) {
  Handle environment = LF_TRY(open_environment());
  Handle link = LF_TRY(Handle::allocate(SQL_HANDLE_DBC, environment.get()));
  Connection connection(std::move(environment), std::move(link));
  connection.is_test_copy_ = login.is_test_copy;
  connection.health_->passing_codes = login.passing_codes;
  LF_TRY(connection.log_in(login).transform_error(
      [&](Error error) { return without_secret(std::move(error), login.password.value_or("")); }));
  connection.health_->link = connection.link_.get();
  for (const SessionSetting& setting : settings) LF_TRY(connection.set(setting));
  // Some settings take effect only with the next transaction.
  LF_TRY(connection.roll_back());
  return connection;
}

Result<> Connection::log_in(const Login& login) {
  std::u16string target = to_utf16(login.data_source.empty() ? connection_string(login) : login.data_source);
  std::u16string user = to_utf16(login.user);
  std::u16string password = to_utf16(login.password.value_or(""));
  const SQLRETURN status =
      login.data_source.empty()
          ? SQLDriverConnectW(link_.get(), nullptr, wide(target), SQL_NTS, nullptr, 0, nullptr, SQL_DRIVER_NOPROMPT)
          : SQLConnectW(link_.get(), wide(target), SQL_NTS, wide(user), SQL_NTS, wide(password), SQL_NTS);
  const auto set = [&](SQLINTEGER name, SQLULEN value) {
    return SQL_SUCCEEDED(SQLSetConnectAttrW(link_.get(), name, std::bit_cast<SQLPOINTER>(value), SQL_IS_UINTEGER));
  };
  if (!SQL_SUCCEEDED(status) || !set(SQL_ATTR_ACCESS_MODE, is_test_copy_ ? SQL_MODE_READ_WRITE : SQL_MODE_READ_ONLY) ||
      !set(SQL_ATTR_AUTOCOMMIT, SQL_AUTOCOMMIT_OFF)) {
    return health_->failure(link_);
  }
  return {};
}

Result<Handle> Connection::execute(std::string_view text, std::span<const std::string> parameters, int seconds) {
  Result<Handle> allocated = Handle::allocate(SQL_HANDLE_STMT, link_.get());
  health_->is_lost = health_->is_lost || !allocated;
  Handle statement = LF_TRY(std::move(allocated));
  // No statement has an escape sequence, though a name in it may look like one.
  if (!SQL_SUCCEEDED(SQLSetStmtAttr(statement.get(), SQL_ATTR_NOSCAN, std::bit_cast<SQLPOINTER>(SQL_NOSCAN_ON), 0)))
    return health_->failure(statement);
  const auto limit = std::bit_cast<SQLPOINTER>(static_cast<SQLULEN>(seconds));
  if (seconds > 0 && !SQL_SUCCEEDED(SQLSetStmtAttr(statement.get(), SQL_ATTR_QUERY_TIMEOUT, limit, 0)))
    return health_->failure(statement);
  std::vector<std::string> values(parameters.begin(), parameters.end());
  for (SQLUSMALLINT number = 0; std::string& value : values) {
    if (!SQL_SUCCEEDED(SQLBindParameter(statement.get(), ++number, SQL_PARAM_INPUT, SQL_C_CHAR, SQL_VARCHAR,
                                        std::max<std::size_t>(value.size(), 1), 0, value.data(), std::ssize(value) + 1,
                                        nullptr))) {
      return health_->failure(statement);
    }
  }
  std::u16string sql = to_utf16(text);
  const SQLRETURN status = SQLExecDirectW(statement.get(), wide(sql), SQL_NTS);
  if (!SQL_SUCCEEDED(status) && status != SQL_NO_DATA) return health_->failure(statement);
  return statement;
}

Result<> Connection::set(SessionSetting setting, std::span<const std::string> parameters) {
  LF_TRY(execute(setting.text(), parameters));
  return {};
}

Result<> Connection::roll_back() {
  if (!SQL_SUCCEEDED(SQLEndTran(SQL_HANDLE_DBC, link_.get(), SQL_ROLLBACK))) return health_->failure(link_);
  return {};
}

Result<Cursor> Connection::select(const Query& query, std::span<const Field> fields) {
  if (!query.text.starts_with("SELECT ")) return fail(Failure::kDenied, "a source is sent only queries");
  return Cursor::open(LF_TRY(execute(query.text, query.parameters, query.seconds)), *health_, fields);
}

Result<> Connection::try_out(const std::string& statement, FunctionRef<void(std::span<const Cell>)> take) {
  if (!is_test_copy_) return fail(Failure::kDenied, "a source is sent only queries");
  Handle executed = LF_TRY(execute(statement, {}));
  SQLSMALLINT columns = 0;
  if (!SQL_SUCCEEDED(SQLNumResultCols(executed.get(), &columns))) return health_->failure(executed);
  if (columns == 0) return {};
  Cursor cursor = LF_TRY(Cursor::open(std::move(executed), *health_, std::vector(columns, Field{Form::kWideText})));
  while (LF_TRY(cursor.fetch()) > 0) take(cursor.row(0));
  return {};
}

Result<std::vector<Record>> Connection::records(const Query& query, std::size_t columns) {
  Cursor cursor = LF_TRY(select(query, std::vector(columns, Field{Form::kWideText})));
  std::vector<Record> records;
  while (LF_TRY(cursor.fetch()) > 0) records.emplace_back(cursor.row(0).begin(), cursor.row(0).end());
  return records;
}

Result<std::vector<std::string>> Connection::single_row(const Query& query, std::size_t columns) {
  const std::vector<Record> found = LF_TRY(records(query, columns));
  if (found.size() != 1) return fail(Failure::kFailed, "a query gave {} rows where one was expected", found.size());
  std::vector<std::string> row;
  for (const auto& value : found.front()) row.push_back(value.value_or(""));
  return row;
}

Result<std::string> find_driver(std::string_view word) {
  const Handle environment = LF_TRY(open_environment());
  std::string best;
  std::array<SQLCHAR, 256> name{};
  std::array<SQLCHAR, 1024> attributes{};
  SQLSMALLINT length = 0;
  while (SQL_SUCCEEDED(SQLDrivers(environment.get(), SQL_FETCH_NEXT, name.data(), name.size(), &length,
                                  attributes.data(), attributes.size(), &length))) {
    const std::string found = reinterpret_cast<const char*>(name.data());
    if (to_lower(found).contains(to_lower(word)) && strverscmp(found.c_str(), best.c_str()) > 0) best = found;
  }
  if (!best.empty()) return best;
  return with_hint(fail(Failure::kBadInput, "no ODBC driver with \"{}\" in its name is installed", word),
                   "Install the vendor's driver and list it in odbcinst.ini, or end the URL with ?driver=NAME, where "
                   "NAME is a driver's name or the path of its library.");
}
}  // namespace landfall::odbc

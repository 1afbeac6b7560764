// T-SQL, as SQLite's. A table's rows are kept in "schema.name". Money is its text after a $, and a time is in style
// 121.
#include <re2/re2.h>

#include <format>

#include "odbc/stand_in/session.h"

namespace stand_in {
namespace {
// As in SQL Server, text and bytes are cut to the type's length in silence.
Value converted(const std::string& type, const std::string& size, const Value& value, const std::string& style) {
  const std::size_t most = size.empty() || size == "max" ? std::string::npos : std::stoul(size);
  std::string text = text_of(value);
  if (type == "varbinary") return Bytes{text.substr(0, most)};
  if (type == "nvarchar") return narrowed(widened(text).substr(0, most));
  if (type != "varchar") return value;
  if (text.starts_with('$')) text = text.substr(1, text.size() - (style == "2" ? 1 : 3));
  if (RE2::PartialMatch(text, R"(^\d{4}-\d\d-\d\d )") && style != "121") text = "Jan  1 1900 12:00AM";
  return text.substr(0, most);
}

std::string with_double_quotes(std::string_view sql) {
  std::string result;
  bool is_in_name = false;
  for (std::size_t at = 0; at < sql.size(); ++at) {
    const bool is_escape = is_in_name && sql.substr(at, 2) == "]]";
    const bool is_bracket = !is_escape && sql[at] == (is_in_name ? ']' : '[');
    result += is_bracket ? '"' : sql[at];
    is_in_name ^= is_bracket;
    at += is_escape ? 1 : 0;
  }
  return result;
}
}  // namespace

void Session::define_sql_server_functions() {
  const auto look_up = [this](const char* name, const char* query) {
    data_.define(name, [this, query](const Arguments& given) {
      const Answer found = control_.run(query, given);
      return found.rows.empty() ? Value() : found.rows[0][0];
    });
  };
  look_up("COL_NAME", "SELECT name FROM sys_columns WHERE object_id = ? AND column_id = ?");
  look_up("TYPE_NAME", "SELECT name FROM sys_types WHERE user_type_id = ?");
  look_up("SCHEMA_NAME", "SELECT name FROM sys_schemas WHERE schema_id = ?");
  look_up("OBJECT_NAME", "SELECT name FROM sys_objects WHERE object_id = ?");
  look_up("OBJECT_SCHEMA_NAME",
          "SELECT s.name FROM sys_objects JOIN sys_schemas s USING (schema_id) WHERE object_id = ?");
  look_up("OBJECTPROPERTY", "SELECT 1.0 FROM sys_tables WHERE object_id = ? AND ? = 'IsUserTable'");
  look_up("SYSUTCDATETIME", "SELECT strftime('%Y-%m-%d %H:%M:%f')");
  data_.define("USER_NAME", [this](const Arguments& given) { return given.empty() ? Value(user_) : given[0]; });
  data_.define("DB_NAME", [](const Arguments& given) { return given.empty() ? Value("shop") : given[0]; });
  data_.define("QUOTENAME", [](const Arguments& given) { return given[0]; });
  data_.define("CURRENT_TRANSACTION_ID", [this](const Arguments&) { return std::to_string(transaction_); });
  data_.define("HAS_PERMS_BY_NAME",
               [this](const Arguments& given) { return is_denied(text_of(given[0]), text_of(given[2])) ? "0" : "1"; });
  data_.define("DATALENGTH", [](const Arguments& given) {
    const std::string content = text_of(given[0]);
    return static_cast<double>(std::holds_alternative<Bytes>(given[0]) ? content.size() : 2 * widened(content).size());
  });
  data_.define("TSQL_CONVERT", [](const Arguments& given) {
    return converted(text_of(given[0]), text_of(given[1]), given[2], given.size() > 3 ? text_of(given[3]) : "");
  });
}

std::string Session::translate_sql_server(std::string sql) {
  sql = with_double_quotes(sql);
  RE2::GlobalReplace(&sql, R"(\bsys\.)", "sys_");
  RE2::GlobalReplace(&sql, R"re(FROM "([^"]+)"\."([^"]+)")re", R"(FROM "\1.\2")");
  RE2::GlobalReplace(&sql, R"(CHANGE_TRACKING_CURRENT_VERSION\(\))", "(SELECT version FROM tracking)");
  RE2::GlobalReplace(&sql, R"re(CHANGETABLE\(CHANGES "([^"]+)"\."([^"]+)", (\d+)\) AS )re",
                     R"((SELECT * FROM "changes \1.\2" WHERE version > \3) AS )");
  RE2::GlobalReplace(&sql, R"(CONVERT\((\w+)(?:\(([\w,]+)\))?, )", R"(TSQL_CONVERT('\1', '\2', )");
  RE2::GlobalReplace(&sql, R"( \+ )", " || ");
  RE2::GlobalReplace(&sql, R"(^SELECT TOP \((\d+)\) (.*))", R"(SELECT \2 LIMIT \1)");
  return sql;
}
}  // namespace stand_in

// Oracle's SQL, as SQLite's. A table's rows are kept in "OWNER.NAME" with the SCNs of their birth and their death.
// A number is its decimal text, and a time is "[-]YYYY-MM-DD HH:MI:SS[.FFFFFFFFF][ +HH:MI]".
#include <re2/re2.h>

#include <chrono>
#include <format>

#include "odbc/stand_in/session.h"

namespace stand_in {
namespace {
std::string formatted_time(const std::string& time, std::string_view mask) {
  static const RE2 kTime(R"((-?)(\d{4})(-\d\d-\d\d \d\d:\d\d:\d\d)(?:\.(\d+))?(?: ([-+]\d\d:\d\d))?)");
  std::string sign, year, rest, fraction, zone;
  if (!RE2::FullMatch(time, kTime, &sign, &year, &rest, &fraction, &zone))
    throw Fault{"22018", 1722, "ORA-01722: invalid number"};
  std::string text;
  const auto element = [&](std::string_view name, const std::string& value) {
    if (!mask.starts_with(name)) return;
    text += value;
    mask.remove_prefix(name.size());
  };
  element("S", sign.empty() ? " " : sign);
  element("YYYY-MM-DD HH24:MI:SS", year + rest);
  element(".FF9", std::format(".{:0<9}", fraction));
  if (!zone.empty()) element(" TZH:TZM", " " + zone);
  element("\"Z\"", "Z");
  if (!mask.empty()) throw Fault{"22008", 1821, "ORA-01821: date format not recognized"};
  return text;
}

Value lob_piece(const Value& lob, std::size_t amount, std::size_t offset) {
  const bool is_binary = std::holds_alternative<Bytes>(lob);
  const std::u16string units = is_binary ? u"" : widened(text_of(lob));
  if (offset > (is_binary ? text_of(lob).size() : units.size())) return {};
  const std::string piece =
      is_binary ? text_of(lob).substr(offset - 1, amount) : narrowed(units.substr(offset - 1, amount));
  if (piece.size() > (is_binary ? 2000 : 4000)) throw Fault{"HY000", 6502, "ORA-06502: buffer too small"};
  return is_binary ? Value(Bytes{piece}) : Value(piece);
}

std::string as_utc(const std::string& time) {
  std::chrono::sys_time<std::chrono::nanoseconds> instant;
  std::istringstream(time) >> std::chrono::parse("%F %T %Ez", instant);
  return std::format("{:%F %T}", instant);
}
}  // namespace

void Session::define_oracle_functions() {
  const auto same = [](const Arguments& given) { return given[0]; };
  const auto number = [](const Value& value) { return std::stoul(text_of(value)); };
  for (const char* name : {"CHARTOROWID", "ROWIDTOCHAR", "TO_NUMBER", "TO_DATE", "TO_TIMESTAMP"})
    data_.define(name, same);
  data_.define("NVL", [](const Arguments& given) { return given[given[0].index() == 0 ? 1 : 0]; }, true);
  data_.define("SESSION_USER", [this](const Arguments&) { return user_; });
  data_.define("SYS_EXTRACT_UTC", [](const Arguments& given) { return as_utc(text_of(given[0])); });
  data_.define("TO_CHAR", [this](const Arguments& given) {
    std::string text = text_of(given[0]);
    if (const auto* real = std::get_if<double>(&given[0])) return std::format("{:.16E}", *real);
    if (given.size() == 1) return text;
    if (text_of(given[1]) != "TM9") return formatted_time(text, text_of(given[1]));
    RE2::Replace(&text, R"(^(-?)0\.)", R"(\1.)");
    if (!has_set("NLS_NUMERIC_CHARACTERS = '.,'")) std::ranges::replace(text, '.', ',');
    return text;
  });
  data_.define("UNISTR", [](const Arguments& given) {
    const std::string escapes = text_of(given[0]);
    std::u16string units;
    for (std::size_t at = 1; at < escapes.size(); at += 5)
      units += static_cast<char16_t>(std::stoi(escapes.substr(at, 4), nullptr, 16));
    return narrowed(units);
  });
  data_.define("REGEXP_REPLACE", [](const Arguments& given) {
    std::string text = text_of(given[0]);
    RE2::GlobalReplace(&text, text_of(given[1]), text_of(given[2]));
    return text;
  });
  for (const char* name : {"LENGTH2", "DBMS_LOB_GETLENGTH"}) {
    data_.define(name, [](const Arguments& given) {
      const std::string content = text_of(given[0]);
      return static_cast<double>(std::holds_alternative<Bytes>(given[0]) ? content.size() : widened(content).size());
    });
  }
  data_.define("DBMS_LOB_SUBSTR",
               [=](const Arguments& given) { return lob_piece(given[0], number(given[1]), number(given[2])); });
  data_.define("DBMS_ROWID_ROWID_CREATE", [=](const Arguments& given) {
    return std::format("A{:05}{:03}{:06}{:03}", number(given[1]), number(given[2]), number(given[3]), number(given[4]));
  });
  data_.define("SYS_CONTEXT",
               [this](const Arguments&) { return control_.run(R"(SELECT dbid FROM "v$database")").rows[0][0]; });
  // An image is a JSON object, with each value as the formats that landfall sets would spell it.
  data_.define("DBMS_LOGMNR_MINE_VALUE", [this](const Arguments& given) {
    std::string column;
    if (!RE2::FullMatch(text_of(given[1]), R"re("[^"]+"\."[^"]+"\."([^"]+)")re", &column) ||
        !has_set("NLS_DATE_FORMAT = 'SYYYY"))
      throw Fault{"HY000", 904, "ORA-00904: invalid identifier"};
    return control_.run("SELECT ? ->> ?", {given[0], column}).rows[0][0];
  });
  data_.define(
      "CALL_ROUTINE",
      [this](const Arguments& given) {
        const Answer body = control_.run("SELECT body FROM routine WHERE name = ?", {given[0]});
        if (body.rows.empty()) throw Fault{"42000", 904, "ORA-00904: invalid identifier"};
        const Answer answer = data_.run(text_of(body.rows[0][0]), Arguments(given.begin() + 1, given.end()));
        return answer.rows.empty() ? Value() : answer.rows[0][0];
      },
      true);
  data_.define("DBMS_METADATA_GET_DDL", [this](const Arguments& given) {
    const Answer found = control_.run("SELECT text FROM ddl WHERE type = ? AND name = ? AND owner = ?", given);
    if (found.rows.empty() || !has_set("'SQLTERMINATOR', TRUE"))
      throw Fault{"HY000", 31603,
                  std::format("ORA-31603: object \"{}\" of type {} not found", text_of(given[1]), text_of(given[0]))};
    return found.rows[0][0];
  });
}

std::optional<Answer> Session::call_oracle_procedure(const std::string& sql, const Arguments& parameters) {
  if (sql.starts_with("BEGIN DBMS_LOGMNR.ADD_LOGFILE(")) {
    if (control_.run(R"(SELECT 1 FROM "v$logfile" WHERE member = ?)", parameters).rows.empty())
      throw Fault{"HY000", 1284, "ORA-01284: file cannot be opened"};
    has_log_file_ = true;
  } else if (sql.starts_with("BEGIN DBMS_LOGMNR.START_LOGMNR(")) {
    if (!has_log_file_) throw Fault{"HY000", 1292, "ORA-01292: no log file has been specified"};
    // Under COMMITTED_DATA_ONLY, what a transaction did before the start is not seen.
    mined_ = std::format("scn >= {} AND commit_scn <= {}", text_of(parameters.at(0)), text_of(parameters.at(1)));
  } else if (sql.starts_with("BEGIN DBMS_LOGMNR.END_LOGMNR(")) {
    has_log_file_ = false;
    mined_.clear();
  } else if (std::string call; RE2::FullMatch(sql, R"(BEGIN (".*\)); END;)", &call)) {
    data_.run(translate_oracle("SELECT " + call));
  } else {
    return std::nullopt;
  }
  return Answer();
}

std::string Session::translate_oracle(std::string sql) const {
  static const RE2 kTable(R"re(FROM "([^"]+)"\."([^"]+)"( AS OF SCN \d+)?)re");
  static const RE2 kCatalogView(R"((FROM|JOIN) (dba_|v\$))");
  const Fault absent{"42S02", 942, "ORA-00942: table or view does not exist"};
  if (RE2::PartialMatch(sql, kCatalogView) && control_.run("SELECT 1 FROM session_roles").rows.empty())
    throw Fault(absent);
  if (std::string owner, name, past; RE2::PartialMatch(sql, kTable, &owner, &name, &past)) {
    if (is_denied(owner + "." + name, "SELECT")) throw Fault(absent);
    if (!past.empty() && is_denied(owner + "." + name, "FLASHBACK"))
      throw Fault{"42000", 1031, "ORA-01031: insufficient privileges"};
    if (!past.empty() && sql.contains("ORA_ROWSCN")) throw Fault{"HY000", 904, "ORA-00904: invalid identifier"};
    if (sql.contains("ROWID >= '") || sql.contains("ROWID < '")) throw Fault{"HY000", 1410, "ORA-01410: invalid ROWID"};
  }
  if (sql.contains("v$logmnr_contents")) {
    if (mined_.empty()) throw Fault{"HY000", 1306, "ORA-01306: dbms_logmnr.start_logmnr() must be invoked first"};
    RE2::Replace(&sql, R"(v\$logmnr_contents)", std::format("(SELECT * FROM redo WHERE {})", mined_));
  }
  if (std::string owner, name;
      RE2::PartialMatch(sql, kTable, &owner, &name) &&
      !control_.run("SELECT 1 FROM sqlite_schema WHERE type = 'view' AND name = ?", {owner + "." + name})
           .rows.empty()) {
    RE2::Replace(&sql, kTable, R"(FROM "\1.\2")");
  }
  struct Rewriting {
    RE2 pattern;
    const char* replacement;
  };
  static const Rewriting kRewritings[] = {
      {RE2(R"re(FROM "([^"]+)"\."([^"]+)" AS OF SCN (\d+))re"),
       R"(FROM (SELECT * FROM "\1.\2" WHERE ora_rowscn <= \3 AND IFNULL(died > \3, 1)))"},
      {RE2(R"re(FROM "([^"]+)"\."([^"]+)")re"), R"(FROM (SELECT * FROM "\1.\2" WHERE died IS NULL))"},
      {RE2(R"(\b(DBMS_LOB|DBMS_LOGMNR|DBMS_ROWID|DBMS_METADATA)\.)"), R"(\1_)"},
      {RE2(R"(XMLSERIALIZE\(CONTENT ("[^"]+") AS CLOB\))"), R"(\1)"},
      {RE2(R"(JSON_SERIALIZE\(("[^"]+") RETURNING CLOB\))"), R"(\1)"},
      {RE2(R"(RAWTOHEX\(("[^"]+")\))"), R"(HEX(\1))"},
      {RE2(R"(\bUSER\b)"), "SESSION_USER()"},
      {RE2(R"(\bSYSDATE\b)"), "(SELECT now FROM clock)"},
      {RE2("change#"), "change"},
      {RE2(R"(\b(thread|sequence|group)#)"), R"(\1_no)"},
      {RE2(R"re(^SELECT "([^"]+)"\."([^"]+)"\()re"), R"(SELECT CALL_ROUTINE('\1.\2', )"},
  };
  for (const auto& [pattern, replacement] : kRewritings) RE2::GlobalReplace(&sql, pattern, replacement);
  return sql;
}
}  // namespace stand_in

#include "sources/dialects/literals.h"

#include <cmath>

#include "base/strings.h"
#include "postgres/connection.h"
#include "sources/live/logs.h"
#include "sources/mysql/connection.h"
#include "sources/odbc/wide_text.h"
#include "sources/oracle/dialect.h"
#include "sources/sqlserver/columns.h"

namespace landfall::dialects {
namespace {
using catalog::Dialect;
using catalog::Type;
using catalog::TypeKind;
using rows::Value;
using rows::ValueKind;

// Nothing if the type cannot hold the value.
using Spelt = std::optional<std::string>;

bool is_printable_ascii(char c) { return c >= ' ' && c <= '~'; }
bool is_among(TypeKind kind, std::initializer_list<TypeKind> kinds) { return std::ranges::contains(kinds, kind); }
std::string hex_of(std::string_view bytes) { return to_upper(to_string(Value::binary(bytes))); }

std::string mysql_text(std::string_view text) {
  std::string quoted = "'";
  for (const char c : text) {
    constexpr std::string_view kSpecial("\0\n\r\x1a\\'", 6);
    constexpr std::string_view kEscapes = "0nrZ\\'";
    const std::size_t special = kSpecial.find(c);
    if (special != std::string_view::npos) quoted += '\\';
    quoted += special != std::string_view::npos ? kEscapes[special] : c;
  }
  return quoted + "'";
}

std::string sqlserver_text(std::string_view text) {
  if (std::ranges::all_of(text, is_printable_ascii) && !text.contains("$(")) return "N" + oracle::literal(text);
  std::string bytes;
  for (const char16_t unit : odbc::to_utf16(text))
    bytes += {static_cast<char>(unit & 0xFF), static_cast<char>(unit >> 8)};
  return std::format("CONVERT(nvarchar(max), 0x{})", hex_of(bytes));
}

// In pieces that fit a line of SQL*Plus. National text would keep an index on plain text from being used.
std::string oracle_text(std::string_view text, const Type& type) {
  constexpr std::size_t kPieceBytes = 300;
  const bool is_national = type.declared.starts_with('N');
  const bool is_large = is_among(type.kind, {TypeKind::kLargeText, TypeKind::kJson, TypeKind::kXml});
  if (text.empty()) return is_large ? "EMPTY_CLOB()" : "NULL";
  std::vector<std::string> pieces;
  while (!text.empty()) {
    std::size_t size = std::min(text.size(), kPieceBytes);
    while (size < text.size() && (text[size] & 0xC0) == 0x80) --size;
    const std::string_view piece = text.substr(0, size);
    text.remove_prefix(size);
    std::string spelt = oracle::literal(piece);
    if (!std::ranges::all_of(piece, is_printable_ascii)) {
      std::string escapes;
      for (const char16_t unit : odbc::to_utf16(piece)) escapes += std::format("\\{:04X}", static_cast<unsigned>(unit));
      spelt = is_national ? std::format("UNISTR('{}')", escapes) : std::format("TO_CHAR(UNISTR('{}'))", escapes);
    }
    pieces.push_back(is_large ? std::format("TO_{}CLOB({})", is_national ? "N" : "", spelt) : spelt);
  }
  const std::string joined = join(pieces, " ||\n  ");
  return type.kind == TypeKind::kXml ? std::format("XMLTYPE({})", joined) : joined;
}

Spelt spell_bytes(Dialect dialect, std::string_view bytes, const Type& type) {
  const std::string hex = hex_of(bytes);
  if (type.kind == TypeKind::kUuid && bytes.size() == 16) {
    return std::format("'{}-{}-{}-{}-{}'", hex.substr(0, 8), hex.substr(8, 4), hex.substr(12, 4), hex.substr(16, 4),
                       hex.substr(20));
  }
  if (!is_among(type.kind, {TypeKind::kBinary, TypeKind::kLargeBinary})) return std::nullopt;
  if (dialect == Dialect::kMySql) return mysql::quote_bytes(bytes);
  if (dialect == Dialect::kSqlServer) return "0x" + hex;
  if (bytes.empty()) return type.kind == TypeKind::kLargeBinary ? "EMPTY_BLOB()" : "NULL";
  constexpr std::size_t kLineDigits = 2000;
  std::vector<std::string> lines;
  for (std::size_t at = 0; at < hex.size(); at += kLineDigits)
    lines.push_back(std::format("'{}'", hex.substr(at, kLineDigits)));
  return std::format("HEXTORAW({})", join(lines, " ||\n  "));
}

Spelt spell_number(const Value& value, const Type& type) {
  constexpr int kOracleDigits = 40;
  rows::DigitBuffer buffer;
  if (type.kind != TypeKind::kDecimal) return std::nullopt;
  if (!fits(value.as_decimal(buffer), type.scale ? type.precision : kOracleDigits, type.scale)) return std::nullopt;
  return to_string(value);
}

Spelt spell_float(Dialect dialect, double number, const Type& type) {
  if (!is_among(type.kind, {TypeKind::kFloat32, TypeKind::kFloat64})) return std::nullopt;
  if (std::isfinite(number)) return std::format("{:.16e}{}", number, dialect == Dialect::kOracle ? "d" : "");
  if (dialect != Dialect::kOracle) return std::nullopt;
  return std::isnan(number) ? "BINARY_DOUBLE_NAN" : (number < 0 ? "-BINARY_DOUBLE_INFINITY" : "BINARY_DOUBLE_INFINITY");
}

// With as many digits of the second as the type has.
Spelt spell_fraction(std::int32_t nanos, const Type& type) {
  const int digits = type.kind == TypeKind::kDate ? 0 : type.scale.value_or(6);
  if (!rows::fits_second_scale(nanos, digits)) return std::nullopt;
  return digits == 0 ? "" : std::format(".{:09}", nanos).substr(0, digits + 1);
}

Spelt spell_moment(Dialect dialect, rows::Timestamp moment, bool is_instant, const Type& type) {
  using enum TypeKind;
  if (!(is_instant ? is_among(type.kind, {kInstant, kZonedTimestamp}) : is_among(type.kind, {kDate, kTimestamp})))
    return std::nullopt;
  constexpr std::int64_t kFarSeconds = std::int64_t{1} << 38;
  if (std::abs(moment.seconds) > kFarSeconds) return std::nullopt;
  const rows::CivilTime time = to_civil(moment);
  const Spelt fraction = spell_fraction(time.nanos, type);
  if (!fraction || time.year > 9999 || time.year < (dialect == Dialect::kOracle ? -4711 : 1)) return std::nullopt;
  std::string text = std::format("{}{:04}-{:02}-{:02}", time.year < 1 ? "-" : "",
                                 time.year < 1 ? 1 - time.year : time.year, time.month, time.day);
  if (type.kind != kDate) text += std::format(" {:02}:{:02}:{:02}{}", time.hour, time.minute, time.second, *fraction);
  if (dialect == Dialect::kMySql) return std::format("'{}'", text);
  if (dialect == Dialect::kSqlServer)
    return std::format("CONVERT({}, '{}{}', 121)", type.declared, text, is_instant ? " +00:00" : "");
  const std::string mask = std::format("SYYYY-MM-DD HH24:MI:SS{}", fraction->empty() ? "" : ".FF9");
  if (is_instant) return std::format("TO_TIMESTAMP_TZ('{} +00:00', '{} TZH:TZM')", text, mask);
  return std::format("{}('{}', '{}')", type.declared == "DATE" ? "TO_DATE" : "TO_TIMESTAMP", text, mask);
}

Spelt spell_interval(Dialect dialect, rows::Interval length, const Type& type) {
  if (type.kind == TypeKind::kMonthInterval && length.seconds == 0 && length.nanos == 0)
    return std::format("NUMTOYMINTERVAL({}, 'MONTH')", length.months);
  if (!is_among(type.kind, {TypeKind::kSecondInterval, TypeKind::kTime}) || length.months != 0) return std::nullopt;
  const std::string_view sign = length.seconds < 0 ? "-" : "";
  if (length.seconds < 0) length = negate(length);
  const Spelt fraction = spell_fraction(length.nanos, type);
  if (!fraction) return std::nullopt;
  const std::int64_t hours = length.seconds / 3600;
  const std::string rest = std::format("{:02}:{:02}{}", length.seconds / 60 % 60, length.seconds % 60, *fraction);
  if (dialect != Dialect::kOracle) return std::format("'{}{:02}:{}'", sign, hours, rest);
  return std::format("TO_DSINTERVAL('{}{} {:02}:{}')", sign, hours / 24, hours % 24, rest);
}

Spelt spell(Dialect dialect, const Value& value, const Type& type) {
  switch (value.kind()) {
    case ValueKind::kNull: return "NULL";
    case ValueKind::kSmallDecimal:
    case ValueKind::kDecimal: return spell_number(value, type);
    case ValueKind::kFloat32: return spell_float(dialect, value.as_float32(), type);
    case ValueKind::kFloat64:
      if (type.kind == TypeKind::kDecimal && std::isfinite(value.as_float64())) return to_string(value);
      return spell_float(dialect, value.as_float64(), type);
    case ValueKind::kBoolean:
      if (!is_among(type.kind, {TypeKind::kBoolean, TypeKind::kDecimal})) return std::nullopt;
      return value.as_boolean() ? "1" : "0";
    case ValueKind::kBinary: return spell_bytes(dialect, value.bytes(), type);
    case ValueKind::kTimestamp: return spell_moment(dialect, value.as_timestamp(), false, type);
    case ValueKind::kInstant: return spell_moment(dialect, value.as_instant().utc, true, type);
    case ValueKind::kInterval: return spell_interval(dialect, value.as_interval(), type);
    case ValueKind::kText: break;
  }
  if (dialect == Dialect::kPostgres) return postgres::quote_literal(value.bytes());
  if (dialect == Dialect::kOracle) return oracle_text(value.bytes(), type);
  return dialect == Dialect::kMySql ? mysql_text(value.bytes()) : sqlserver_text(value.bytes());
}
}  // namespace

std::string quoted_name(Dialect dialect, std::string_view name) {
  if (dialect == Dialect::kMySql) return mysql::quote_name(name);
  return dialect == Dialect::kSqlServer ? sqlserver::sql_name(name) : postgres::quote_identifier(name);
}

std::string quoted_name(Dialect dialect, const catalog::Name& name) {
  return (name.owner.empty() ? "" : quoted_name(dialect, name.owner) + ".") + quoted_name(dialect, name.name);
}

Result<std::string> literal_of(Dialect dialect, const Value& value, const Type& type) {
  if (Spelt spelt = spell(dialect, value, type)) return *std::move(spelt);
  return fail(Failure::kFailed, "the source's type {} cannot hold the value", type.declared);
}

Result<> read_by_keys(const catalog::Estate& estate, const rows::WatchedTable& watched, const rows::Batch& keys,
                      FunctionRef<Result<>(std::size_t, const std::string&)> read) {
  const std::size_t position = LF_TRY(live::find_table(estate, watched.name));
  const catalog::Table& table = estate.tables[position];
  const std::vector<std::size_t>& key = watched.key;
  const Dialect dialect = estate.dialect;
  // Oracle takes a list of 1,000, and from there MariaDB makes a join of one.
  const std::size_t most = key.size() == 1 ? 900 : 300;
  for (std::size_t first = 0; first < keys.size(); first += most) {
    std::vector<std::string> items;
    for (std::size_t row = first; row < std::min(first + most, keys.size()); ++row) {
      std::vector<std::string> parts;
      for (std::size_t i = 0; i < key.size(); ++i) {
        const catalog::Column& column = table.columns[key[i]];
        std::string part = LF_TRY(literal_of(dialect, keys.at(row, i), column.type));
        // Of the column's own type, or its index would not be used.
        if (dialect == Dialect::kSqlServer && keys.at(row, i).kind() == ValueKind::kText)
          part = std::format("CONVERT({}, {})", column.type.declared, part);
        parts.push_back(key.size() == 1 ? part : std::format("{} = {}", quoted_name(dialect, column.name), part));
      }
      items.push_back(join(parts, " AND "));
    }
    LF_TRY(read(position, key.size() == 1 ? std::format("{} IN ({})", quoted_name(dialect, table.columns[key[0]].name),
                                                        join(items, ", "))
                                          : join(items, " OR ")));
  }
  return {};
}
}  // namespace landfall::dialects

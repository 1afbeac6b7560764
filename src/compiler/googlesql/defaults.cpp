// BigQuery takes only a literal or one of a few functions as a default. These read alike in every source's dialect.
#include <re2/re2.h>

#include "base/strings.h"
#include "compiler/googlesql/diagnostics.h"
#include "compiler/googlesql/quoting.h"
#include "compiler/googlesql/tables.h"
#include "compiler/googlesql/types.h"

namespace landfall::googlesql {
namespace {
std::string literal_default(const std::string& text, const catalog::Column& column, const catalog::TypeChoice& type) {
  using enum catalog::Storage;
  static const RE2 kNumber(R"(-?(\d{1,18})(?:\.(\d+))?)");
  static const RE2 kQuoted(R"(N?'((?:[^'\\]|'')*)')");
  std::string whole;
  std::string fraction;
  if (RE2::FullMatch(text, kNumber, &whole, &fraction)) {
    if (type.storage == kBoolean && is_one_of(text, {"0", "1"})) return text == "1" ? "TRUE" : "FALSE";
    if (type.storage == kFloat64 || (fraction.empty() && (type.storage == kInt64 || type.storage == kDecimal)))
      return text;
    if (type.storage == kDecimal && std::cmp_less_equal(fraction.size(), type.scale.value_or(0)))
      return std::format("{} '{}'", base_type(type), text);
  }
  std::string content;
  if (!RE2::FullMatch(text, kQuoted, &content) || column.type.kind == catalog::TypeKind::kDecimal) return "";
  RE2::GlobalReplace(&content, "''", "'");
  if (type.storage == kFixedText) {
    const bool counts_bytes = column.type.length_unit == catalog::LengthUnit::kBytes;
    const auto length = std::ranges::count_if(content, [&](char c) { return counts_bytes || (c & 0xC0) != 0x80; });
    content.append(std::max<std::ptrdiff_t>(column.type.length.value_or(0) - length, 0), ' ');
  }
  return type.storage == kText || type.storage == kFixedText ? quote_literal(content) : "";
}

bool is_clock(const std::string& text) {
  static const RE2 kClock(
      R"((?i)sysdate|systimestamp|(localtimestamp|current_timestamp|now|getdate|sysdatetime)(\(\d?\))?)");
  return RE2::FullMatch(text, kClock);
}
}  // namespace

std::string default_of(Build& build, const catalog::Column& column, const catalog::TypeChoice& type) {
  if (!column.default_value) return "";
  std::string text(trim(column.default_value->text));
  while (text.starts_with('(') && text.ends_with(')')) text = text.substr(1, text.size() - 2);
  if (equals_ignoring_case(text, "NULL") || (text == "''" && build.estate.dialect == catalog::Dialect::kOracle))
    return "";
  std::string value = literal_default(text, column, type);
  if (is_clock(text) && type.storage == catalog::Storage::kInstant) value = "CURRENT_TIMESTAMP()";
  if (is_clock(text) && type.storage == catalog::Storage::kTimestamp) {
    build.report(kClockIsUtc, {"the default of " + column.name});
    value = "CURRENT_DATETIME()";
  }
  if (value.empty()) build.report(kLostPart, {column.name, "default"});
  if (!value.empty() && column.default_replaces_null)
    build.report(kLostPart, {column.name, "default in place of NULL"});
  return value;
}
}  // namespace landfall::googlesql

#include "sources/mysql/columns.h"

#include <charconv>
#include <format>

#include "base/strings.h"
#include "compiler/portable/tokens.h"
#include "rows/spelling.h"
#include "sources/export/values/text.h"
#include "sources/mysql/connection.h"

namespace landfall::mysql {
namespace {
using catalog::TypeKind;
using rows::Value;

constexpr Complaint kUnreadable = "it is not a value of its type";

struct IntegerType {
  std::string_view name;
  int bits;
};
constexpr auto kIntegerTypes = std::to_array<IntegerType>(
    {{"tinyint", 8}, {"smallint", 16}, {"mediumint", 24}, {"int", 32}, {"bigint", 64}, {"year", 16}});

struct PlainType {
  std::string_view name;
  TypeKind kind;
  Wire wire;
  bool can_bound_ranges = false;
};
// CHAR comes without its padding. TIME is a length of time, up to 838 hours either way.
constexpr auto kPlainTypes = std::to_array<PlainType>({
    {"decimal", TypeKind::kDecimal, Wire::kNumber, true},
    {"float", TypeKind::kFloat32, Wire::kFloat32},
    {"double", TypeKind::kFloat64, Wire::kFloat64},
    {"char", TypeKind::kText, Wire::kText, true},
    {"varchar", TypeKind::kText, Wire::kText, true},
    {"enum", TypeKind::kText, Wire::kText},
    {"set", TypeKind::kText, Wire::kText},
    {"inet4", TypeKind::kText, Wire::kText},
    {"inet6", TypeKind::kText, Wire::kText},
    {"binary", TypeKind::kBinary, Wire::kBytes, true},
    {"varbinary", TypeKind::kBinary, Wire::kBytes, true},
    {"date", TypeKind::kDate, Wire::kMoment, true},
    {"datetime", TypeKind::kTimestamp, Wire::kMoment, true},
    {"timestamp", TypeKind::kInstant, Wire::kInstant},
    {"time", TypeKind::kSecondInterval, Wire::kDuration},
    {"json", TypeKind::kJson, Wire::kText},
    {"uuid", TypeKind::kUuid, Wire::kUuid},
});

ColumnPlan plan_whole_number(int bits, bool is_unsigned, std::string expression) {
  constexpr int kWidestDigits = 20;
  return {{.kind = TypeKind::kDecimal,
           .precision = kWidestDigits,
           .scale = 0,
           .integer_bits = bits + (is_unsigned ? 1 : 0),
           .is_unsigned = is_unsigned},
          {.wire = Wire::kNumber, .expression = std::move(expression)}};
}

ColumnPlan plan_by_name(const std::string& column, const DeclaredType& declared) {
  const std::string& name = declared.name;
  if (const auto* integer = std::ranges::find(kIntegerTypes, name, &IntegerType::name);
      integer != kIntegerTypes.end()) {
    ColumnPlan plan = plan_whole_number(integer->bits, declared.spelling.contains("unsigned"), column);
    // A year below 100, written back as a number, is taken for one of this century or the last.
    plan.fetch.can_bound_ranges = name != "year";
    if (declared.spelling == "year(2)") plan.fetch.expression = std::format("YEAR({})", column);
    return plan;
  }
  if (name == "bit" && declared.precision == 1) return {{TypeKind::kBoolean}, {Wire::kTruth, column + " + 0"}};
  if (name == "bit") return plan_whole_number(declared.precision.value_or(64), true, column + " + 0");
  if (const auto* plain = std::ranges::find(kPlainTypes, name, &PlainType::name); plain != kPlainTypes.end()) {
    ColumnPlan plan{{plain->kind},
                    {.wire = plain->wire, .expression = column, .can_bound_ranges = plain->can_bound_ranges}};
    if (name.ends_with("char") || name.ends_with("binary")) plan.type.length = std::max(declared.length.value_or(1), 1);
    if (name == "decimal") plan.type.precision = declared.precision;
    if (plain->wire == Wire::kFloat32 || plain->wire == Wire::kFloat64) {
      // A FLOAT is printed with six digits, and either is printed rounded to any declared scale.
      plan.fetch.expression += " * 1e0";
    } else if (name == "decimal" || name.contains("time")) {
      plan.type.scale = declared.scale.value_or(0);
    }
    plan.type.is_unsigned = name != "enum" && name != "set" && declared.spelling.contains("unsigned");
    return plan;
  }
  if (name.ends_with("text")) return {{TypeKind::kLargeText}, {Wire::kText, column}};
  const bool is_shape =
      name.starts_with("geom") || name.ends_with("point") || name.ends_with("linestring") || name.ends_with("polygon");
  return {{name.ends_with("blob") || is_shape ? TypeKind::kLargeBinary : TypeKind::kOther}, {Wire::kBytes, column}};
}

template <class Number>
bool read_whole(std::string_view text, Number& number) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end();
}

Complaint read_number(std::string_view text, rows::Batch& batch, Value& value) {
  if (text.size() > rows::kSmallDigits) [[unlikely]] {
    std::string digits;
    const std::optional<rows::Decimal> number = rows::parse_decimal(text, digits);
    if (number) value = batch.keep(Value::decimal(*number));
    return number ? nullptr : kUnreadable;
  }
  const bool is_negative = text.starts_with('-');
  rows::SmallDecimal number;
  for (std::size_t i = is_negative ? 1 : 0; i < text.size(); ++i) {
    if (is_digit(text[i])) {
      number.coefficient = number.coefficient * 10 + (text[i] - '0');
    } else if (text[i] == '.' && number.exponent == 0) {
      number.exponent = -static_cast<int>(text.size() - i - 1);
    } else {
      return kUnreadable;
    }
  }
  if (is_negative) number.coefficient = -number.coefficient;
  value = Value::decimal(number);
  return nullptr;
}

// "838:59:59" or "04:05:06.789"
bool read_clock(std::string_view text, rows::CivilTime& time) {
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos || text.size() < colon + 6) return false;
  if (const std::string_view fraction = text.substr(colon + 6); !fraction.empty()) {
    if (fraction.size() > 10 || !read_whole(fraction.substr(1), time.nanos)) return false;
    time.nanos *= rows::kPowersOfTen[10 - fraction.size()];
  }
  return read_whole(text.substr(0, colon), time.hour) && read_whole(text.substr(colon + 1, 2), time.minute) &&
         read_whole(text.substr(colon + 4, 2), time.second);
}

Complaint read_moment(std::string_view text, Wire wire, Value& value) {
  rows::CivilTime time;
  if (text.size() < 10 || !read_whole(text.substr(0, 4), time.year) || !read_whole(text.substr(5, 2), time.month) ||
      !read_whole(text.substr(8, 2), time.day) || (text.size() > 10 && !read_clock(text.substr(11), time))) {
    return kUnreadable;
  }
  if (time.year == 0 || !is_valid(time)) return kNoSuchDate;
  value = wire == Wire::kInstant ? Value::instant({to_timestamp(time)}) : Value::timestamp(to_timestamp(time));
  return nullptr;
}

Complaint read_duration(std::string_view text, Value& value) {
  const bool is_negative = text.starts_with('-');
  rows::CivilTime time;
  if (!read_clock(text.substr(is_negative ? 1 : 0), time)) return kUnreadable;
  const rows::Interval length{0, time.hour * 3600 + time.minute * 60 + time.second, time.nanos};
  value = Value::interval(is_negative ? negate(length) : length);
  return nullptr;
}
}  // namespace

ColumnPlan plan_column(std::string_view name, const DeclaredType& declared) {
  const std::string column = quote_name(name);
  ColumnPlan plan = plan_by_name(column, declared);
  catalog::Type& type = plan.type;
  type.declared = declared.spelling;
  plan.fetch.character_set = declared.character_set;
  if (declared.name == "enum") {
    for (const portable::Token& token : portable::tokenize(declared.spelling, catalog::Dialect::kMySql)) {
      if (token.kind == portable::Token::Kind::kString) type.choices.push_back(token.value);
    }
  }
  if (plan.fetch.wire != Wire::kText || declared.character_set.empty()) return plan;
  type.length_unit = catalog::LengthUnit::kCharacters;
  type.ignores_case = declared.collation.ends_with("_ci");
  type.ignores_trailing_blanks = !declared.collation.contains("nopad") && !declared.collation.contains("_0900_");
  // Every byte of the server's latin1 has a Unicode form.
  if (!declared.character_set.starts_with("utf8") && declared.character_set != "latin1") {
    plan.fetch.intact = std::format(
        "CHAR_LENGTH(REPLACE(CONVERT({0} USING utf8mb4), '?', '')) = CHAR_LENGTH(REPLACE({0}, '?', ''))", column);
    plan.fetch.can_bound_ranges &= declared.character_set == "ascii";
  }
  return plan;
}

Complaint read_value(std::string_view text, Wire wire, rows::Batch& batch, Value& value) {
  switch (wire) {
    case Wire::kNumber: return read_number(text, batch, value);
    case Wire::kFloat32:
    case Wire::kFloat64: {
      double number = 0;
      if (!read_whole(text, number)) return kUnreadable;
      value = wire == Wire::kFloat32 ? Value::float32(static_cast<float>(number)) : Value::float64(number);
      return nullptr;
    }
    case Wire::kTruth: value = Value::boolean(text != "0"); return nullptr;
    case Wire::kText:
      if (!sources::is_valid_utf8(text)) return "it is not valid UTF-8";
      value = batch.keep(Value::text(text));
      return nullptr;
    case Wire::kBytes: value = batch.keep(Value::binary(text)); return nullptr;
    case Wire::kMoment:
    case Wire::kInstant: return read_moment(text, wire, value);
    case Wire::kDuration: return read_duration(text, value);
    case Wire::kUuid:
      if (const std::optional<rows::Uuid> uuid = rows::spelt_uuid(text))
        value = batch.keep(Value::binary({uuid->data(), uuid->size()}));
      return value.is_null() ? kUnreadable : nullptr;
  }
  return kUnreadable;
}

std::string as_literal(Wire wire, const std::string& value) {
  if (wire == Wire::kNumber && value.find_first_not_of("-.0123456789") == std::string::npos && !value.contains("--"))
    return value;
  return wire == Wire::kBytes ? quote_bytes(value) : quote_text(value);
}
}  // namespace landfall::mysql

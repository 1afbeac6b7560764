#include "targets/postgres/copy_encoder.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "base/strings.h"
#include "rows/exact.h"
#include "rows/json_keys.h"
#include "rows/spelling.h"

namespace landfall::postgres {
namespace {
using catalog::Storage;
using catalog::TypeChoice;
using rows::Value;
using rows::ValueKind;

constexpr const char* kWrongKind = "it is of another kind";
constexpr const char* kWouldRound = "it would be rounded, or is out of range";
constexpr const char* kOutOfRange = "it is out of range";
constexpr const char* kTooFine = "its fraction of a second would be rounded";

constexpr std::size_t kLongestFixedField = 32;
constexpr std::size_t kLongestCopiedContent = std::size_t{64} << 10;
constexpr std::int64_t kMostWholeDigits = 131'072;
constexpr std::int64_t kMostFractionDigits = 16'383;
// 4714-11-24 BC and 294277-01-01, from PostgreSQL's epoch.
constexpr std::int64_t kEarliestSecond = -211'813'488'000;
constexpr std::int64_t kEndOfTime = 9'223'371'331'200;
constexpr std::int64_t kEndOfDays = 2'145'031'949;  // 5874898-01-01

bool is_longer_than(std::string_view utf8, int characters) {
  const auto starts_character = [](char c) { return (c & 0xC0) != 0x80; };
  return std::cmp_greater(utf8.size(), characters) && std::ranges::count_if(utf8, starts_character) > characters;
}

// Binary input of xml is decoded as its declaration says, whatever the session's encoding is.
bool would_be_recoded(std::string_view xml) {
  if (!xml.starts_with("<?xml")) return false;
  const std::string declaration = to_lower(xml.substr(0, xml.find("?>")));
  return declaration.contains("encoding") && !declaration.contains("utf-8") &&
         std::ranges::any_of(xml, [](char c) { return (c & 0x80) != 0; });
}

// The power of 10,000 whose group holds this power of ten.
int group_of(std::int64_t power) { return static_cast<int>(power >> 2); }
}  // namespace

CopyEncoder::CopyEncoder(const rows::TargetTable& table)
    : table_(table), fields_(std::ranges::count(table.columns, false, &rows::TargetColumn::computed)) {}

Result<> CopyEncoder::add(std::span<const Value> row) {
  reserve(sizeof fields_);
  put(fields_);
  for (std::size_t i = 0; i < row.size(); ++i) {
    const rows::TargetColumn& column = table_.columns[i];
    if (column.computed) continue;
    reserve(kLongestFixedField);
    if (row[i].is_null()) {
      put(kNullLength);
    } else if (const Objection objection = put_value(row[i], column.target.type)) {
      return fail(Failure::kBadInput, "column {}: cannot store {} as {}: {}", column.source_name, display(row[i], 60),
                  column.target.type.sql, objection);
    }
  }
  return {};
}

std::vector<rows::Objection> CopyEncoder::try_out(const rows::Batch& batch) {
  std::vector<rows::Objection> objections;
  for (std::size_t row = 0; row < batch.size(); ++row) {
    for (std::size_t i = 0; i < batch.columns(); ++i) {
      if (batch.at(row, i).is_null()) continue;
      used_ = 0;
      reserve(kLongestFixedField);
      if (const Objection objection = put_value(batch.at(row, i), table_.columns[i].target.type))
        objections.push_back({row, i, objection});
    }
  }
  return objections;
}

Result<> CopyEncoder::drain(FunctionRef<Result<>(std::string_view)> send) {
  const std::string_view bytes(buffer_.data(), std::exchange(used_, 0));
  std::size_t sent = 0;
  for (const Splice& splice : std::exchange(splices_, {})) {
    LF_TRY(send(bytes.substr(sent, splice.position - sent)));
    LF_TRY(send(splice.content));
    sent = splice.position;
  }
  return send(bytes.substr(sent));
}

CopyEncoder::Objection CopyEncoder::put_value(const Value& value, const TypeChoice& type) {
  switch (type.storage) {
    case Storage::kInt16: return put_integer<std::int16_t>(value);
    case Storage::kInt32: return put_integer<std::int32_t>(value);
    case Storage::kInt64: return put_integer<std::int64_t>(value);
    case Storage::kDecimal: return put_numeric(value, type);
    case Storage::kFloat32: return put_float<float>(value);
    case Storage::kFloat64: return put_float<double>(value);
    case Storage::kBoolean: return put_boolean(value);
    case Storage::kText:
    case Storage::kFixedText:
    case Storage::kJson:
    case Storage::kBinaryJson:
    case Storage::kXml:
    case Storage::kOther: return put_text(value, type);
    case Storage::kVerbatim:
    case Storage::kBinary: return value.borrows() && !is_decimal(value) ? put_content(value.bytes()) : kWrongKind;
    case Storage::kUuid: return put_uuid(value);
    case Storage::kDate:
    case Storage::kTimestamp:
    case Storage::kInstant: return put_moment(value, type);
    case Storage::kTime:
    case Storage::kInterval: return put_interval(value, type);
  }
  return kWrongKind;
}

template <std::integral Integer>
CopyEncoder::Objection CopyEncoder::put_integer(const Value& value) {
  const std::optional<std::int64_t> number = whole_number(value);
  if (!number || !std::in_range<Integer>(*number)) return is_decimal(value) ? kWouldRound : kWrongKind;
  put_field(static_cast<Integer>(*number));
  return nullptr;
}

template <std::floating_point Float>
CopyEncoder::Objection CopyEncoder::put_float(const Value& value) {
  constexpr bool kIsSingle = sizeof(Float) == sizeof(float);
  if (!as_double(value) && !is_decimal(value)) return kWrongKind;
  const std::optional<Float> number = rows::float_printing_as<Float>(value);
  if (!number) return kWouldRound;
  put_field(std::bit_cast<std::conditional_t<kIsSingle, std::int32_t, std::int64_t>>(*number));
  return nullptr;
}

CopyEncoder::Objection CopyEncoder::put_numeric(const Value& value, const TypeChoice& type) {
  if (!is_decimal(value)) return put_float_as_numeric(value, type);
  if (value.kind() == ValueKind::kSmallDecimal) {
    // Leaves room in 64 bits to shift by up to three digits.
    constexpr std::int64_t kQuickLimit = rows::kPowersOfTen[16];
    const rows::SmallDecimal number = normalise(value.as_small_decimal());
    if (number.coefficient < kQuickLimit && number.coefficient > -kQuickLimit &&
        std::abs(number.exponent) < kMostFractionDigits) [[likely]] {
      if (!fits(number, type.precision, type.scale)) return kWouldRound;
      put_small(number);
      return nullptr;
    }
  }
  rows::DigitBuffer buffer;
  return put_digits(value.as_decimal(buffer), type);
}

CopyEncoder::Objection CopyEncoder::put_float_as_numeric(const Value& value, const TypeChoice& type) {
  const std::optional<double> number = as_double(value);
  if (!number) return kWrongKind;
  if (*number == 0 && std::signbit(*number)) return "it would lose its sign";
  if (rows::DigitBuffer buffer; std::isfinite(*number)) return put_digits(digits_of(value, buffer), type);
  if (std::isinf(*number) && type.precision) return kOutOfRange;
  const NumericSign infinity = *number > 0 ? NumericSign::kInfinity : NumericSign::kNegativeInfinity;
  put_numeric_head(0, 0, std::isnan(*number) ? NumericSign::kNan : infinity, 0);
  return nullptr;
}

void CopyEncoder::put_numeric_head(int groups, int weight, NumericSign sign, int scale) {
  put(static_cast<std::int32_t>((4 + groups) * sizeof(std::int16_t)), static_cast<std::uint16_t>(groups),
      static_cast<std::int16_t>(weight), std::to_underlying(sign), static_cast<std::int16_t>(scale));
}

void CopyEncoder::put_small(rows::SmallDecimal number) {
  const int lowest_group = group_of(number.exponent);
  std::uint64_t rest = std::abs(number.coefficient);
  rest *= rows::kPowersOfTen[number.exponent - lowest_group * kGroupDigits];
  std::array<std::int16_t, 5> groups{};
  int count = 0;
  for (; rest != 0; rest /= kGroupBase) groups[count++] = rest % kGroupBase;
  put_numeric_head(count, lowest_group + count - 1,
                   number.coefficient < 0 ? NumericSign::kNegative : NumericSign::kPositive,
                   std::max(0, -number.exponent));
  while (count > 0) put(groups[--count]);
}

CopyEncoder::Objection CopyEncoder::put_digits(const rows::Decimal& number, const TypeChoice& type) {
  if (!fits(number, type.precision, type.scale)) return kWouldRound;
  if (number.whole_digits() > kMostWholeDigits || number.fraction_digits() > kMostFractionDigits) return kOutOfRange;
  const std::int64_t highest_power = number.whole_digits() - 1;
  const int highest_group = group_of(highest_power);
  const int count = highest_group - group_of(number.exponent) + 1;
  reserve(kLongestFixedField + count * sizeof(std::int16_t));
  put_numeric_head(count, highest_group, number.negative ? NumericSign::kNegative : NumericSign::kPositive,
                   number.fraction_digits());
  for (int group = highest_group; group > highest_group - count; --group) {
    int digits = 0;
    for (int place = kGroupDigits - 1; place >= 0; --place) {
      const std::int64_t at = highest_power - (group * kGroupDigits + place);
      digits = digits * 10 + (at >= 0 && at < std::ssize(number.digits) ? number.digits[at] - '0' : 0);
    }
    put(static_cast<std::int16_t>(digits));
  }
  return nullptr;
}

CopyEncoder::Objection CopyEncoder::put_boolean(const Value& value) {
  const std::optional<bool> truth = truth_of(value);
  if (!truth) return "it is neither true nor false";
  put_field(static_cast<std::int8_t>(*truth));
  return nullptr;
}

CopyEncoder::Objection CopyEncoder::put_text(const Value& value, const TypeChoice& type) {
  if (value.kind() != ValueKind::kText) return kWrongKind;
  const std::string_view text = value.bytes();
  if (text.contains('\0')) return "PostgreSQL's text cannot hold the NUL character";
  // The server would drop excess blanks in silence.
  if (type.length && is_longer_than(text, *type.length)) return "it is too long";
  if (type.storage == Storage::kXml && would_be_recoded(text)) return "it declares another encoding than UTF-8";
  if (type.storage == Storage::kBinaryJson && rows::repeats_json_key(text))
    return "an object in it repeats a key, and jsonb would keep only the last; the type json keeps all";
  return put_content(text, type.storage == Storage::kBinaryJson ? std::string_view(&kJsonbVersion, 1) : "");
}

CopyEncoder::Objection CopyEncoder::put_content(std::string_view content, std::string_view prefix) {
  if (content.size() > rows::kLargestValueBytes) return "PostgreSQL keeps less than 1 GB in one value";
  put(static_cast<std::int32_t>(prefix.size() + content.size()));
  for (const char c : prefix) put(c);
  if (content.size() > kLongestCopiedContent) {
    splices_.push_back({used_, content});
  } else {
    reserve(content.size());
    used_ += content.copy(buffer_.data() + used_, content.size());
  }
  return nullptr;
}

CopyEncoder::Objection CopyEncoder::put_uuid(const Value& value) {
  if (value.kind() == ValueKind::kText) {
    const std::optional<rows::Uuid> uuid = rows::spelt_uuid(value.bytes());
    return uuid ? put_content({uuid->data(), uuid->size()}) : "it is not a UUID";
  }
  if (value.kind() != ValueKind::kBinary) return kWrongKind;
  return value.bytes().size() == sizeof(rows::Uuid) ? put_content(value.bytes()) : "it is not 16 bytes long";
}

CopyEncoder::Objection CopyEncoder::put_moment(const Value& value, const TypeChoice& type) {
  const bool is_instant = type.storage == Storage::kInstant;
  if (value.kind() == ValueKind::kText) return "there is no such date";
  if (value.kind() != (is_instant ? ValueKind::kInstant : ValueKind::kTimestamp)) return kWrongKind;
  const rows::Timestamp time = is_instant ? value.as_instant().utc : value.as_timestamp();
  const std::int64_t seconds = time.seconds - kEpochSeconds;
  // A PostgreSQL source gives its infinities as the extremes of their stored numbers.
  if (type.storage == Storage::kDate) {
    const std::int64_t days = seconds / rows::kSecondsPerDay;
    const bool is_infinite = days == INT32_MAX || days == INT32_MIN;
    if ((seconds < kEarliestSecond || days >= kEndOfDays) && !is_infinite) return kOutOfRange;
    if (seconds % rows::kSecondsPerDay != 0 || time.nanos != 0) return "it has a time of day";
    put_field(static_cast<std::int32_t>(days));
    return nullptr;
  }
  if (seconds < kEarliestSecond || seconds >= kEndOfTime) [[unlikely]] {
    const __int128 micros = __int128{seconds} * kMicrosPerSecond + time.nanos / kNanosPerMicro;
    if (micros != INT64_MAX && micros != INT64_MIN) return kOutOfRange;
    put_field(static_cast<std::int64_t>(micros));
    return nullptr;
  }
  if (!rows::fits_second_scale(time.nanos, type.scale.value_or(6))) return kTooFine;
  put_field(seconds * kMicrosPerSecond + time.nanos / kNanosPerMicro);
  return nullptr;
}

CopyEncoder::Objection CopyEncoder::put_interval(const Value& value, const TypeChoice& type) {
  if (value.kind() != ValueKind::kInterval) return kWrongKind;
  const rows::Interval interval = value.as_interval();
  if (!rows::fits_second_scale(interval.nanos, type.scale.value_or(6))) return kTooFine;
  // Towards zero, so that the days and the rest have one sign.
  const std::int64_t days =
      (interval.seconds + (interval.seconds < 0 && interval.nanos > 0 ? 1 : 0)) / rows::kSecondsPerDay;
  const std::int64_t micros =
      (interval.seconds - days * rows::kSecondsPerDay) * kMicrosPerSecond + interval.nanos / kNanosPerMicro;
  if (type.storage == Storage::kTime) {
    const bool is_end_of_day = days == 1 && micros == 0;
    if (interval.months != 0 || (days != 0 && !is_end_of_day) || micros < 0) return kOutOfRange;
    put_field(is_end_of_day ? rows::kSecondsPerDay * kMicrosPerSecond : micros);
    return nullptr;
  }
  if (!std::in_range<std::int32_t>(days)) return kOutOfRange;
  put_field(micros, static_cast<std::int32_t>(days), interval.months);
  return nullptr;
}
}  // namespace landfall::postgres

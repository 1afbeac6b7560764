#include "targets/bigquery/avro/avro_writer.h"

#include <cstring>

#include "base/strings.h"
#include "compiler/googlesql/types.h"
#include "rows/exact.h"
#include "targets/bigquery/avro/wide_integer.h"

namespace landfall::bigquery {
namespace {
using catalog::Storage;
using catalog::TypeChoice;
using rows::Value;
using rows::ValueKind;

constexpr std::size_t kFullBlockBytes = std::size_t{512} << 10;
constexpr std::size_t kLongestVarint = 10;
constexpr std::size_t kLongestFixedValue = 1 + kLongestVarint + sizeof(WideInteger);
constexpr std::string_view kSyncMarker = "\xF3landfall\x9C\x01\xD7\x5E\xA2\x80\xBB";
static_assert(kSyncMarker.size() == 16);

constexpr std::int64_t kFirstSecond = -62'135'596'800;  // 0001-01-01
constexpr std::int64_t kEndOfTime = 253'402'300'800;    // 10000-01-01
constexpr std::int64_t kMicrosPerSecond = 1'000'000;
constexpr std::int32_t kNanosPerMicro = 1000;

constexpr const char* kOfAnotherKind = "it is of another kind";
constexpr const char* kDoesNotFit = "it would be rounded or is out of range";
constexpr const char* kTooFine = "it is finer than a microsecond";
constexpr const char* kRowTooLarge = "BigQuery loads rows of up to 16 MB";

char* write_varint(char* out, std::int64_t number) {
  auto rest = (static_cast<std::uint64_t>(number) << 1) ^ static_cast<std::uint64_t>(number >> 63);
  for (; rest >= 0x80; rest >>= 7) *out++ = static_cast<char>(rest | 0x80);
  *out++ = static_cast<char>(rest);
  return out;
}

std::string varint(std::uint64_t number) {
  std::array<char, kLongestVarint> bytes{};
  return {bytes.data(), write_varint(bytes.data(), static_cast<std::int64_t>(number))};
}

std::string avro_type(const TypeChoice& type) {
  const auto logical = [](std::string_view base, std::string_view name) {
    return std::format(R"({{"type":"{}","logicalType":"{}"}})", base, name);
  };
  switch (type.storage) {
    case Storage::kInt64: return R"("long")";
    case Storage::kFloat64: return R"("double")";
    case Storage::kBoolean: return R"("boolean")";
    case Storage::kBinary: return R"("bytes")";
    case Storage::kDate: return logical("int", "date");
    case Storage::kTime: return logical("long", "time-micros");
    case Storage::kTimestamp: return logical("long", "local-timestamp-micros");
    case Storage::kInstant: return logical("long", "timestamp-micros");
    case Storage::kDecimal: {
      // BigQuery takes the first of NUMERIC and BIGNUMERIC that holds the field, and that must be the column's.
      const bool is_big = googlesql::base_type(type) == "BIGNUMERIC";
      const int scale = type.scale.value_or(0);
      return std::format(R"({{"type":"bytes","logicalType":"decimal","precision":{},"scale":{}}})",
                         (is_big ? googlesql::kBigNumericDigits : googlesql::kNumericDigits).whole + scale, scale);
    }
    default: return R"("string")";
  }
}

// As BigQuery prints an INTERVAL: "1-2 3 4:5:6.7", with a sign before each of the three parts.
std::string interval_text(rows::Interval interval) {
  const std::int64_t months = interval.months;
  const char* sign = interval.seconds < 0 ? "-" : "";
  if (interval.seconds < 0) interval = negate(interval);
  std::string fraction = interval.nanos == 0 ? "" : std::format(".{:09}", interval.nanos);
  fraction.erase(fraction.find_last_not_of('0') + 1);
  const std::int64_t days = interval.seconds / rows::kSecondsPerDay;
  const std::int64_t rest = interval.seconds % rows::kSecondsPerDay;
  return std::format("{}{}-{} {}{} {}{}:{}:{}{}", months < 0 ? "-" : "", std::abs(months) / 12, std::abs(months) % 12,
                     days == 0 ? "" : sign, days, rest == 0 && fraction.empty() ? "" : sign, rest / 3600,
                     rest / 60 % 60, rest % 60, fraction);
}
}  // namespace

AvroWriter::AvroWriter(const rows::TargetTable& table) : table_(table) {
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    if (!table.columns[i].computed) fields_.push_back({i, &table.columns[i].target.type, !table.columns[i].not_null});
  }
}

// Column names are plain, so they need no escapes.
std::string AvroWriter::header() const {
  std::vector<std::string> fields;
  for (const Field& field : fields_) {
    const std::string type = avro_type(*field.type);
    fields.push_back(std::format(R"({{"name":"{}","type":{}}})", table_.columns[field.column].target.name,
                                 field.is_optional ? R"(["null",)" + type + "]" : type));
  }
  const std::string schema = std::format(R"({{"type":"record","name":"Root","fields":[{}]}})", join(fields, ","));
  std::string header = "Obj\x01" + varint(2);
  for (const std::string_view text :
       std::initializer_list<std::string_view>{"avro.schema", schema, "avro.codec", "null"})
    header.append(varint(text.size())).append(text);
  return header.append(varint(0)).append(kSyncMarker);
}

Result<> AvroWriter::add(const rows::Batch& batch, Output output) {
  for (std::size_t row = 0; row < batch.size(); ++row) {
    const std::size_t start = used_;
    LF_TRY(add_row(batch.row(row)));
    if (used_ > kLargestAvroBlock) [[unlikely]] {
      if (used_ - start > kLargestAvroBlock) return fail(Failure::kBadInput, "the row is too large: {}", kRowTooLarge);
      LF_TRY(end_block(start, output));
    }
    ++rows_;
    if (used_ >= kFullBlockBytes) LF_TRY(end_block(used_, output));
  }
  return {};
}

Result<> AvroWriter::add_row(std::span<const Value> row) {
  for (const Field& field : fields_) {
    if (const Objection objection = put_field(row[field.column], field)) [[unlikely]] {
      return fail(Failure::kBadInput, "column {}: cannot store {} as {}: {}", table_.columns[field.column].source_name,
                  display(row[field.column], 60), field.type->sql, objection);
    }
  }
  return {};
}

Result<> AvroWriter::finish(Output output) { return end_block(used_, output); }

Result<> AvroWriter::end_block(std::size_t size, Output output) {
  if (!std::exchange(has_header_, true)) LF_TRY(output(header()));
  if (size == 0) return {};
  LF_TRY(output(varint(rows_ - std::exchange(rows_handed_on_, rows_)) + varint(size)));
  LF_TRY(output({block_.data(), size}));
  used_ -= size;
  std::memmove(block_.data(), block_.data() + size, used_);
  return output(kSyncMarker);
}

std::vector<rows::Objection> AvroWriter::try_out(const rows::Batch& batch) {
  std::vector<rows::Objection> objections;
  for (std::size_t row = 0; row < batch.size(); ++row) {
    used_ = 0;
    for (const Field& field : fields_) {
      const Value& value = batch.at(row, field.column);
      if (value.is_null() && !field.is_optional) continue;
      const std::size_t before = used_;
      Objection objection = put_field(value, field);
      if (before <= kLargestAvroBlock && used_ > kLargestAvroBlock) objection = kRowTooLarge;
      if (objection != nullptr) objections.push_back({row, field.column, objection});
    }
  }
  return objections;
}

inline void AvroWriter::put_long(std::int64_t number) {
  used_ = write_varint(block_.data() + used_, number) - block_.data();
}

inline AvroWriter::Objection AvroWriter::put_field(const Value& value, const Field& field) {
  reserve(kLongestFixedValue);
  // The branch of the union ["null", type].
  if (field.is_optional) block_[used_++] = value.is_null() ? 0 : 2;
  if (value.is_null()) return field.is_optional ? nullptr : "the column is NOT NULL";
  return put_value(value, *field.type);
}

inline AvroWriter::Objection AvroWriter::put_value(const Value& value, const TypeChoice& type) {
  switch (type.storage) {
    case Storage::kInt64: {
      const std::optional<std::int64_t> number = whole_number(value);
      if (!number) return is_decimal(value) ? kDoesNotFit : kOfAnotherKind;
      put_long(*number);
      return nullptr;
    }
    case Storage::kFloat64: {
      if (!as_double(value) && !is_decimal(value)) return kOfAnotherKind;
      const std::optional<double> number = rows::float_printing_as<double>(value);
      if (!number) return kDoesNotFit;
      static_assert(std::endian::native == std::endian::little);
      std::memcpy(block_.data() + std::exchange(used_, used_ + sizeof(double)), &*number, sizeof(double));
      return nullptr;
    }
    case Storage::kBoolean: {
      const std::optional<bool> truth = truth_of(value);
      block_[used_++] = truth == true ? 1 : 0;
      return truth ? nullptr : "it is neither true nor false";
    }
    case Storage::kText:
    case Storage::kFixedText:
      if (value.kind() == ValueKind::kText) [[likely]]
        return put_content(value.bytes());
      return is_decimal(value) ? put_content(to_string(value)) : kOfAnotherKind;
    case Storage::kBinary: return value.borrows() && !is_decimal(value) ? put_content(value.bytes()) : kOfAnotherKind;
    case Storage::kDecimal: return put_decimal(value, type);
    case Storage::kUuid: return put_uuid(value);
    case Storage::kDate:
    case Storage::kTimestamp:
    case Storage::kInstant: return put_moment(value, type.storage);
    case Storage::kTime: return put_time(value);
    case Storage::kInterval:
      return value.kind() == ValueKind::kInterval ? put_content(interval_text(value.as_interval())) : kOfAnotherKind;
    default: return kOfAnotherKind;
  }
}

AvroWriter::Objection AvroWriter::put_decimal(const Value& value, const TypeChoice& type) {
  const int scale = type.scale.value_or(0);
  WideInteger unscaled;
  if (value.kind() == ValueKind::kSmallDecimal) [[likely]] {
    const rows::SmallDecimal number = normalise(value.as_small_decimal());
    if (!fits(number, type.precision, scale)) return kDoesNotFit;
    unscaled = WideInteger(number.coefficient, number.exponent + scale);
  } else if (value.kind() == ValueKind::kDecimal) {
    const rows::Decimal number = value.as_decimal();
    if (!fits(number, type.precision, scale)) return kDoesNotFit;
    unscaled = WideInteger(number, number.exponent + scale);
  } else {
    return as_double(value) ? "BigQuery's decimals have no NaN or infinity" : kOfAnotherKind;
  }
  const std::size_t size = unscaled.size();
  put_long(static_cast<std::int64_t>(size));
  unscaled.write(std::span(block_).subspan(std::exchange(used_, used_ + size), size));
  return nullptr;
}

AvroWriter::Objection AvroWriter::put_moment(const Value& value, Storage storage) {
  if (value.kind() == ValueKind::kText) return "there is no such date";
  if (value.kind() != (storage == Storage::kInstant ? ValueKind::kInstant : ValueKind::kTimestamp))
    return kOfAnotherKind;
  const rows::Timestamp time = storage == Storage::kInstant ? value.as_instant().utc : value.as_timestamp();
  if (time.seconds < kFirstSecond || time.seconds >= kEndOfTime) return "BigQuery's years run from 1 to 9999";
  if (storage == Storage::kDate && (time.seconds % rows::kSecondsPerDay != 0 || time.nanos != 0))
    return "it has a time of day";
  if (time.nanos % kNanosPerMicro != 0) return kTooFine;
  put_long(storage == Storage::kDate ? time.seconds / rows::kSecondsPerDay
                                     : time.seconds * kMicrosPerSecond + time.nanos / kNanosPerMicro);
  return nullptr;
}

AvroWriter::Objection AvroWriter::put_time(const Value& value) {
  if (value.kind() != ValueKind::kInterval) return kOfAnotherKind;
  const rows::Interval time = value.as_interval();
  if (time.months != 0 || time.seconds < 0 || time.seconds >= rows::kSecondsPerDay) return "it is not a time of day";
  if (time.nanos % kNanosPerMicro != 0) return kTooFine;
  put_long(time.seconds * kMicrosPerSecond + time.nanos / kNanosPerMicro);
  return nullptr;
}

AvroWriter::Objection AvroWriter::put_uuid(const Value& value) {
  if (value.kind() == ValueKind::kText)
    return rows::spelt_uuid(value.bytes()) ? put_content(to_lower(value.bytes())) : kOfAnotherKind;
  if (value.kind() != ValueKind::kBinary || value.bytes().size() != sizeof(rows::Uuid)) return kOfAnotherKind;
  std::string text = to_string(value);
  for (const std::size_t place : {20, 16, 12, 8}) text.insert(place, 1, '-');
  return put_content(text);
}

inline AvroWriter::Objection AvroWriter::put_content(std::string_view content) {
  if (content.size() > kLargestAvroBlock) return kRowTooLarge;
  reserve(kLongestVarint + content.size());
  put_long(static_cast<std::int64_t>(content.size()));
  used_ += content.copy(block_.data() + used_, content.size());
  return nullptr;
}
}  // namespace landfall::bigquery

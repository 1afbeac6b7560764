#include "sources/mysql/log/row_image.h"

#include <array>

#include "sources/export/values/text.h"

namespace landfall::mysql {
namespace {
using live::WireReader;
using rows::Value;

enum LoggedType : std::uint8_t {
  kTiny = 1,
  kShort = 2,
  kLong = 3,
  kFloat = 4,
  kDouble = 5,
  kLongLong = 8,
  kInt24 = 9,
  kDate = 10,
  kYear = 13,
  kVarchar = 15,
  kBit = 16,
  kTimestamp = 17,
  kDateTime = 18,
  kTime = 19,
  kCompressedBlob = 140,
  kCompressedVarchar = 141,
  kVector = 242,
  kJson = 245,
  kDecimal = 246,
  kEnum = 247,
  kSet = 248,
  kBlob = 252,
  kString = 254,
  kGeometry = 255,
};

// How many bytes the table map has for the type. The old forms of times are not here: their width is not logged.
std::optional<std::size_t> detail_bytes(std::uint8_t type) {
  const auto is_in = [&](std::initializer_list<LoggedType> types) {
    return std::ranges::contains(types, LoggedType{type});
  };
  if (is_in({kTiny, kShort, kLong, kLongLong, kInt24, kDate, kYear})) return 0;
  if (is_in({kFloat, kDouble, kTimestamp, kDateTime, kTime, kCompressedBlob, kVector, kJson, kBlob, kGeometry}))
    return 1;
  if (is_in({kVarchar, kBit, kCompressedVarchar, kDecimal, kString})) return 2;
  return std::nullopt;
}

// Nine digits fill four bytes.
constexpr int kWordDigits = 9;
std::size_t digit_bytes(int digits) {
  constexpr std::array<std::size_t, kWordDigits> kBytes{0, 1, 1, 2, 2, 3, 3, 4, 4};
  return 4 * static_cast<std::size_t>(digits / kWordDigits) + kBytes.at(digits % kWordDigits);
}

std::string_view read_cell(WireReader& reader, LoggedColumn column) {
  const int first = column.detail & 0xFF;
  const int second = column.detail >> 8;
  const auto counted = [&](std::size_t width) { return reader.bytes(reader.little_endian(width)); };
  switch (column.type) {
    case kTiny:
    case kYear: return reader.bytes(1);
    case kShort: return reader.bytes(2);
    case kInt24:
    case kDate: return reader.bytes(3);
    case kLong:
    case kFloat: return reader.bytes(4);
    case kLongLong:
    case kDouble: return reader.bytes(8);
    case kTime: return reader.bytes(3 + (first + 1) / 2);
    case kTimestamp: return reader.bytes(4 + (first + 1) / 2);
    case kDateTime: return reader.bytes(5 + (first + 1) / 2);
    case kBit: return reader.bytes(second + (first > 0 ? 1 : 0));
    case kDecimal: return reader.bytes(digit_bytes(std::max(first - second, 0)) + digit_bytes(second));
    case kVarchar:
    case kCompressedVarchar: return counted(column.detail > 255 ? 2 : 1);
    // Its first byte is the real type, in which two bits are cleared for a length beyond 255.
    case kString: return first == kEnum || first == kSet ? reader.bytes(second) : counted(first == kString ? 1 : 2);
    default: return counted(first);
  }
}

std::optional<Value> number_spelt(std::string_view text, rows::Batch& batch) {
  std::string digits;
  return rows::parse_decimal(text, digits).transform([&](const rows::Decimal& number) {
    return batch.keep(Value::decimal(number));
  });
}

std::optional<Value> whole_number(std::uint64_t number, rows::Batch& batch) {
  return std::in_range<std::int64_t>(number) ? Value::integer(static_cast<std::int64_t>(number))
                                             : number_spelt(std::to_string(number), batch);
}

// The sign is the first bit, and a negative number has every bit turned.
std::optional<Value> decode_decimal(std::string bytes, int precision, int scale, rows::Batch& batch) {
  if (bytes.empty() || scale > precision) return std::nullopt;
  const bool is_negative = (bytes.front() & 0x80) == 0;
  bytes.front() = static_cast<char>(bytes.front() ^ 0x80);
  for (char& byte : bytes) byte = static_cast<char>(is_negative ? ~byte : byte);
  WireReader reader(bytes);
  std::string text = is_negative ? "-0" : "0";
  const auto add = [&](int digits) {
    if (digits > 0) text += std::format("{:0{}}", reader.big_endian(digit_bytes(digits)), digits);
  };
  add((precision - scale) % kWordDigits);
  for (int word = 0; word < (precision - scale) / kWordDigits; ++word) add(kWordDigits);
  if (scale > 0) text += '.';
  for (int left = scale; left > 0; left -= kWordDigits) add(std::min(left, kWordDigits));
  return number_spelt(text, batch);
}

// Each byte holds two digits of the second.
std::int32_t read_nanos(WireReader& reader) {
  const std::size_t width = std::min<std::size_t>(reader.rest().size(), 3);
  return static_cast<std::int32_t>(reader.big_endian(width) * rows::kPowersOfTen[9 - 2 * width]);
}

std::optional<Value> calendar_moment(const rows::CivilTime& time) {
  return time.year > 0 && is_valid(time) ? std::optional(Value::timestamp(to_timestamp(time))) : std::nullopt;
}

std::optional<Value> decode_moment(WireReader reader, std::uint8_t type) {
  if (type == kTimestamp) {
    const auto seconds = static_cast<std::int64_t>(reader.big_endian(4));
    return seconds > 0 ? std::optional(Value::instant({{seconds, read_nanos(reader)}})) : std::nullopt;
  }
  const std::uint64_t packed = type == kDate ? reader.little_endian(3) : reader.big_endian(5);
  const auto bits = [&](int from, int count) { return static_cast<int>(packed >> from & ((1U << count) - 1)); };
  if (type == kDate) return calendar_moment({bits(9, 15), bits(5, 4), bits(0, 5)});
  return calendar_moment(
      {bits(22, 17) / 13, bits(22, 17) % 13, bits(17, 5), bits(12, 5), bits(6, 6), bits(0, 6), read_nanos(reader)});
}

std::optional<Value> decode_text(std::string_view bytes, std::string_view character_set, rows::Batch& batch) {
  if (character_set.starts_with("utf8"))
    return sources::is_valid_utf8(bytes) ? std::optional(Value::text(bytes)) : std::nullopt;
  if (character_set != "latin1" && character_set != "ascii") return std::nullopt;
  std::string text;
  for (const unsigned char byte : bytes) {
    // The server's latin1 is Windows-1252, which differs from Unicode only below 0xA0.
    if (byte >= 0x80 && (byte < 0xA0 || character_set == "ascii")) return std::nullopt;
    if (byte >= 0x80) text += static_cast<char>(0xC0 | byte >> 6);
    text += static_cast<char>(byte >= 0x80 ? byte & 0xBF : byte);
  }
  return batch.keep(Value::text(text));
}

// The log leaves out the padding of a fixed length, which reading gives back for bytes but not for text.
std::optional<Value> decode_string(std::string_view bytes, LoggedColumn logged, const catalog::Type& type,
                                   std::string_view character_set, rows::Batch& batch) {
  if (logged.type == kString && (logged.detail & 0xFF) == kEnum) {
    const std::uint64_t choice = WireReader(bytes).little_endian(bytes.size());
    return choice > 0 && choice <= type.choices.size() ? std::optional(Value::text(type.choices[choice - 1]))
                                                       : std::nullopt;
  }
  if (type.kind == catalog::TypeKind::kBinary || type.kind == catalog::TypeKind::kUuid) {
    std::string padded(bytes);
    if (logged.type == kString) padded.resize(type.length.value_or(16), '\0');
    return batch.keep(Value::binary(padded));
  }
  const bool is_plain_text = type.declared.starts_with("char") || type.declared.starts_with("varchar");
  return is_plain_text ? decode_text(bytes, character_set, batch) : std::nullopt;
}
}  // namespace

std::uint64_t read_packed(WireReader& reader) {
  const std::uint64_t first = reader.little_endian(1);
  if (first < 252) return first;
  return reader.little_endian(first == 254 ? 8 : first - 250);
}

std::optional<std::vector<LoggedColumn>> read_logged_columns(WireReader& reader) {
  const std::string_view types = reader.bytes(read_packed(reader));
  WireReader details(reader.bytes(read_packed(reader)));
  std::vector<LoggedColumn> columns;
  for (const std::uint8_t type : types) {
    const std::optional<std::size_t> width = detail_bytes(type);
    if (!width) return std::nullopt;
    columns.push_back({type, static_cast<std::uint16_t>(details.little_endian(*width))});
  }
  if (reader.is_overrun() || details.is_overrun() || !details.at_end()) return std::nullopt;
  return columns;
}

void read_image(WireReader& reader, std::span<const LoggedColumn> columns, std::string_view present,
                std::vector<LoggedCell>& cells) {
  const auto is_set = [](std::string_view bits, std::size_t at) {
    return at / 8 < bits.size() && (bits[at / 8] >> at % 8 & 1) != 0;
  };
  cells.assign(columns.size(), {});
  std::size_t count = 0;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    cells[i].is_present = is_set(present, i);
    count += cells[i].is_present ? 1 : 0;
  }
  const std::string_view nulls = reader.bytes((count + 7) / 8);
  for (std::size_t i = 0, seen = 0; i < columns.size(); ++i) {
    if (!cells[i].is_present) continue;
    cells[i].is_null = is_set(nulls, seen++);
    if (!cells[i].is_null) cells[i].bytes = read_cell(reader, columns[i]);
  }
}

std::optional<Value> decode_key_part(std::string_view bytes, LoggedColumn logged, const catalog::Type& type,
                                     std::string_view character_set, rows::Batch& batch) {
  WireReader reader(bytes);
  switch (logged.type) {
    case kTiny:
    case kShort:
    case kInt24:
    case kLong:
    case kLongLong: {
      if (bytes.empty()) return std::nullopt;
      const std::uint64_t number = reader.little_endian(bytes.size());
      const std::size_t unused = 64 - 8 * bytes.size();
      return type.is_unsigned ? whole_number(number, batch)
                              : Value::integer(static_cast<std::int64_t>(number << unused) >> unused);
    }
    case kYear: {
      const auto year = static_cast<std::int64_t>(reader.little_endian(1));
      return year > 0 && type.declared != "year(2)" ? std::optional(Value::integer(1900 + year)) : std::nullopt;
    }
    case kBit:
      if (type.kind == catalog::TypeKind::kBoolean) return Value::boolean(reader.big_endian(1) != 0);
      return whole_number(reader.big_endian(bytes.size()), batch);
    case kDecimal: return decode_decimal(std::string(bytes), logged.detail & 0xFF, logged.detail >> 8, batch);
    case kDate:
    case kDateTime:
    case kTimestamp: return decode_moment(reader, logged.type);
    case kVarchar:
    case kString: return decode_string(bytes, logged, type, character_set, batch);
    default: return std::nullopt;
  }
}
}  // namespace landfall::mysql

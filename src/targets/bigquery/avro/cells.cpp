#include "targets/bigquery/avro/cells.h"

#include <sodium.h>

#include <charconv>

#include "base/strings.h"

namespace landfall::bigquery {
namespace {
// Reads from left to right. After a fault it gives zeros, and `is_done` is false.
class CellText {
 public:
  explicit CellText(std::string_view text) : rest_(text) {}

  [[nodiscard]] bool is_done() const { return is_sound_ && rest_.empty(); }
  bool accept(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  // And the separator after it, if one is given.
  template <class Number = int>
  Number number(char separator = 0) {
    Number number{};
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), number);
    rest_ = {end, rest_.end()};
    is_sound_ &= error == std::errc() && (separator == 0 || accept(separator));
    return number;
  }

  // H:M:S[.F]
  rows::Interval clock() {
    const std::int64_t hours = number(':');
    const std::int64_t minutes = number(':');
    rows::Interval time{.seconds = hours * 3600 + minutes * 60 + number()};
    if (!accept('.')) return time;
    for (std::int32_t unit = rows::kNanosPerSecond / 10; unit > 0 && !rest_.empty() && is_digit(rest_.front());
         unit /= 10) {
      time.nanos += (rest_.front() - '0') * unit;
      rest_.remove_prefix(1);
    }
    return time;
  }

  rows::Timestamp moment() {
    const rows::CivilTime day{.year = number('-'), .month = number('-'), .day = number()};
    is_sound_ &= is_valid(day);
    const rows::Interval time = accept('T') ? clock() : rows::Interval();
    return {(is_sound_ ? to_timestamp(day).seconds : 0) + time.seconds, time.nanos};
  }

  // Y-M D H:M:S[.F]
  rows::Interval interval() {
    const int sign = accept('-') ? -1 : 1;
    const std::int64_t years = number('-');
    const auto months = static_cast<std::int32_t>(sign * (years * 12 + number(' ')));
    const std::int64_t days = number(' ');
    const rows::Interval time = accept('-') ? negate(clock()) : clock();
    return {months, days * rows::kSecondsPerDay + time.seconds, time.nanos};
  }

  rows::Instant instant() {
    constexpr std::int64_t kMillion = 1'000'000;
    const auto micros = number<std::int64_t>();
    const std::int64_t fraction = (micros % kMillion + kMillion) % kMillion;
    return {{micros / kMillion - (micros % kMillion < 0 ? 1 : 0), static_cast<std::int32_t>(fraction * 1000)}};
  }

 private:
  std::string_view rest_;
  bool is_sound_ = true;
};

std::optional<rows::Value> read_decimal(std::string_view text, rows::Batch& batch) {
  std::string digits;
  return rows::parse_decimal(text, digits).transform([&](const auto& number) {
    return batch.keep(rows::Value::decimal(number));
  });
}

std::optional<rows::Value> read_bytes(std::string_view text, rows::Batch& batch) {
  const std::span<char> room = batch.allocate(text.size() / 4 * 3 + 3);
  std::size_t size = 0;
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): its size follows
  if (sodium_base642bin(reinterpret_cast<unsigned char*>(room.data()), room.size(), text.data(), text.size(), nullptr,
                        &size, nullptr, sodium_base64_VARIANT_ORIGINAL) != 0)
    return std::nullopt;
  return rows::Value::binary({room.data(), size});
}
}  // namespace

std::optional<rows::Value> read_cell(std::string_view text, const rows::TargetColumn& column, rows::Batch& batch) {
  using enum catalog::Storage;
  using rows::Value;
  CellText cell(text);
  Value value;
  switch (column.target.type.storage) {
    case kInt64: value = Value::integer(cell.number<std::int64_t>()); break;
    case kFloat64: value = Value::float64(cell.number<double>()); break;
    case kDate:
    case kTimestamp: value = Value::timestamp(cell.moment()); break;
    case kInstant: value = Value::instant(cell.instant()); break;
    case kTime: value = Value::interval(cell.clock()); break;
    case kDecimal: return read_decimal(text, batch);
    case kBinary: return read_bytes(text, batch);
    case kBoolean:
      return is_one_of(text, {"true", "false"}) ? std::optional(Value::boolean(text == "true")) : std::nullopt;
    // A STRING that does not spell what it should stays text, and so differs from the source's value.
    case kInterval: value = Value::interval(cell.interval()); return cell.is_done() ? value : Value::text(text);
    default:
      if (column.source_type.kind != catalog::TypeKind::kDecimal) return Value::text(text);
      return read_decimal(text, batch).value_or(Value::text(text));
  }
  return cell.is_done() ? std::optional(value) : std::nullopt;
}
}  // namespace landfall::bigquery

#include "stages/compare/respelling.h"

#include <re2/re2.h>

#include <charconv>

#include "base/strings.h"
#include "rows/spelling.h"

namespace landfall::stages {
namespace {
// Engines carry a quotient such as 1/3 to different lengths, so only the first digits of a long fraction count.
std::string respell_number(std::string_view text) {
  constexpr int kLongFraction = 12;
  constexpr int kCountedDigits = 15;
  std::string digits;
  std::optional<rows::Decimal> number = rows::parse_decimal(trim(text), digits);
  if (!number) return std::string(text);
  if (number->fraction_digits() <= kLongFraction || number->whole_digits() >= kCountedDigits) return to_string(*number);
  const std::string exact = to_string(*number);
  long double value = 0;
  std::from_chars(exact.data(), exact.data() + exact.size(), value);
  number = rows::parse_decimal(std::format("{:.{}e}", value, kCountedDigits - 1), digits);
  return number ? to_string(*number) : exact;
}

std::string respell_moment(std::string_view text) {
  static const RE2 kMoment(
      R"((\d{4}-\d\d-\d\d)(?: (\d\d):(\d\d):(\d\d)(?:\.(\d{1,9}))?)? ?(?:([-+]\d\d)(?::(\d\d))?)?)");
  std::string date, hour, minute, second, fraction, zone_hours, zone_minutes;
  if (!RE2::FullMatch(std::string(trim(text)), kMoment, &date, &hour, &minute, &second, &fraction, &zone_hours,
                      &zone_minutes)) {
    std::string clock(text);
    RE2::Replace(&clock, R"(^(\d\d:\d\d:\d\d)(?:(\.\d*[1-9])0*|\.0*)$)", R"(\1\2)");
    return clock;
  }
  const auto number = [](const std::string& part) { return part.empty() ? 0 : std::stoi(part); };
  fraction.resize(9, '0');
  const rows::CivilTime civil{number(date),   number(date.substr(5)), number(date.substr(8)), number(hour),
                              number(minute), number(second),         number(fraction)};
  if (!is_valid(civil)) return std::string(text);
  rows::Timestamp moment = to_timestamp(civil);
  moment.seconds -= number(zone_hours) * 3600 + number(zone_minutes) * (zone_hours.starts_with('-') ? -60 : 60);
  return to_string(moment);
}
}  // namespace

std::string respell(std::string_view text, rows::Spelling spelling) {
  switch (spelling) {
    case rows::Spelling::kText: break;
    case rows::Spelling::kPaddedText: return std::string(text.substr(0, text.find_last_not_of(' ') + 1));
    case rows::Spelling::kNumber: return respell_number(text);
    case rows::Spelling::kMoment: return respell_moment(text);
    case rows::Spelling::kTruth:
      if (const std::optional<bool> truth = rows::spelt_truth(text)) return *truth ? "true" : "false";
      break;
    case rows::Spelling::kBytes: {
      std::string hex = to_lower(text.substr(text.starts_with("\\x") ? 2 : 0));
      std::erase(hex, '-');
      return hex;
    }
  }
  return std::string(text);
}
}  // namespace landfall::stages

// A value as another kind, where that changes nothing of it: what the loaders of all targets share.
#pragma once
#include <charconv>
#include <cmath>
#include <optional>

#include "rows/spelling.h"
#include "rows/value.h"

namespace landfall::rows {
inline bool is_decimal(const Value& value) {
  return value.kind() == ValueKind::kSmallDecimal || value.kind() == ValueKind::kDecimal;
}

inline std::optional<std::int64_t> whole_number(const Value& value) {
  if (value.kind() == ValueKind::kSmallDecimal) {
    const SmallDecimal number = value.as_small_decimal();
    return number.exponent == 0 ? number.coefficient : to_integer(number);
  }
  if (value.kind() == ValueKind::kDecimal) return to_integer(value.as_decimal());
  return std::nullopt;
}

inline std::optional<double> as_double(const Value& value) {
  if (value.kind() == ValueKind::kFloat32) return value.as_float32();
  if (value.kind() == ValueKind::kFloat64) return value.as_float64();
  return std::nullopt;
}

// Of a decimal or a finite float.
inline Decimal digits_of(const Value& value, DigitBuffer& buffer) {
  if (value.kind() == ValueKind::kFloat32) return to_decimal(value.as_float32(), buffer);
  if (value.kind() == ValueKind::kFloat64) return to_decimal(value.as_float64(), buffer);
  return value.as_decimal(buffer);
}

// The float that prints as this very decimal or float, if there is one.
template <std::floating_point Float>
std::optional<Float> float_printing_as(const Value& value) {
  const bool is_same_width =
      value.kind() == (sizeof(Float) == sizeof(float) ? ValueKind::kFloat32 : ValueKind::kFloat64);
  if (const auto given = as_double(value); given && (is_same_width || *given == 0 || !std::isfinite(*given)))
    return static_cast<Float>(*given);
  DigitBuffer given_digits;
  DigitBuffer nearest_digits;
  const Decimal number = digits_of(value, given_digits);
  const std::string text = to_string(number);
  Float nearest = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), nearest).ec != std::errc()) return std::nullopt;
  return to_decimal(nearest, nearest_digits) == number ? std::optional(nearest) : std::nullopt;
}

// Of a boolean, the numbers 0 and 1, and text that spells one.
inline std::optional<bool> truth_of(const Value& value) {
  if (value.kind() == ValueKind::kBoolean) return value.as_boolean();
  if (value.kind() == ValueKind::kText) return spelt_truth(value.bytes());
  const std::optional<std::int64_t> number = whole_number(value);
  return number == 0 || number == 1 ? std::optional(number == 1) : std::nullopt;
}
}  // namespace landfall::rows

#pragma once
#include <algorithm>
#include <array>
#include <bit>
#include <span>

#include "rows/decimal.h"

namespace landfall::bigquery {
// A whole number of up to 76 digits in two's complement: the unscaled value of an Avro decimal.
class WideInteger {
 public:
  WideInteger() = default;
  // The number times ten to the power `shift`, which is not negative unless the number is zero.
  WideInteger(std::int64_t number, int shift) {
    limbs_.fill(number < 0 ? UINT64_MAX : 0);
    limbs_[0] = static_cast<std::uint64_t>(number);
    scale_up(shift);
  }
  // The same of the digits alone, with their sign.
  WideInteger(const rows::Decimal& number, int shift) {
    for (const char digit : number.digits) multiply_and_add(10, digit - '0');
    if (number.negative) {
      for (std::uint64_t& limb : limbs_) limb = ~limb;
      multiply_and_add(1, 1);
    }
    scale_up(shift);
  }

  // The fewest bytes that hold it with its sign.
  [[nodiscard]] std::size_t size() const {
    const std::uint64_t sign = limbs_.back() >> 63 == 0 ? 0 : UINT64_MAX;
    std::size_t top = limbs_.size() - 1;
    while (top > 0 && limbs_[top] == sign) --top;
    return top * 8 + std::bit_width(limbs_[top] ^ sign) / 8 + 1;
  }
  // The most significant byte first.
  void write(std::span<char> bytes) const {
    for (std::size_t i = 0; i < bytes.size(); ++i)
      bytes[bytes.size() - 1 - i] = static_cast<char>(limbs_[i / 8] >> (i % 8 * 8));
  }

 private:
  // Modulo 2^256, which is also right for a negative number.
  void multiply_and_add(std::uint64_t factor, std::uint64_t carry) {
    for (std::uint64_t& limb : limbs_) {
      const unsigned __int128 product = static_cast<unsigned __int128>(limb) * factor + carry;
      limb = static_cast<std::uint64_t>(product);
      carry = static_cast<std::uint64_t>(product >> 64);
    }
  }

  void scale_up(int shift) {
    for (; shift > 0; shift -= rows::kSmallDigits)
      multiply_and_add(rows::kPowersOfTen[std::min(shift, rows::kSmallDigits)], 0);
  }

  std::array<std::uint64_t, 4> limbs_{};  // the least significant first
};
}  // namespace landfall::bigquery

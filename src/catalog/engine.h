#pragma once
#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "catalog/estate.h"

namespace landfall::catalog {
// What an estate is converted for.
enum class Engine : std::uint8_t { kPostgres, kBigQuery };

// How many digits numbers need, before the point and after it.
struct Digits {
  std::int64_t whole = 0;
  std::int64_t fraction = 0;

  [[nodiscard]] constexpr bool fit_in(const Digits& room) const {
    return whole <= room.whole && fraction <= room.fraction;
  }
};

// What the values of some columns were seen to need, by table and column.
using ObservedDigits = std::map<std::pair<Name, std::string>, Digits>;

// What a number's type allows. Nothing if it sets no limit on one side of the point.
inline std::optional<Digits> declared_digits(const Type& type) {
  if (!type.precision || !type.scale) return std::nullopt;
  return Digits{std::max(*type.precision - *type.scale, 0), std::max(*type.scale, 0)};
}
}  // namespace landfall::catalog

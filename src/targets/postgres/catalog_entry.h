#pragma once
#include <array>
#include <utility>

#include "catalog/conversion.h"

namespace landfall::postgres {
// As definitions() in records/2_inspection.sql has them.
struct CatalogEntry {
  std::string kind;
  catalog::TargetName object;
  std::string member;

  auto operator<=>(const CatalogEntry&) const = default;
};

inline CatalogEntry entry_for(const catalog::Creation& creation) {
  constexpr std::array kKinds{"table",   "view",    "sequence", "index", "constraint",
                              "default", "trigger", "routine",  "type"};
  return {kKinds.at(std::to_underlying(creation.kind)), creation.object, creation.member};
}
}  // namespace landfall::postgres

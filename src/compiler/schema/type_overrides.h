#pragma once
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "base/result.h"
#include "catalog/conversion.h"

namespace landfall::schema {
// Finds the override that applies to a column, whatever the target. Borrows the overrides.
class OverrideFinder {
 public:
  struct Found {
    std::string_view type;  // in the target's words
    std::string_view reason;
    bool is_from_data = false;
  };

  explicit OverrideFinder(const catalog::TypeOverrides& overrides);

  std::optional<Found> find(const catalog::Table& table, const catalog::Column& column);
  // Once every column has been asked about: fails if an override for one column named none of them.
  [[nodiscard]] Result<> check_all_are_used() const;

 private:
  const std::string* find_by_column(const std::map<std::string, std::string>& choices, const catalog::Table& table,
                                    const catalog::Column& column);

  const catalog::TypeOverrides& overrides_;
  std::map<std::string, std::string> by_type_;
  std::set<std::string> used_;
};
}  // namespace landfall::schema

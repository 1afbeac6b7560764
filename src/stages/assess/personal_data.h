#pragma once
#include <memory>

#include "rows/batch.h"
#include "stages/assess/assessment.h"

namespace re2 {
class RE2;
}

namespace landfall::assess {
// The pack's patterns, compiled. Thread safe.
class PersonalPatterns {
 public:
  explicit PersonalPatterns(const packs::PersonalData& rules);

  [[nodiscard]] bool name_fits(std::size_t kind, const std::string& words) const;
  [[nodiscard]] bool value_fits(std::size_t kind, std::string_view value) const;
  // Of any kind.
  [[nodiscard]] bool fits_name(std::string_view column) const;
  [[nodiscard]] bool fits_value(std::string_view value) const;

  const packs::PersonalData& rules;

 private:
  using Pattern = std::shared_ptr<const re2::RE2>;  // null if there is none
  Pattern ignored_;
  std::vector<Pattern> names_;
  std::vector<Pattern> values_;
};

// Counts the values of one table that fit each pattern, and keeps none of them.
class PersonalSample {
 public:
  PersonalSample(const PersonalPatterns& patterns, const catalog::Table& table);

  [[nodiscard]] bool wants_rows() const { return !examined_.empty() && rows_ < patterns_.rules.sample_rows; }
  void add(const rows::Batch& batch);
  // By their names and by the values seen.
  [[nodiscard]] std::vector<PersonalColumn> columns(NodeId node) const;

 private:
  const PersonalPatterns& patterns_;
  const catalog::Table& table_;
  std::vector<std::size_t> examined_;  // the columns whose type can hold such a value
  std::uint64_t rows_ = 0;
  std::vector<std::uint64_t> sampled_;  // for each column
  std::vector<std::uint64_t> matched_;  // for each column and kind
};
}  // namespace landfall::assess

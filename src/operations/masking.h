// Hides row values that are above a caller's ceiling. Whatever shows a value from a row passes it through a Mask.
#pragma once
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "operations/operation.h"

namespace landfall::operations {
inline constexpr std::string_view kMasked = "***";

// Cheap to copy, and safe from any thread.
class Mask {
 public:
  // For the caller. A column is personal by its name, by the estate's policy, or by the values that the run has seen.
  [[nodiscard]] static Result<Mask> of(const Call& call);
  [[nodiscard]] static Result<Mask> of(const Call& call, control::DataClass ceiling);

  [[nodiscard]] bool hides_nothing() const { return ceiling_ == control::DataClass::kPersonal; }
  // `table` is "OWNER.NAME" or "NAME", in any case; empty for a column of that name in any table.
  [[nodiscard]] bool hides_column(std::string_view table, std::string_view column) const;
  // Nothing if the run does not know the table.
  [[nodiscard]] std::optional<bool> hides_any_column(std::string_view table) const;
  // kMasked if its column is hidden; else as `hide_personal_values` shows it.
  [[nodiscard]] std::string show(std::string_view table, std::string_view column, std::string_view value) const;
  // A message that may quote values, such as an error or a finding. Give `table` if the message does not name it.
  [[nodiscard]] std::string show_message(std::string_view message, std::string_view table = {}) const;
  [[nodiscard]] bool is_personal_value(std::string_view value) const;
  // With kMasked for each part that looks like personal data.
  [[nodiscard]] std::string hide_personal_values(std::string_view text) const;

 private:
  struct Knowledge;

  control::DataClass ceiling_ = control::DataClass::kMetadata;
  std::shared_ptr<const Knowledge> knowledge_;
};
}  // namespace landfall::operations

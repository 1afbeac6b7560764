// What the compiler refused or left for review. A person accepts or overrides each before approval.
#pragma once
#include "control/acceptances.h"
#include "operations/migration.h"

namespace landfall::operations {
// Objects with one name, such as overloads, are one item.
struct ReviewItem {
  std::string name;
  std::string kind;
  std::string status;  // "review" or "refused"
  std::string place;
  std::vector<std::string> reasons;
  std::string hash;  // of the reasons and of what is installed for it; the same in any run
  std::optional<control::Acceptance> acceptance;
};

[[nodiscard]] Result<> keep_review_items(const Migration& migration, const stages::Plan& plan);
// By name. None before the run is planned.
[[nodiscard]] Result<std::vector<ReviewItem>> review_items(const Migration& migration);
// Denies, naming them, while any item of the plan is not accepted.
[[nodiscard]] Result<> check_items_accepted(const Migration& migration, const stages::Plan& plan);
}  // namespace landfall::operations

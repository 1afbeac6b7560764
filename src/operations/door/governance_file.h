// The keys "roles", "approvers" and "policy" of an estate's file.
#pragma once
#include "control/estates.h"
#include "control/policy.h"

namespace landfall::operations {
class YamlFile;

inline constexpr std::array<std::string_view, 3> kGovernanceKeys = {"roles", "approvers", "policy"};

[[nodiscard]] Result<control::Governance> read_governance(const YamlFile& file);
// Just those keys, for `EstateRecord::governance`.
std::string governance_text(const YamlFile& file);
[[nodiscard]] Result<control::Governance> stored_governance(const control::EstateRecord& estate);

struct VisibleEstate {
  control::EstateRecord record;
  control::Governance governance;
};
// Those in which the identity has a role.
[[nodiscard]] Result<std::vector<VisibleEstate>> visible_estates(control::Store& store,
                                                                 const control::Identity& identity);
}  // namespace landfall::operations

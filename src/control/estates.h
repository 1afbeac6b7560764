// The estates that a store knows. Their roles, approvers and policy are kept here, so that editing a file changes none.
#pragma once
#include "control/store.h"

namespace landfall::control {
struct EstateRecord {
  std::string name;
  std::string file;        // its settings, by absolute path; may be empty
  std::string governance;  // those parts of the file, as YAML; empty if it has none
};

[[nodiscard]] Result<std::optional<EstateRecord>> find_estate(Store& store, std::string_view name);
// By name, and always with the default one.
[[nodiscard]] Result<std::vector<EstateRecord>> all_estates(Store& store);
[[nodiscard]] Result<> put_estate(Store& store, const EstateRecord& estate);
}  // namespace landfall::control

#pragma once
#include "control/database/database.h"

namespace landfall::control {
inline constexpr int kStoreFormat = 2;

// Creates the store's tables, or brings those of an earlier format up to date, in one commit. Refuses a later format.
[[nodiscard]] Result<> upgrade_store(Database& database);
}  // namespace landfall::control

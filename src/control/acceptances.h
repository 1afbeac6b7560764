// Who has accepted which item that the compiler left for review. An acceptance holds, in every run of the estate, for
// as long as the item has the same hash.
#pragma once
#include <map>

#include "control/store.h"

namespace landfall::control {
struct Acceptance {
  std::string actor;
  Instant time = 0;
};

// By the item's name and hash.
using Acceptances = std::map<std::pair<std::string, std::string>, Acceptance>;

[[nodiscard]] Result<Acceptances> all_acceptances(Store& store);
// The first one stays.
[[nodiscard]] Result<> add_acceptance(Store& store, std::string_view item, std::string_view hash,
                                      std::string_view actor);
}  // namespace landfall::control

// Failed verifications and what cured them, across runs. It informs people; no check reads it.
#pragma once
#include "control/store.h"

namespace landfall::control {
// It holds no value from a row.
struct Incident {
  std::string estate;
  std::string run;
  std::int64_t event = 0;  // by which the run entered FAILED
  Instant time = 0;
  std::string kind;  // "lost_rows", ...
  std::string object;
  std::string summary;
  std::string cure;  // empty while there is none
};

// Takes the estate and the time itself. The same event, kind and object is remembered once.
[[nodiscard]] Result<> remember(Store& store, const Incident& incident);
// For each incident of the run before `event` that has none, unless it is of one of these kinds and objects.
[[nodiscard]] Result<> remember_cure(Store& store, const Run& run, std::int64_t event, std::string_view cure,
                                     const std::vector<Incident>& remaining);
// The newest first. An empty kind is any.
[[nodiscard]] Result<std::vector<Incident>> recall(Store& store, std::string_view estate, std::string_view kind,
                                                   std::int64_t most);
}  // namespace landfall::control

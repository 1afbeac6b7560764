#pragma once
#include "targets/bigquery/jobs.h"

namespace landfall::bigquery {
// A run's progress, kept as the description of its staging dataset.
struct RunRecord {
  enum class State : std::uint8_t { kAbsent, kStaged, kPromoting, kUndoing, kLive, kWithdrawing, kRolledBack };

  State state = State::kAbsent;
  std::string run;
  std::string plan;
  std::uint64_t cutovers = 0;  // that have begun
  std::uint64_t created = 0;   // when the dataset was; not stored

  [[nodiscard]] std::string text() const;
};

// Absent if there is no such dataset. Of a dataset that is not a run's, `run` is empty.
[[nodiscard]] Result<RunRecord> read_record(Api& api, const std::string& dataset);

// Creates it with this label, unless it exists. If it has the label, takes away the access that BigQuery gives to the
// project's viewers and editors.
[[nodiscard]] Result<> create_closed_dataset(Jobs& jobs, const std::string& dataset, const std::string& label,
                                             Json resource);
// Gives that access, if the dataset has this label.
[[nodiscard]] Result<> open_dataset(Api& api, const std::string& dataset, const std::string& label);
}  // namespace landfall::bigquery

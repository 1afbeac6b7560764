// A run's notes. Each is a small table, since they hold sample rows, which must not get into metadata or query logs.
#pragma once
#include "targets/bigquery/jobs.h"

namespace landfall::bigquery {
// A prefix of a key gives a prefix of its table's name.
std::string note_table(std::string_view key);
[[nodiscard]] Result<> write_note(Jobs& jobs, const std::string& dataset, const std::string& key,
                                  std::string_view body);
// Empty if there is none.
[[nodiscard]] Result<std::string> read_note(Api& api, const std::string& dataset, const std::string& key);
}  // namespace landfall::bigquery

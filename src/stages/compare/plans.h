// How the target would run an application's queries.
#pragma once
#include <stop_token>

#include "rows/trial.h"

namespace landfall::stages {
struct QueryFinding {
  std::string place;  // "FILE:LINE"
  std::string message;
};

struct QueryReview {
  std::size_t explained = 0;
  std::vector<QueryFinding> scans;  // of a large table, from end to end
  std::vector<QueryFinding> unexplained;
};

// Explains each query, UPDATE, DELETE and MERGE below `folder`, for any values of its parameters. Runs none of them.
[[nodiscard]] Result<QueryReview> review_queries(const std::string& folder, rows::TrialSession& target,
                                                 std::uint64_t large_rows, const std::stop_token& stop);
}  // namespace landfall::stages

// What a staging area may offer besides: trying the estate out, once it is live, as the application would use it.
#pragma once
#include "rows/target.h"

namespace landfall::rows {
struct SmokeTest {
  std::string role;  // empty: the one that landfall connects as
  std::vector<std::string> queries;
};

struct SmokeResult {
  std::size_t checks = 0;
  std::vector<std::string> failures;  // one line each
};

class SmokeTestable {
 public:
  virtual ~SmokeTestable() = default;

  // Reads from each table and view that the role may read, checks that each sequence is past its keys and within the
  // role's reach, and runs the queries. Whatever they write is rolled back.
  [[nodiscard]] virtual Result<SmokeResult> smoke_test(const SmokeTest& test, const std::stop_token& stop) = 0;
};
}  // namespace landfall::rows

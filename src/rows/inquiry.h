// Free queries on one end of a migration.
#pragma once
#include <optional>
#include <stop_token>

#include "catalog/statement.h"

namespace landfall::rows {
struct Question {
  static constexpr int kSeconds = 30;
  static constexpr std::size_t kLongestValue = 1000;  // characters; the rest stays on the server

  const catalog::CheckedStatement& query;
  catalog::Hides hides;
  std::uint64_t offset = 0;
  std::size_t rows = 0;
  std::stop_token stop;
};

struct Answer {
  std::vector<std::string> columns;
  std::vector<bool> is_hidden;  // for each column; its values are still there
  // A value that was cut has at least one character more than the limit.
  std::vector<std::vector<std::optional<std::string>>> rows;
};

// Runs each query in a read-only transaction that is rolled back. Thread safe.
class Inquiry {
 public:
  virtual ~Inquiry() = default;
  // Denies a query that reaches outside the estate, or could call what its text does not show.
  [[nodiscard]] virtual Result<Answer> ask(const Question& question) = 0;
};
}  // namespace landfall::rows

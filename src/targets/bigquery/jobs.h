// BigQuery runs at most one job under an id, ever. So an id that is chosen beforehand makes a request safe to repeat,
// and one that follows from the work makes it happen once, whichever process asks. Thread safe.
#pragma once
#include <deque>
#include <map>

#include "targets/bigquery/api.h"

namespace landfall::bigquery {
// One that is DONE, which does not mean that it succeeded.
struct Job {
  std::string id;
  std::string reason;  // empty if it succeeded
  std::string message;
  Json statistics;

  [[nodiscard]] Result<> outcome() const;
};

class Jobs {
 public:
  Jobs(Api& api, std::string location, std::uint64_t most_bytes_billed)
      : api_(api), location_(std::move(location)), unspent_(most_bytes_billed) {}

  [[nodiscard]] Api& api() const { return api_; }
  [[nodiscard]] const std::string& location() const { return location_; }
  // The start of an id that no other job has.
  static std::string new_stem();
  [[nodiscard]] Json describe(const std::string& id, Json configuration) const;

  // Waits for a job that has been submitted.
  [[nodiscard]] Result<Job> await(const std::string& id, const std::stop_token& stop);

  struct Attempt {
    std::string id;
    std::optional<Job> success;
  };
  // Work has the ids STEM_0, STEM_1, ..., each used only once the one before is known to have failed. Waits for any
  // that is running, and gives the one that succeeded, or else the first that is unused.
  [[nodiscard]] Result<Attempt> settle(const std::string& stem, const std::stop_token& stop);

  // Runs DDL, which is free, unless it has succeeded under this stem. The job may have failed, but not for a passing
  // reason.
  [[nodiscard]] Result<Job> run_statement(const std::string& stem, const std::string& sql, const std::stop_token& stop);

  // The most that a query of so many tables can be billed for. Runs nothing; fails if BigQuery would refuse the text.
  [[nodiscard]] Result<std::uint64_t> price(const std::string& sql, std::size_t tables, const std::stop_token& stop);
  // What is left of the user's cap.
  [[nodiscard]] std::uint64_t unspent();
  // Runs a query that BigQuery may bill for at most `price`, and returns its cells as text. Fails if that is over the
  // cap.
  [[nodiscard]] Result<std::vector<std::vector<std::string>>> query(const std::string& sql, std::uint64_t price,
                                                                    const std::stop_token& stop);

  // Waits until another load into the table would be within its rate limit.
  [[nodiscard]] Result<> pace(const std::string& table, const std::stop_token& stop);

 private:
  Result<std::optional<Job>> await_if_there(const std::string& id, const std::stop_token& stop);
  Result<Job> run(const std::string& stem, const Json& query, const std::stop_token& stop);
  Result<std::vector<std::vector<std::string>>> results(const std::string& id, const std::stop_token& stop);

  Api& api_;
  std::string location_;
  std::mutex mutex_;
  std::uint64_t unspent_;
  std::map<std::string, std::deque<std::chrono::steady_clock::time_point>> recent_loads_;
};
}  // namespace landfall::bigquery

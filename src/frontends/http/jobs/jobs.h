#pragma once
#include <deque>
#include <memory>

#include "frontends/http/jobs/job.h"

namespace landfall::console {
// The jobs that are running, and the latest that have ended. Safe from any thread.
class Jobs {
 public:
  // Fails, as passing, if too many are running or the console is closing.
  [[nodiscard]] Result<std::shared_ptr<Job>> start(JobOrder order);
  // Null if that person has no such job in the estate.
  [[nodiscard]] std::shared_ptr<Job> find(std::string_view estate, std::string_view id,
                                          const control::Identity& identity);
  // The admitted job that holds the estate's lock, or else the last that was about its run; null if there is none.
  [[nodiscard]] std::shared_ptr<Job> latest(std::string_view estate);
  // Stops each, and starts no more.
  void close();

 private:
  std::mutex mutex_;
  std::deque<std::shared_ptr<Job>> jobs_;  // newest first
  bool is_closed_ = false;
};
}  // namespace landfall::console

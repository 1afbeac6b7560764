#pragma once
#include <mutex>
#include <string>
#include <unordered_map>

namespace landfall::console {
// A token bucket for each caller, which holds ten seconds' worth. Safe from any thread.
class RateLimit {
 public:
  explicit RateLimit(int a_second) : rate_(a_second) {}

  // `now` is in seconds, on a clock that never goes back.
  bool admits(const std::string& caller, double now);

 private:
  struct Bucket {
    double tokens = 0;
    double time = 0;
  };

  double rate_;
  std::mutex mutex_;
  double last_sweep_ = 0;
  std::unordered_map<std::string, Bucket> buckets_;
};
}  // namespace landfall::console

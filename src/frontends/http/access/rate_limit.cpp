#include "frontends/http/access/rate_limit.h"

#include <algorithm>

namespace landfall::console {
bool RateLimit::admits(const std::string& caller, double now) {
  constexpr double kBurstSeconds = 10;
  const std::scoped_lock lock(mutex_);
  // A bucket that has filled up again is as good as none.
  if (now - last_sweep_ > kBurstSeconds) {
    std::erase_if(buckets_, [&](const auto& entry) { return now - entry.second.time > kBurstSeconds; });
    last_sweep_ = now;
  }
  Bucket& bucket = buckets_.try_emplace(caller, rate_ * kBurstSeconds, now).first->second;
  bucket.tokens = std::min(rate_ * kBurstSeconds, bucket.tokens + (std::max(0.0, now - bucket.time) * rate_));
  bucket.time = std::max(bucket.time, now);
  if (bucket.tokens < 1) return false;
  --bucket.tokens;
  return true;
}
}  // namespace landfall::console

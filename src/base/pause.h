#pragma once
#include <chrono>
#include <condition_variable>
#include <mutex>

#include "base/cancellation.h"

namespace landfall {
// Fails at once if stopped.
[[nodiscard]] inline Result<> pause_for(std::chrono::duration<double> time, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, time, [] { return false; });
  return check_stop(stop);
}
}  // namespace landfall

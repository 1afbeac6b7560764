#pragma once
#include <chrono>
#include <functional>
#include <mutex>

#include "base/json.h"
#include "base/progress.h"

namespace landfall::rpc {
// Sends a notification that belongs to the request in hand. Called from any thread, one at a time.
using Notify = std::function<void(const Json&)>;

// Progress as notifications. The protocol wants a number that always rises, and an operation does not know how many
// activities it will have; so each activity and note adds one, and an activity's share that is done is the fraction.
class ProgressNotices final : public Progress {
 public:
  ProgressNotices(Json token, Notify notify) : token_(std::move(token)), notify_(std::move(notify)) {}

  void begin(std::string_view activity, std::uint64_t total, Unit unit) override;
  void advance(std::uint64_t amount) override;
  void note(std::string_view line) override;

 private:
  void send(std::string_view message);

  Json token_;
  Notify notify_;
  std::mutex mutex_;
  std::string activity_;
  std::uint64_t steps_ = 0;
  std::uint64_t done_ = 0;
  std::uint64_t total_ = 0;
  double last_progress_ = 0;
  std::chrono::steady_clock::time_point last_time_;
};
}  // namespace landfall::rpc

#include "base/rpc/progress_notices.h"

#include "base/rpc/message.h"

namespace landfall::rpc {
void ProgressNotices::begin(std::string_view activity, std::uint64_t total, Unit /*unit*/) {
  const std::scoped_lock lock(mutex_);
  activity_ = activity;
  total_ = total;
  done_ = 0;
  ++steps_;
  send(activity_);
}

void ProgressNotices::advance(std::uint64_t amount) {
  constexpr std::chrono::milliseconds kPause{250};
  const std::scoped_lock lock(mutex_);
  done_ += amount;
  if (std::chrono::steady_clock::now() - last_time_ >= kPause) send(activity_);
}

void ProgressNotices::note(std::string_view line) {
  const std::scoped_lock lock(mutex_);
  ++steps_;
  send(line);
}

void ProgressNotices::send(std::string_view message) {
  // The total is an estimate. Past it the fraction still rises, so that a client's timeout is still put off.
  const double share = static_cast<double>(done_) / static_cast<double>(std::max(total_, done_) + 1);
  const double progress = static_cast<double>(steps_) + share;
  if (progress <= last_progress_) return;
  last_progress_ = progress;
  last_time_ = std::chrono::steady_clock::now();
  notify_(make_request(nullptr, "notifications/progress",
                       {{"progressToken", token_}, {"progress", progress}, {"message", message}}));
}
}  // namespace landfall::rpc

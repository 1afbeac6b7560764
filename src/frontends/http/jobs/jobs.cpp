#include "frontends/http/jobs/jobs.h"

#include <algorithm>

namespace landfall::console {
namespace {
constexpr std::ptrdiff_t kMostRunning = 32;
constexpr std::ptrdiff_t kMostRunningForOne = 8;
constexpr std::size_t kMostKept = 256;

bool is_running(const std::shared_ptr<Job>& job) { return job->wait() == nullptr; }
}  // namespace

Result<std::shared_ptr<Job>> Jobs::start(JobOrder order) {
  const std::scoped_lock lock(mutex_);
  if (is_closed_) return passing(fail(Failure::kFailed, "the console is shutting down"));
  const auto is_own = [&](const auto& job) { return job->is_of(order.identity) && is_running(job); };
  if (std::ranges::count_if(jobs_, is_running) >= kMostRunning ||
      std::ranges::count_if(jobs_, is_own) >= kMostRunningForOne)
    return passing(with_hint(fail(Failure::kFailed, "too many operations are running"), "Wait for one to end."));
  if (jobs_.size() >= kMostKept) jobs_.erase(std::ranges::find_last_if_not(jobs_, is_running).begin());
  return jobs_.emplace_front(std::make_shared<Job>(std::move(order)));
}

std::shared_ptr<Job> Jobs::find(std::string_view estate, std::string_view id, const control::Identity& identity) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find_if(
      jobs_, [&](const auto& job) { return job->id() == id && job->order().estate == estate && job->is_of(identity); });
  return found == jobs_.end() ? nullptr : *found;
}

std::shared_ptr<Job> Jobs::latest(std::string_view estate) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<Job> ended;
  for (const std::shared_ptr<Job>& job : jobs_) {
    if (job->order().estate != estate || !job->is_admitted() || !takes_lock(job->operation())) continue;
    if (is_running(job)) return job;
    if (!ended && job->is_about_the_run()) ended = job;
  }
  return ended;
}

void Jobs::close() {
  const std::scoped_lock lock(mutex_);
  is_closed_ = true;
  for (const std::shared_ptr<Job>& job : jobs_) job->stop();
}
}  // namespace landfall::console

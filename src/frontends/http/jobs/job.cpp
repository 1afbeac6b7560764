#include "frontends/http/jobs/job.h"

#include "base/sha256.h"
#include "operations/console/secrets.h"

namespace landfall::console {
namespace {
constexpr std::size_t kJobIdLength = 16;
constexpr std::size_t kHashLength = 64;
}  // namespace

Job::Job(JobOrder order)
    : id_(operations::random_secret().substr(0, kJobIdLength)), order_(std::move(order)), thread_([this] { run(); }) {}

Job::~Job() { stop(); }

void Job::run() {
  Result<operations::Outcome> outcome;
  try {
    outcome = operations::invoke(operation(), order_.step.arguments, *this);
  } catch (const std::exception&) {
    outcome = fail(Failure::kFailed, "{} stopped unexpectedly", operation().name);
  }
  const std::scoped_lock lock(mutex_);
  end_ = JobEnd{std::move(outcome), question_};
  ended_.notify_all();
}

std::optional<std::string> Job::ask(std::string_view text) {
  if (!order_.identity.at_terminal) return std::nullopt;
  const auto& [typed, seen] = order_.confirmation;
  if (seen.size() == kHashLength && (text.contains(seen) || sha256(text) == seen)) return typed;
  question_ = text;
  return std::nullopt;
}

Progress& Job::progress() {
  is_admitted_ = true;
  return meter_;
}

const JobEnd* Job::wait(std::chrono::milliseconds time) const {
  std::unique_lock lock(mutex_);
  ended_.wait_for(lock, time, [&] { return end_.has_value(); });
  return end_ ? &*end_ : nullptr;
}

Json Job::describe() const {
  const JobEnd* end = wait();
  const bool has_failed = end != nullptr && !end->outcome;
  return {{"job", id_},
          {"operation", operation().name},
          {"started_by", order_.identity.label()},
          {"started", control::to_iso(started_)},
          {"running", end == nullptr},
          {"stopped", stop_.stop_requested()},
          {"failed", has_failed},
          {"progress", meter_.describe()}};
}

std::string Job::shared_view(FunctionRef<std::string()> render) const {
  const std::scoped_lock lock(view_mutex_);
  if (view_.empty() || view_age_.seconds() >= 1) {
    view_age_ = {};
    view_ = render();
  }
  return view_;
}
}  // namespace landfall::console

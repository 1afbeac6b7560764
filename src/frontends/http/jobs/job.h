// An operation on a thread of its own, so that it outlives the request that began it.
#pragma once
#include <atomic>
#include <condition_variable>
#include <thread>

#include "base/function_ref.h"
#include "control/clock.h"
#include "frontends/http/jobs/meter.h"
#include "operations/operation.h"
#include "operations/outcome.h"

namespace landfall::console {
struct Step {
  const operations::Operation* operation = nullptr;
  operations::Arguments arguments;
};

// What a person typed ahead of an operation's question. It answers only the question that they were shown.
struct Confirmation {
  std::string typed;
  std::string seen;  // a hash that the question must quote, or else the hash of the question itself
};

struct JobOrder {
  std::string estate;
  control::Identity identity;
  Step step;
  Confirmation confirmation;
  std::string back;  // the page that shows what came of it
};

struct JobEnd {
  Result<operations::Outcome> outcome;
  std::string question;  // that the operation asked, and the confirmation did not answer
};

// Safe from any thread.
class Job final : private operations::Caller {
 public:
  explicit Job(JobOrder order);
  // Stops the work in good order, and waits for it.
  ~Job() override;

  [[nodiscard]] const std::string& id() const { return id_; }
  [[nodiscard]] const JobOrder& order() const { return order_; }
  [[nodiscard]] const operations::Operation& operation() const { return *order_.step.operation; }
  // Policy has allowed it, and it has got as far as to report progress.
  [[nodiscard]] bool is_admitted() const { return is_admitted_; }
  [[nodiscard]] bool is_about_the_run() const { return order_.back == "run"; }
  [[nodiscard]] bool is_of(const control::Identity& identity) const { return identity.name == order_.identity.name; }
  // Null if it has not ended within that time. It is masked for the job's own identity, and for no other.
  [[nodiscard]] const JobEnd* wait(std::chrono::milliseconds time = {}) const;
  void stop() { stop_.request_stop(); }

  [[nodiscard]] const Meter& meter() const { return meter_; }
  // For anybody who may read the estate.
  [[nodiscard]] Json describe() const;
  // What `render` gave at most a second ago, so that many viewers cost no more than one.
  [[nodiscard]] std::string shared_view(FunctionRef<std::string()> render) const;

 private:
  [[nodiscard]] control::Identity identity() const override { return order_.identity; }
  std::optional<std::string> ask(std::string_view text) override;
  std::stop_token stop_token() override { return stop_.get_token(); }
  Progress& progress() override;
  void run();

  std::string id_;
  JobOrder order_;
  control::Instant started_ = control::now();
  Meter meter_;
  std::stop_source stop_;
  std::atomic<bool> is_admitted_ = false;
  std::string question_;

  mutable std::mutex mutex_;
  mutable std::condition_variable ended_;
  std::optional<JobEnd> end_;

  mutable std::mutex view_mutex_;
  mutable std::string view_;
  mutable Stopwatch view_age_;

  std::jthread thread_;
};
}  // namespace landfall::console

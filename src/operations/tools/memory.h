#pragma once
#include <chrono>
#include <map>
#include <memory>
#include <mutex>

#include "operations/operation.h"

namespace landfall::operations::tools {
// What is costly to open, kept from one tool call to the next for a few minutes. Thread safe.
class Memory {
 public:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::minutes kLife{5};

  // Each slot holds one thing of one type, for as long as its key is the same. What took less than `worth` to make is
  // not kept, and so is never stale.
  template <class T>
  Result<std::shared_ptr<T>> recall(std::string_view slot, const std::string& key,
                                    FunctionRef<Result<std::shared_ptr<T>>()> make, Clock::duration worth = {}) {
    if (const std::shared_ptr<const void> kept = find(slot, key))
      return std::const_pointer_cast<T>(std::static_pointer_cast<const T>(kept));
    const Clock::time_point start = Clock::now();
    std::shared_ptr<T> made = LF_TRY(make());
    if (Clock::now() - start >= worth) keep(slot, key, made);
    return made;
  }
  void forget(std::string_view slot) { keep(slot, {}, nullptr); }

 private:
  struct Kept {
    std::string key;
    Clock::time_point since;
    std::shared_ptr<const void> thing;
  };
  std::shared_ptr<const void> find(std::string_view slot, const std::string& key);
  void keep(std::string_view slot, const std::string& key, std::shared_ptr<const void> thing);

  std::mutex mutex_;
  std::map<std::string_view, Kept> slots_;
};

// A model's one call.
class ToolCaller final : public Caller {
 public:
  ToolCaller(const control::Identity& identity, std::shared_ptr<Memory> kept, Progress& progress, std::stop_token stop)
      : memory(std::move(kept)), identity_(identity), progress_(progress), stop_(std::move(stop)) {}

  [[nodiscard]] control::Identity identity() const override { return identity_; }
  std::optional<std::string> ask(std::string_view /*text*/) override { return std::nullopt; }
  std::stop_token stop_token() override { return stop_; }
  Progress& progress() override { return progress_; }

  std::shared_ptr<Memory> memory;
  Error refusal;  // of a call that is only to be audited

 private:
  const control::Identity& identity_;
  Progress& progress_;
  std::stop_token stop_;
};

// The toolbox's, or an empty one for any other caller.
std::shared_ptr<Memory> memory_of(const Call& call);
}  // namespace landfall::operations::tools

#pragma once
#include <atomic>
#include <mutex>
#include <vector>

#include "base/progress.h"
#include "control/store.h"

namespace landfall::operations {
inline constexpr std::string_view kProgressFile = "progress.json";

// Passes everything on. It also keeps, about once a second, how far the work is in a file for `landfall metrics`, and
// notes when each activity began and ended.
class WatchedProgress final : public Progress {
 public:
  WatchedProgress(Progress& shown, std::string path) : shown_(shown), path_(std::move(path)) {}
  ~WatchedProgress() override;

  void begin(std::string_view activity, std::uint64_t total, Unit unit) override;
  void advance(std::uint64_t amount) override;
  void begin_part(std::size_t part, std::string_view name, std::uint64_t done, std::uint64_t total) override {
    shown_.begin_part(part, name, done, total);
  }
  void advance_part(std::size_t part, std::uint64_t amount) override;
  void end() override;
  void note(std::string_view line) override { shown_.note(line); }
  void enter_state(std::string_view state) override { shown_.enter_state(state); }

  // Those that have ended since the last call.
  std::vector<control::Event> take_activities();

 private:
  void count(std::uint64_t amount);

  Progress& shown_;
  std::string path_;
  std::atomic<std::uint64_t> done_ = 0;
  std::atomic<control::Microseconds> written_ = 0;
  std::mutex mutex_;  // for the rest
  control::Event current_;
  std::uint64_t total_ = 0;
  Unit unit_ = Unit::kSteps;
  std::vector<control::Event> ended_;
};
}  // namespace landfall::operations

#include "operations/run/watched_progress.h"

#include <filesystem>

#include "base/files.h"
#include "base/json.h"

namespace landfall::operations {
WatchedProgress::~WatchedProgress() {
  std::error_code ignored;
  if (written_ != 0) std::filesystem::remove(path_, ignored);
}

void WatchedProgress::begin(std::string_view activity, std::uint64_t total, Unit unit) {
  shown_.begin(activity, total, unit);
  const std::scoped_lock lock(mutex_);
  current_ = {
      .kind = std::string(control::Event::kActivity), .detail = std::string(activity), .began = control::precise_now()};
  total_ = total;
  unit_ = unit;
  done_ = 0;
}

void WatchedProgress::advance(std::uint64_t amount) {
  shown_.advance(amount);
  count(amount);
}

void WatchedProgress::advance_part(std::size_t part, std::uint64_t amount) {
  shown_.advance_part(part, amount);
  count(amount);
}

void WatchedProgress::count(std::uint64_t amount) {
  constexpr control::Microseconds kInterval = 1'000'000;
  constexpr std::array kUnits{"bytes", "rows", "steps"};
  done_ += amount;
  const control::Microseconds now = control::precise_now();
  if (control::Microseconds last = written_; now - last < kInterval || !written_.compare_exchange_strong(last, now))
    return;
  const std::scoped_lock lock(mutex_);
  // The work goes on whether or not anyone can watch it.
  std::ignore = write_file(path_, to_text({{"activity", current_.detail},
                                           {"unit", kUnits.at(std::to_underlying(unit_))},
                                           {"done", done_.load()},
                                           {"total", total_},
                                           {"seconds", static_cast<double>(now - current_.began) / kInterval}}));
}

void WatchedProgress::end() {
  shown_.end();
  const std::scoped_lock lock(mutex_);
  current_.ended = control::precise_now();
  if (current_.began != 0) ended_.push_back(std::exchange(current_, {}));
}

std::vector<control::Event> WatchedProgress::take_activities() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(ended_, {});
}
}  // namespace landfall::operations

#pragma once
#include <cstdint>
#include <string_view>

namespace landfall {
// Where long work says how far it is. This class shows nothing; a front end overrides it.
// One activity runs at a time. `advance` and `note` are called from any thread, and often.
class Progress {
 public:
  enum class Unit : std::uint8_t { kBytes, kRows, kSteps };

  virtual ~Progress() = default;

  // `activity` is a few lower-case words, such as "loading rows". `total` is an estimate; 0 if there is none.
  virtual void begin(std::string_view /*activity*/, std::uint64_t /*total*/, Unit /*unit*/) {}
  virtual void advance(std::uint64_t /*amount*/) {}
  // An activity may have parts, such as tables, under numbers of its own choosing. `done` is from an earlier attempt.
  virtual void begin_part(std::size_t /*part*/, std::string_view /*name*/, std::uint64_t /*done*/,
                          std::uint64_t /*total*/) {}
  // In place of `advance`.
  virtual void advance_part(std::size_t /*part*/, std::uint64_t amount) { advance(amount); }
  // Called whether or not the activity succeeded.
  virtual void end() {}
  // One line for the user.
  virtual void note(std::string_view /*line*/) {}
  // The run has entered this state, such as "MIGRATING".
  virtual void enter_state(std::string_view /*state*/) {}
};

// Begins an activity, and ends it at the end of the scope.
class Activity {
 public:
  Activity(Progress& progress, std::string_view name, std::uint64_t total, Progress::Unit unit) : progress_(progress) {
    progress_.begin(name, total, unit);
  }
  Activity(const Activity&) = delete;
  Activity& operator=(const Activity&) = delete;
  ~Activity() { progress_.end(); }

 private:
  Progress& progress_;
};
}  // namespace landfall

#pragma once
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "base/json.h"
#include "base/progress.h"
#include "base/stopwatch.h"

namespace landfall::console {
// Keeps what a job says of its progress, in bounded memory, for any number of viewers. Safe from any thread.
class Meter final : public Progress {
 public:
  void begin(std::string_view activity, std::uint64_t total, Unit unit) override;
  void begin_part(std::size_t part, std::string_view name, std::uint64_t done, std::uint64_t total) override;
  void advance(std::uint64_t amount) override;
  void advance_part(std::size_t part, std::uint64_t amount) override;
  void end() override;
  void note(std::string_view line) override;
  void enter_state(std::string_view state) override;

  // The state, the activity at hand, those before it, and the load with its tables and its rate. Quotes no row.
  [[nodiscard]] Json describe() const;
  // These may quote rows.
  [[nodiscard]] std::vector<std::string> notes() const;

 private:
  struct Part {
    std::string name;
    std::uint64_t done = 0;
    std::uint64_t total = 0;
  };
  struct Sample {
    double seconds = 0;
    std::uint64_t done = 0;
  };
  struct Track {
    std::string name;
    Unit unit = Unit::kSteps;
    std::uint64_t total = 0;
    Sample latest;
    Stopwatch stopwatch;
    bool has_ended = false;
    double sampling_seconds = 0.1;
    std::vector<Sample> samples{{}};
    std::map<std::size_t, Part> parts;
  };

  void add(std::uint64_t amount);
  static Json describe_track(const Track& track);
  static Json describe_load(const Track& track);

  mutable std::mutex mutex_;
  std::string state_;
  Track current_;
  Track load_;  // the last ended one that had parts
  Json finished_ = Json::array();
  std::vector<std::string> notes_;
};
}  // namespace landfall::console

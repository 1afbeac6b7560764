#include "frontends/http/jobs/meter.h"

#include <algorithm>
#include <ranges>

namespace landfall::console {
namespace {
constexpr std::size_t kMostSamples = 120;
constexpr std::size_t kSamplesInRate = 20;
constexpr std::size_t kTablesShown = 12;
constexpr std::size_t kMostFinished = 24;
constexpr std::size_t kMostNotes = 50;
constexpr std::array<std::string_view, 3> kUnitNames = {"bytes", "rows", "steps"};

std::uint64_t percent_of(std::uint64_t done, std::uint64_t total) {
  return total == 0 ? 0 : std::min(done, total) * 100 / total;
}
}  // namespace

void Meter::begin(std::string_view activity, std::uint64_t total, Unit unit) {
  const std::scoped_lock lock(mutex_);
  current_ = {.name = std::string(activity), .unit = unit, .total = total};
}

void Meter::begin_part(std::size_t part, std::string_view name, std::uint64_t done, std::uint64_t total) {
  const std::scoped_lock lock(mutex_);
  current_.parts[part] = {std::string(name), done, total};
}

void Meter::advance(std::uint64_t amount) {
  const std::scoped_lock lock(mutex_);
  add(amount);
}

void Meter::advance_part(std::size_t part, std::uint64_t amount) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = current_.parts.find(part); found != current_.parts.end()) found->second.done += amount;
  add(amount);
}

// Samples thin out as the activity goes on, so that they always span all of it.
void Meter::add(std::uint64_t amount) {
  current_.latest = {current_.stopwatch.seconds(), current_.latest.done + amount};
  std::vector<Sample>& samples = current_.samples;
  if (current_.latest.seconds - samples.back().seconds < current_.sampling_seconds) return;
  samples.push_back(current_.latest);
  if (samples.size() <= kMostSamples) return;
  samples = samples | std::views::stride(2) | std::ranges::to<std::vector>();
  current_.sampling_seconds *= 2;
}

void Meter::end() {
  const std::scoped_lock lock(mutex_);
  if (current_.name.empty()) return;
  current_.has_ended = true;
  current_.latest.seconds = current_.stopwatch.seconds();
  if (finished_.size() == kMostFinished) finished_.erase(0);
  finished_.push_back({{"activity", current_.name}, {"seconds", current_.latest.seconds}});
  Track ended = std::exchange(current_, {});
  if (!ended.parts.empty()) load_ = std::move(ended);
}

void Meter::note(std::string_view line) {
  const std::scoped_lock lock(mutex_);
  if (notes_.size() == kMostNotes) notes_.erase(notes_.begin());
  notes_.emplace_back(line);
}

void Meter::enter_state(std::string_view state) {
  const std::scoped_lock lock(mutex_);
  state_ = state;
}

std::vector<std::string> Meter::notes() const {
  const std::scoped_lock lock(mutex_);
  return notes_;
}

// The time left follows the recent rate up to this moment, so it grows while the work stalls.
Json Meter::describe_track(const Track& track) {
  const double elapsed = track.has_ended ? track.latest.seconds : track.stopwatch.seconds();
  const Sample& from =
      track.samples[track.has_ended ? 0 : track.samples.size() - std::min(track.samples.size(), kSamplesInRate)];
  const double rate =
      elapsed > from.seconds ? static_cast<double>(track.latest.done - from.done) / (elapsed - from.seconds) : 0;
  const bool has_estimate = !track.has_ended && rate > 0 && track.total > track.latest.done;
  return {{"activity", track.name},
          {"unit", kUnitNames.at(std::to_underlying(track.unit))},
          {"done", track.latest.done},
          {"total", track.total},
          {"percent", percent_of(track.latest.done, track.total)},
          {"seconds", elapsed},
          {"rate", rate},
          {"left_seconds", has_estimate ? Json(static_cast<double>(track.total - track.latest.done) / rate) : Json()}};
}

Json Meter::describe_load(const Track& track) {
  const auto is_done = [](const Part* part) { return part->done >= part->total; };
  std::vector<const Part*> parts;
  for (const auto& [number, part] : track.parts) parts.push_back(&part);
  // Those under way, then those that wait, then those that are done; the largest of each first.
  const auto shown = std::ranges::next(parts.begin(), kTablesShown, parts.end());
  std::ranges::partial_sort(parts, shown, {}, [&](const Part* part) {
    return std::tuple(is_done(part), part->done == 0, ~part->total, std::string_view(part->name));
  });
  Json load = describe_track(track);
  load["tables_total"] = parts.size();
  load["tables_done"] = std::ranges::count_if(parts, is_done);
  Json tables = Json::array();
  for (const Part* part : std::span(parts.begin(), shown)) {
    tables.push_back({{"name", part->name},
                      {"done_bytes", std::min(part->done, part->total)},
                      {"total_bytes", part->total},
                      {"percent", percent_of(part->done, part->total)}});
  }
  load["tables"] = std::move(tables);
  std::vector<Sample> samples = track.samples;
  if (samples.size() == 1 && track.latest.seconds > 0) samples.push_back(track.latest);
  Json& rates = load["throughput"] = Json::array();
  for (const auto& [before, after] : samples | std::views::pairwise) {
    rates.push_back({{"seconds", after.seconds},
                     {"rate", static_cast<double>(after.done - before.done) / (after.seconds - before.seconds)}});
  }
  return load;
}

Json Meter::describe() const {
  const std::scoped_lock lock(mutex_);
  const Track& load = current_.parts.empty() ? load_ : current_;
  return {{"state", state_},
          {"current", current_.name.empty() ? Json() : describe_track(current_)},
          {"finished", finished_},
          {"load", load.parts.empty() ? Json() : describe_load(load)}};
}
}  // namespace landfall::console

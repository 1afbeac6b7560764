// Server-sent events. A stream is allowed by one call of the operation table, and ends within a minute, so that a role
// which is taken away stops it. The browser then asks again.
#include "frontends/http/pages/live.h"

#include "base/quantities.h"
#include "frontends/http/pages/handlers.h"
#include "frontends/http/pages/standing.h"

namespace landfall::console {
namespace {
constexpr int kStreamSeconds = 60;
constexpr int kOutsideWorkSeconds = 4;  // of another process, only the store tells
constexpr int kMostStreams = 200;       // leaves threads for pages
constexpr std::string_view kMoved = "event: moved\ndata: 1\n\n";
constexpr double kChartSide = 100;

// In a square that the page stretches.
Json chart_of(const Json& samples) {
  if (samples.empty()) return {};
  double peak = 1;
  for (const Json& sample : samples) peak = std::max(peak, sample.at("rate").get<double>());
  const double span = samples.back().at("seconds");
  const auto height = [&](const Json& sample) { return kChartSide * (1 - (sample.at("rate").get<double>() / peak)); };
  std::string points = std::format("0,{:.1f}", height(samples.front()));
  for (const Json& sample : samples)
    points += std::format(" {:.1f},{:.1f}", kChartSide * sample.at("seconds").get<double>() / span, height(sample));
  return {{"points", points}, {"peak_bytes", peak}, {"middle_bytes", peak / 2}, {"span_seconds", span}};
}

void add_amounts(Json& track) {
  const auto amount = [&](const char* name) {
    return track.at("unit") == "bytes" ? byte_size(track.at(name)) : grouped(track.at(name));
  };
  const std::string unit = track.at("unit") == "rows" ? " rows" : "";
  track["amount"] = track.at("total") == 0 ? "" : std::format("{} of {}{}", amount("done"), amount("total"), unit);
  track["speed"] = track.at("unit") == "steps" ? "" : std::format("{}{}/s", amount("rate"), unit);
}

class StreamPlace {
 public:
  explicit StreamPlace(std::atomic<int>& streams) : streams_(streams), is_free_(++streams <= kMostStreams) {}
  StreamPlace(const StreamPlace&) = delete;
  StreamPlace& operator=(const StreamPlace&) = delete;
  ~StreamPlace() { --streams_; }

  [[nodiscard]] bool is_free() const { return is_free_; }

 private:
  std::atomic<int>& streams_;
  bool is_free_;
};

// `tick` takes about a second, and returns whether to go on.
wire::Response event_stream(const Exchange& exchange, int seconds, std::function<bool(wire::Send)> tick) {
  return {.type = "text/event-stream",
          .headers = {{"X-Accel-Buffering", "no"}},
          .stream = [&console = exchange.console, visitor = exchange.visitor(), seconds,
                     tick = std::move(tick)](wire::Send send) {
            const StreamPlace place(console.streams);
            if (!send(place.is_free() ? "retry: 1000\n\n" : "retry: 15000\n\n") || !place.is_free()) return;
            for (int second = 0; second < seconds; ++second) {
              if (console.stop.stop_requested() || !console.sessions.is_open(visitor) || !tick(send)) return;
            }
          }};
}

wire::Response follow_job(const Exchange& exchange, std::shared_ptr<Job> followed, std::string run_state) {
  return event_stream(
      exchange, kStreamSeconds, [job = std::move(followed), state = std::move(run_state)](wire::Send send) {
        const auto render = [&] {
          return std::format("event: view\ndata: {}\n\n", to_text(render_part("live", live_view(job.get(), state))));
        };
        if (!send(job->shared_view(render))) return false;
        if (job->wait(std::chrono::seconds(1)) == nullptr) return true;
        send(kMoved);
        return false;
      });
}

wire::Response say_moved() { return {.type = "text/event-stream", .body = std::string(kMoved)}; }
}  // namespace

std::string state_of(const Json& overview) {
  return overview.at("run").is_null() ? "" : overview.at("run").at("state").get<std::string>();
}

std::string run_signature(const Json& overview, const Job* latest) {
  if (latest != nullptr && latest->wait() == nullptr) return latest->id();
  return std::format("{}-{}-{}", state_of(overview), to_text(overview.at("busy")),
                     latest == nullptr ? "" : latest->id());
}

Json live_view(const Job* job, std::string state) {
  Json view = job == nullptr ? Json::object() : job->describe();
  if (job != nullptr) {
    Json& progress = view.at("progress");
    for (const char* track : {"current", "load"}) {
      if (!progress.at(track).is_null()) add_amounts(progress.at(track));
    }
    if (Json& load = progress.at("load"); !load.is_null())
      load["chart"] = chart_of(std::exchange(load.at("throughput"), {}));
    if (view.at("running") == true && progress.at("state") != "") state = progress.at("state");
  }
  view["phases"] = job == nullptr || job->is_about_the_run() ? phases_of(state) : Json();
  return view;
}

Result<wire::Response> get_run_events(Exchange& exchange) {
  const Json& overview = *LF_TRY(exchange.overview());
  Jobs& jobs = exchange.console.jobs;
  std::shared_ptr<Job> latest = jobs.latest(exchange.estate);
  if (run_signature(overview, latest.get()) != exchange.request.query["shown"]) return say_moved();
  if (latest && latest->wait() == nullptr) return follow_job(exchange, std::move(latest), state_of(overview));
  return event_stream(exchange, overview.at("busy") == true ? kOutsideWorkSeconds : kStreamSeconds,
                      [&jobs, latest, estate = exchange.estate](wire::Send send) {
                        std::this_thread::sleep_for(std::chrono::seconds(1));
                        const bool is_same = jobs.latest(estate) == latest;
                        return send(is_same ? ":\n\n" : kMoved) && is_same;
                      });
}

Result<wire::Response> get_job_events(Exchange& exchange) {
  const Json& overview = *LF_TRY(exchange.overview());
  std::shared_ptr<Job> job = exchange.console.jobs.find(exchange.estate, exchange.item, exchange.visitor().identity);
  return job ? follow_job(exchange, std::move(job), state_of(overview)) : say_moved();
}
}  // namespace landfall::console

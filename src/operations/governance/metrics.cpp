// metrics: the estate's latest run, and its unfinished forks, for Prometheus.
#include "control/metrics.h"

#include "base/files.h"
#include "control/deliveries.h"
#include "operations/briefing.h"
#include "operations/run/watched_progress.h"
#include "operations/table.h"

namespace landfall::operations {
namespace {
constexpr Parameter kMetricsPort{"port", ValueType::kPort, "N",
                                 "Serve them at http://127.0.0.1:N/metrics until interrupted"};

class Gauges {
 public:
  using Labels = std::map<std::string, std::string>;

  void add(std::string_view name, std::string help, double value, Labels labels = {}) {
    labels.insert_range(common);
    all.push_back({std::format("landfall_{}", name), std::move(help), std::move(labels), value});
  }

  Labels common;
  std::vector<control::Gauge> all;
};

void add_progress(const Migration& migration, Gauges& gauges) {
  const auto text = read_file(std::format("{}/{}", migration.workspace().run_folder(migration.run()), kProgressFile));
  if (!text) return;
  const Json progress = Json::parse(*text);
  const Gauges::Labels labels = {{"activity", progress.at("activity")}, {"unit", progress.at("unit")}};
  gauges.add("activity_done", "How much of the present activity is done", progress.at("done"), labels);
  gauges.add("activity_seconds", "How long it has taken so far", progress.at("seconds"), labels);
  if (progress.at("total") != 0)
    gauges.add("activity_estimate", "How much there is to do in all", progress.at("total"), labels);
}

Result<> add_run(const Migration& migration, Gauges& gauges) {
  const Json status = LF_TRY(describe_run(migration)).data;
  gauges.add("run_state", "1 for the state that the run is in", 1, {{"state", status.at("state")}});
  gauges.add("run_started_seconds", "When the run was requested, in Unix time",
             static_cast<double>(migration.run().started));
  gauges.add("unaccepted_items", "Objects that wait for a person's review",
             static_cast<double>(status.at("unaccepted").size()));
  if (status.at("busy") == true) add_progress(migration, gauges);
  if (status.contains("summary")) {
    const Json& summary = status.at("summary");
    gauges.add("findings", "Of the last verification", summary.at("blockers"), {{"severity", "blocker"}});
    gauges.add("findings", "", summary.at("warnings"), {{"severity", "warning"}});
    for (const char* state : {"converted", "review", "refused"})
      gauges.add("objects", "By their status", summary.at(state), {{"status", state}});
    if (summary.at("source_rows") != 0)
      gauges.add("compared_rows", "Rows of the source in the last verification", summary.at("source_rows"));
  }
  const Json follow = status.value("follow", Json::object());
  for (const char* name : {"lag_seconds", "lag_rows", "held_bytes"}) {
    if (follow.contains(name) && follow.at(name).is_number())
      gauges.add(std::format("follow_{}", name), "Of `landfall follow`", follow.at(name));
  }
  return {};
}

Result<std::vector<control::Gauge>> measure(const Call& call) {
  control::Store& store = call.workspace->store();
  Gauges gauges{.common = {{"estate", store.estate()}}};
  gauges.add("busy", "1 while a command is at work in the estate", call.workspace->is_busy() ? 1 : 0);
  gauges.add("dead_letters", "Events that could not be delivered",
             static_cast<double>(LF_TRY(dead_letters(store)).size()));
  std::vector<control::Run> runs = LF_TRY(store.unfinished_runs());
  if (const auto latest = LF_TRY(store.latest_run()); latest && is_finished(latest->state)) runs.push_back(*latest);
  for (const control::Run& run : runs) {
    gauges.common["run"] = run.id;
    LF_TRY(add_run(Migration(call, run), gauges));
  }
  return std::move(gauges.all);
}

Result<Outcome> handle_metrics(const Call& call) {
  if (const std::optional<std::uint32_t> port = call.given.number(kMetricsPort)) {
    const auto listening = [&](int at) {
      call.caller.progress().note(std::format("serving http://127.0.0.1:{}/metrics", at));
    };
    // Its one thread has the store to itself. A store that cannot be read gives no gauges, which shows as their
    // absence.
    LF_TRY(
        control::serve_metrics(*port, [&] { return measure(call).value_or({}); }, listening, call.caller.stop_token()));
    return Outcome{.text = "Stopped serving metrics.\n"};
  }
  const std::string text = metrics_text(LF_TRY(measure(call)));
  return Outcome{.data = {{"text", text}}, .text = text, .audited = "Printed the metrics."};
}
}  // namespace

std::vector<Operation> metrics_operations() {
  return {{.name = "metrics",
           .summary = "Print or serve the estate's metrics for Prometheus",
           .parameters = {kMetricsPort},
           .handler = handle_metrics}};
}
}  // namespace landfall::operations

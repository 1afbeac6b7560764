#include "control/metrics.h"

#include <prometheus/exposer.h>
#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include <algorithm>

#include "base/pause.h"

namespace landfall::control {
namespace {
std::vector<prometheus::MetricFamily> families_of(const std::vector<Gauge>& gauges) {
  std::vector<prometheus::MetricFamily> families;
  for (const Gauge& gauge : gauges) {
    auto family = std::ranges::find(families, gauge.name, &prometheus::MetricFamily::name);
    if (family == families.end())
      family = families.insert(family, {gauge.name, gauge.help, prometheus::MetricType::Gauge});
    prometheus::ClientMetric& metric = family->metric.emplace_back();
    for (const auto& [name, value] : gauge.labels) metric.label.push_back({name, value});
    metric.gauge.value = gauge.value;
  }
  return families;
}

struct Measured final : prometheus::Collectable {
  [[nodiscard]] std::vector<prometheus::MetricFamily> Collect() const override { return families_of(measure()); }

  std::function<std::vector<Gauge>()> measure;
};
}  // namespace

std::string metrics_text(const std::vector<Gauge>& gauges) {
  return prometheus::TextSerializer().Serialize(families_of(gauges));
}

Result<> serve_metrics(std::uint32_t port, std::function<std::vector<Gauge>()> measure,
                       FunctionRef<void(int)> listening, const std::stop_token& stop) try {
  const auto measured = std::make_shared<Measured>();
  measured->measure = std::move(measure);
  prometheus::Exposer exposer(std::format("127.0.0.1:{}", port), 1);
  exposer.RegisterCollectable(measured);
  listening(exposer.GetListeningPorts().at(0));
  while (pause_for(std::chrono::hours(1), stop)) {
  }
  return {};
} catch (const std::runtime_error&) {
  return fail(Failure::kFailed, "could not listen on port {}", port);
}
}  // namespace landfall::control

// Measurements in Prometheus's text format.
#pragma once
#include <functional>
#include <map>
#include <stop_token>
#include <string>
#include <vector>

#include "base/function_ref.h"
#include "base/result.h"

namespace landfall::control {
struct Gauge {
  std::string name;
  std::string help;
  std::map<std::string, std::string> labels;
  double value = 0;
};

std::string metrics_text(const std::vector<Gauge>& gauges);
// Answers GET /metrics on a loopback port until it is stopped. `listening` gets the port, which 0 leaves to the system.
[[nodiscard]] Result<> serve_metrics(std::uint32_t port, std::function<std::vector<Gauge>()> measure,
                                     FunctionRef<void(int)> listening, const std::stop_token& stop);
}  // namespace landfall::control

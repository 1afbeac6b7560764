#include "control/clock.h"

#include <chrono>
#include <format>

namespace landfall::control {
Instant now() {
  return std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()).time_since_epoch().count();
}

Microseconds precise_now() {
  return std::chrono::floor<std::chrono::microseconds>(std::chrono::system_clock::now()).time_since_epoch().count();
}

std::string to_iso(Instant instant) {
  return std::format("{:%FT%TZ}", std::chrono::sys_seconds(std::chrono::seconds(instant)));
}
}  // namespace landfall::control

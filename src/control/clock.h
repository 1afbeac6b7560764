#pragma once
#include <cstdint>
#include <string>

namespace landfall::control {
using Instant = std::int64_t;       // seconds since 1970, UTC
using Microseconds = std::int64_t;  // likewise

Instant now();
Microseconds precise_now();
// "2027-01-05T19:55:29Z"
std::string to_iso(Instant instant);
}  // namespace landfall::control

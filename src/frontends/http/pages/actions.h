#pragma once
#include "frontends/http/pages/frame.h"

namespace landfall::console {
// Waits a moment for a job that has just begun. Then it shows what came of it, or leads to a page that follows it.
[[nodiscard]] Result<wire::Response> await_job(Exchange& exchange, const Job& job, std::chrono::milliseconds patience);
}  // namespace landfall::console

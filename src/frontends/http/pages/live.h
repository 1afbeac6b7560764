// The part of a page that follows a job.
#pragma once
#include "frontends/http/pages/frame.h"

namespace landfall::console {
// For the template "live". `state` is the run's, should the job not have moved it.
Json live_view(const Job* job, std::string state);
// Changes when the Run page, as a whole, would.
std::string run_signature(const Json& overview, const Job* latest);
std::string state_of(const Json& overview);
}  // namespace landfall::console

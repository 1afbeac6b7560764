#pragma once
#include <atomic>

#include "frontends/http/access/oidc.h"
#include "frontends/http/access/rate_limit.h"
#include "frontends/http/access/sessions.h"
#include "frontends/http/jobs/jobs.h"
#include "frontends/wire/site.h"

namespace landfall::console {
// What all requests share.
struct Console {
  ConsoleOptions options;
  std::string workspace;
  std::string config;  // the operator's --config, which is of the default estate
  wire::Site site;
  std::unique_ptr<OidcProvider> provider;  // null: the local user signs in by a link
  std::stop_token stop;
  RateLimit rate_limit;
  Stopwatch uptime;
  Sessions sessions;
  std::atomic<int> streams = 0;
  Jobs jobs;
};
}  // namespace landfall::console

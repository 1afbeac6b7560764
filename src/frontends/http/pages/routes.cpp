#include "frontends/http/pages/routes.h"

#include "frontends/http/pages/assets.h"
#include "frontends/http/pages/handlers.h"

namespace landfall::console {
// tests/console/access.spec.ts reads this list, and tries every entry without the right to it.
std::vector<Route> page_routes() {
  constexpr bool kPublic = true;
  return {
      {"GET", "/static/{id}", get_asset, kPublic},
      {"GET", "/signin", get_sign_in, kPublic},
      {"GET", "/auth/start", get_provider_start, kPublic},
      {"GET", "/auth/callback", get_provider_callback, kPublic},
      {"POST", "/signout", post_sign_out},
      {"GET", "/", get_home},
      {"GET", "/onboarding", get_onboarding},
      {"POST", "/onboarding", post_onboarding},
      {"GET", "/estates/{estate}", get_estate},
      {"POST", "/estates/{estate}/do/{id}", post_action},
      {"GET", "/estates/{estate}/jobs/{id}", get_job_page},
      {"GET", "/estates/{estate}/jobs/{id}/events", get_job_events},
      {"GET", "/estates/{estate}/assessment", get_work},
      {"GET", "/estates/{estate}/assessment/objects", get_objects},
      {"GET", "/estates/{estate}/assessment/risk", get_risk},
      {"GET", "/estates/{estate}/assessment/lineage", get_lineage},
      {"GET", "/estates/{estate}/assessment/plan", get_plan},
      {"GET", "/estates/{estate}/assessment/lists/{id}", get_listing},
      {"GET", "/estates/{estate}/run", get_run},
      {"GET", "/estates/{estate}/run/events", get_run_events},
      {"POST", "/estates/{estate}/run/stop", post_stop},
      {"GET", "/estates/{estate}/review", get_code},
      {"GET", "/estates/{estate}/review/object", get_object},
      {"GET", "/estates/{estate}/review/drafts", get_drafts},
      {"GET", "/estates/{estate}/review/drafts/{id}", get_draft},
      {"GET", "/estates/{estate}/review/application", get_application},
      {"GET", "/estates/{estate}/verification", get_verification},
      {"GET", "/estates/{estate}/verification/table", get_table},
      {"GET", "/estates/{estate}/verification/types", get_types},
      {"GET", "/estates/{estate}/approvals", get_approvals},
      {"GET", "/estates/{estate}/governance", get_policy},
      {"GET", "/estates/{estate}/governance/audit", get_audit},
      {"GET", "/estates/{estate}/governance/registry", get_registry},
      {"GET", "/estates/{estate}/governance/incidents", get_incidents},
      {"GET", "/estates/{estate}/governance/letters", get_letters},
      {"GET", "/estates/{estate}/governance/evaluations", get_evaluations},
      {"GET", "/estates/{estate}/governance/assistant", get_assistant},
  };
}
}  // namespace landfall::console

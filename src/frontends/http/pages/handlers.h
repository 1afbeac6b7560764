// The handler of each page, by the file that has it. routes.cpp gives them their paths.
#pragma once
#include "frontends/http/pages/frame.h"

namespace landfall::console {
using PageHandler = Result<wire::Response>(Exchange&);

PageHandler get_sign_in, get_provider_start, get_provider_callback, post_sign_out;  // sign_in.cpp
PageHandler get_home, get_estate;                                                   // home.cpp
PageHandler get_onboarding, post_onboarding;                                        // onboarding.cpp
PageHandler get_work, get_objects, get_risk, get_lineage, get_plan, get_listing;    // assessment.cpp
PageHandler get_run, post_stop;                                                     // run.cpp
PageHandler get_run_events, get_job_events;                                         // live.cpp
PageHandler post_action, get_job_page;                                              // actions.cpp
PageHandler get_code, get_object, get_drafts, get_draft, get_application;           // review.cpp
PageHandler get_verification, get_table, get_types, get_approvals;                  // verification.cpp
PageHandler get_policy, get_audit, get_registry, get_incidents, get_letters, get_evaluations,
    get_assistant;  // governance.cpp

// A page of the run's items that are left for review, for the template "items". In review.cpp.
[[nodiscard]] Result<Json> review_items(Exchange& exchange, const std::string& search);
// `status` of the run that the query names, without the long lists that have pages of their own. In run.cpp.
[[nodiscard]] Result<Json> read_status(const Exchange& exchange);
}  // namespace landfall::console

#include "base/percent.h"
#include "control/run_state.h"
#include "frontends/http/pages/handlers.h"
#include "frontends/http/pages/live.h"

namespace landfall::console {
namespace {
// Null while the run has no verification.
Result<Json> read_verification(Exchange& exchange, const char* part) {
  const wire::Fields& query = exchange.request.query;
  const Json& latest = LF_TRY(exchange.overview())->at("run");
  if (latest.is_null()) return Json();
  Json document = LF_TRY(exchange.read("console verification", {{"part", part},
                                                                {"run", query["run"]},
                                                                {"table", query["name"]},
                                                                {"page", query["page"]},
                                                                {"findings_page", query["findings_page"]}}));
  if (document.at("verified") == false) return Json();
  for (const auto& [list, parameter] :
       {std::pair("findings", "findings_page"), {"tables", "page"}, {"types", "page"}}) {
    const std::string pages = std::format("{}_pages", list);
    if (!document.contains(pages)) continue;
    add_pager(exchange, document.at(pages), parameter);
    document.at(pages)["listed"] = list;
  }
  document["is_latest"] = document.at("run") == latest.at("id");
  return document;
}

Result<wire::Response> verification_page(Exchange& exchange, Page page) {
  if (page.data.is_null()) return show_page(exchange, {"unverified", page.title, Json::object(), page.tab});
  return show_page(exchange, std::move(page));
}
}  // namespace

Result<wire::Response> get_verification(Exchange& exchange) {
  Json document = LF_TRY(read_verification(exchange, "tables"));
  if (!document.is_null()) {
    if (document.at("summary").at("passed") == false)
      document["diagnosis"] = LF_TRY(read_status(exchange)).at("diagnosis");
    const std::string page = exchange.link("verification/table?run=" + document.at("run").get<std::string>());
    for (Json& table : document.at("tables"))
      table["table_link"] = page + "&name=" + percent_encode(table.at("name").get<std::string>());
  }
  return verification_page(exchange, {"verification", "Verification", std::move(document), "verification"});
}

Result<wire::Response> get_table(Exchange& exchange) {
  Json document = LF_TRY(read_verification(exchange, "rows"));
  if (!document.is_null()) document["is_alone"] = true;
  return verification_page(exchange, {"table", "Rows side by side", std::move(document), "verification"});
}

Result<wire::Response> get_types(Exchange& exchange) {
  return verification_page(
      exchange, {"types", "Type choices", LF_TRY(read_verification(exchange, "types")), "verification/types"});
}

Result<wire::Response> get_approvals(Exchange& exchange) {
  using enum control::RunState;
  Json document = LF_TRY(read_verification(exchange, "findings"));
  if (!document.is_null()) {
    document["review_items"] = LF_TRY(review_items(exchange, ""));
    document["status"] = LF_TRY(read_status(exchange));
  }
  if (!document.is_null() && document.at("is_latest") == true) {
    const control::RunState state =
        control::parse_run_state(state_of(*LF_TRY(exchange.overview()))).value_or(kDiscarded);
    document["takes_changes"] = is_before_cutover(state);
    document["at"] = {{"gate", state == kReadyForApproval},
                      {"approved", state == kApproved},
                      {"undecided", state == kReadyForApproval || state == kApproved},
                      {"switching", state == kCutover || state == kMonitoring},
                      {"live", state == kCutover || state == kMonitoring || state == kComplete},
                      {"rolled_back", state == kRolledBack},
                      {"discarded", state == kDiscarded}};
  }
  return verification_page(exchange, {"approvals", "Approvals", std::move(document), "approvals"});
}
}  // namespace landfall::console

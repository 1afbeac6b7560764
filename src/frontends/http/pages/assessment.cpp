#include "frontends/http/pages/handlers.h"
#include "operations/console/view_parameters.h"

namespace landfall::console {
namespace {
Result<wire::Response> assessment_page(Exchange& exchange, Page page, FunctionRef<Result<Json>()> read) {
  if (LF_TRY(exchange.overview())->at("assessed") == false)
    return show_page(exchange, {"unassessed", "Assessment", Json::object(), page.tab});
  page.data = LF_TRY(read());
  page.data.update({{"downloads", exchange.link("assessment/lists/")},
                    {"settings_page", exchange.link("assessment/plan")},
                    {"search", exchange.request.query["search"]}});
  return show_page(exchange, std::move(page));
}

Result<Json> assessment_part(const Exchange& exchange, const char* part) {
  return exchange.read("console assessment", {{"part", part}});
}

// The waves in force are the run's own, and may be fewer than those of a later assessment.
Result<Json> plan_with_holds(const Exchange& exchange) {
  Json plan = LF_TRY(assessment_part(exchange, "plan"));
  const Json gates = LF_TRY(exchange.read("wave list")).at("waves");
  for (std::size_t index = 0; Json& wave : plan.at("waves_list").at("items")) {
    wave["number"] = std::to_string(index + 1);
    for (const char* name : {"held", "loaded"}) wave[name] = index < gates.size() && gates[index].at(name) == true;
    ++index;
  }
  plan["wave_action"] = true;
  return plan;
}
}  // namespace

Result<wire::Response> get_work(Exchange& exchange) {
  return assessment_page(exchange, {.body = "work", .title = "Assessment", .tab = "assessment"},
                         [&] { return assessment_part(exchange, "work"); });
}

Result<wire::Response> get_risk(Exchange& exchange) {
  return assessment_page(exchange, {.body = "risk", .title = "Risk and personal data", .tab = "assessment/risk"},
                         [&] { return assessment_part(exchange, "risk"); });
}

Result<wire::Response> get_plan(Exchange& exchange) {
  return assessment_page(exchange, {.body = "plan", .title = "Waves and cost", .tab = "assessment/plan"},
                         [&] { return plan_with_holds(exchange); });
}

Result<wire::Response> get_objects(Exchange& exchange) {
  const wire::Fields& query = exchange.request.query;
  return assessment_page(
      exchange, {.body = "objects", .title = "Objects", .tab = "assessment/objects"}, [&] -> Result<Json> {
        Json list = LF_TRY(exchange.read(
            "console objects", {{"search", query["search"]}, {"status", query["status"]}, {"page", query["page"]}}));
        add_pager(exchange, list);
        for (Json& object : list.at("items")) object["id"] = to_text(object.at("id"));
        return Json{{"list", std::move(list)}, {"statuses", choices_of(operations::kStatusChoices, query["status"])}};
      });
}

Result<wire::Response> get_lineage(Exchange& exchange) {
  const wire::Fields& query = exchange.request.query;
  return assessment_page(
      exchange, {.body = "lineage", .title = "Lineage", .tab = "assessment/lineage"}, [&] -> Result<Json> {
        Json view = LF_TRY(exchange.read(
            "console lineage", {{"search", query["search"]}, {"focus", query["focus"]}, {"depth", query["depth"]}}));
        if (query["focus"].empty() && query["search"].empty())
          view.update(LF_TRY(assessment_part(exchange, "lineage")));
        view["depths"] = choices_of(operations::kFocusDepths, query["depth"].empty() ? "1" : query["depth"]);
        return view;
      });
}

Result<wire::Response> get_listing(Exchange& exchange) {
  const Json listing = LF_TRY(exchange.read("console listing", {{"name", exchange.item}}));
  return wire::Response{
      .type = "text/csv; charset=utf-8", .body = listing.at("csv"), .headers = {{"Content-Disposition", "attachment"}}};
}
}  // namespace landfall::console

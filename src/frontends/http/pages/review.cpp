#include "base/percent.h"
#include "base/strings.h"
#include "control/run_state.h"
#include "frontends/http/core/offers.h"
#include "frontends/http/pages/actions.h"
#include "frontends/http/pages/handlers.h"
#include "frontends/http/pages/listing.h"
#include "frontends/http/pages/live.h"
#include "operations/console/view_parameters.h"

namespace landfall::console {
namespace {
constexpr std::size_t kMostFindingsShown = 200;

// And then comes back to this page.
Result<wire::Response> convert_first(Exchange& exchange) {
  const auto job = LF_TRY(exchange.console.jobs.start({.estate = exchange.estate,
                                                       .identity = exchange.visitor().identity,
                                                       .step = LF_TRY(exchange.step("console convert")),
                                                       .back = own_page(exchange)}));
  return await_job(exchange, *job, std::chrono::seconds(1));
}

// Drafts and acceptances belong to a run that has a plan, and has not gone live.
bool takes_changes(const Json& overview) {
  const std::optional<control::RunState> state = control::parse_run_state(state_of(overview));
  return state && is_before_cutover(*state) && *state >= control::RunState::kPlanned;
}

bool can_be_overridden(std::string_view kind) {
  return is_one_of(kind, {"view", "materialized_view", "function", "procedure", "trigger", "type"});
}
}  // namespace

Result<Json> review_items(Exchange& exchange, const std::string& search) {
  if (LF_TRY(exchange.overview())->at("run").is_null()) return Json::object();
  const wire::Fields& query = exchange.request.query;
  Json list = LF_TRY(
      exchange.read("console items", {{"run", query["run"]}, {"search", search}, {"page", query["items_page"]}}));
  add_pager(exchange, list, "items_page");
  list["listed"] = "items";
  for (Json& item : list.at("items")) item["id"] = percent_encode(item.at("name").get<std::string>());
  return list;
}

Result<wire::Response> get_code(Exchange& exchange) {
  const wire::Fields& query = exchange.request.query;
  Json list = LF_TRY(exchange.read(
      "console code", {{"search", query["search"]}, {"status", query["status"]}, {"page", query["page"]}}));
  if (list.at("current") == false) return convert_first(exchange);
  add_pager(exchange, list);
  for (Json& object : list.at("items")) {
    const Json& diagnostics = object.at("diagnostics");
    const auto worst =
        std::ranges::find(diagnostics, object.at("status"), [](const Json& each) { return each.at("severity"); });
    Json reason = worst == diagnostics.end() ? Json() : *worst;
    object["reason"] = std::move(reason);
    object.erase("diagnostics");
  }
  Json items = LF_TRY(review_items(exchange, query["search"]));
  const Json data = {{"list", std::move(list)},
                     {"search", query["search"]},
                     {"review_items", std::move(items)},
                     {"statuses", choices_of(operations::kStatusChoices, query["status"])},
                     {"takes_changes", takes_changes(*LF_TRY(exchange.overview()))}};
  return show_page(exchange, {"code", "Review", data, "review"});
}

Result<wire::Response> get_object(Exchange& exchange) {
  Json found = LF_TRY(exchange.read("console code", {{"object", exchange.request.query["id"]}}));
  if (found.at("current") == false) return convert_first(exchange);
  if (!found.contains("object")) return refuse(exchange, not_found());
  Json& object = found.at("object");
  const auto text = [&](const char* name) { return object.at(name).get<std::string>(); };
  Json data = {
      {"original", numbered_lines(text("source"), object.at("first_line"), text("file"), &object.at("diagnostics"))},
      {"converted", numbered_lines(text("sql"))},
      {"is_code",
       can_be_overridden(text("kind")) && found.at("dialect") == "Oracle" && found.at("engine") == "PostgreSQL"},
      {"takes_changes", takes_changes(*LF_TRY(exchange.overview()))},
      {"dialect", found.at("dialect")},
      {"engine", found.at("engine")},
      {"edited", object.at("sql")}};
  data["object"] = object;
  const Json items = LF_TRY(review_items(exchange, text("name")));
  for (const Json& item : items.value("items", Json::array())) {
    if (item.at("name") == object.at("name")) data["item"] = item;
  }
  return show_page(exchange, {"object", text("name"), std::move(data), "review"});
}

Result<wire::Response> get_drafts(Exchange& exchange) {
  Json drafts = Json::array();
  if (!LF_TRY(exchange.overview())->at("run").is_null()) drafts = LF_TRY(exchange.read("review")).at("drafts");
  std::ranges::reverse(drafts.get_ref<Json::array_t&>());
  return show_page(exchange, {"drafts", "Drafts", {{"drafts", std::move(drafts)}}, "review/drafts"});
}

Result<wire::Response> get_draft(Exchange& exchange) {
  const Json draft = LF_TRY(exchange.read("review show", {{"draft", exchange.item}}));
  const auto text = [&](const char* name) { return draft.at(name).get<std::string>(); };
  const Json data = {{"draft", draft},
                     {"is_rewrite", text("kind") == "rewrite"},
                     {"is_waiting", text("state") == "waiting"},
                     {"is_accepted", text("state") == "accepted"},
                     {"is_open", is_one_of(text("state"), {"waiting", "failed"})},
                     {"takes_changes", takes_changes(*LF_TRY(exchange.overview()))},
                     {"original", numbered_lines(text("source"))},
                     {"edited", text("text")},
                     {"proposed", numbered_lines(text("text"))},
                     {"change", diff_files(text("diff"))}};
  return show_page(exchange, {"draft", "Draft " + text("id"), data, "review/drafts"});
}

Result<wire::Response> get_application(Exchange& exchange) {
  Json data = LF_TRY(exchange.read("console application"));
  if (data.at("current") == false) return convert_first(exchange);
  if (Json& application = data.at("application"); !application.is_null()) {
    const std::string patch = std::exchange(application.at("patch"), {});
    if (!exchange.request.query["download"].empty()) {
      if (application.at("masked") == true)
        return fail(Failure::kDenied, "denied: the patch has lines that may hold a password");
      return wire::Response{.type = "text/x-diff; charset=utf-8",
                            .body = patch,
                            .headers = {{"Content-Disposition", "attachment; filename=changes.patch"}}};
    }
    Json& findings = application.at("findings");
    const std::size_t more = findings.size() - std::min(findings.size(), kMostFindingsShown);
    findings.get_ref<Json::array_t&>().resize(findings.size() - more);
    application["more_findings"] = more;
    application["change"] = diff_files(patch);
  }
  return show_page(exchange, {"application", "Application", std::move(data), "review/application"});
}
}  // namespace landfall::console

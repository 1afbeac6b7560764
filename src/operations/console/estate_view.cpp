// console estate, console items and console stop: what every page must know of its estate.
#include <ranges>

#include "operations/assess/assessment_folder.h"
#include "operations/console/document_cache.h"
#include "operations/console/operations.h"
#include "operations/console/stored_json.h"
#include "operations/door/scope.h"
#include "operations/outcome.h"
#include "operations/review_items.h"
#include "operations/settings.h"
#include "report/assessment/assessment.h"

namespace landfall::operations {
namespace {
constexpr std::int64_t kLatestRunsShown = 5;

bool is_open_item(const ReviewItem& item) { return !item.acceptance; }

// For showing buttons. Policy is asked again when one is pressed.
void add_rights(const Call& call, const std::optional<control::Run>& run, Json& overview) {
  const control::Identity identity = call.caller.identity();
  Json may = Json::object();
  for (const Operation& operation : operation_table()) {
    const control::Decision decision = decide(*call.governance, facts_of(operation, identity, *call.governance, run));
    std::string name(operation.name);
    std::ranges::replace(name, ' ', '_');
    may[name] = decision.effect != control::Effect::kDeny;
    if (name == "approve") overview["why_not_approve"] = decision.reason;
  }
  overview.update({{"may", std::move(may)},
                   {"roles", control::names_of(roles_of(*call.governance, identity))},
                   {"ceiling", control::kDataClassNames.at(std::to_underlying(call.ceiling))},
                   {"approvers", call.governance->approvers | std::views::keys | std::ranges::to<std::vector>()}});
}

Json run_in_short(const control::Run& run) {
  return {{"id", run.id},
          {"state", to_string(run.state)},
          {"requester", run.requester},
          {"started", control::to_iso(run.started)}};
}

Result<Outcome> handle_estate_view(const Call& call) {
  control::Workspace& workspace = *call.workspace;
  const std::optional<control::Run> run = LF_TRY(workspace.store().latest_run());
  const bool is_configured = call.arguments.has(kSource) || !run;
  const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  const std::string page = std::format("{}/{}", assessment_folder(workspace), report::kPageDocument);
  Json overview = {{"name", workspace.estate()},
                   {"source", or_null(is_configured ? call.arguments.text(kSource) : run->source)},
                   {"target", or_null(is_configured ? call.arguments.text(kTarget) : run->target)},
                   {"assessed", !file_version(page).empty()},
                   {"busy", workspace.is_busy()},
                   {"run", nullptr},
                   {"runs", Json::array()}};
  if (run) {
    overview["run"] = run_in_short(*run);
    overview["run"]["open_items"] = std::ranges::count_if(LF_TRY(review_items(Migration(call, *run))), is_open_item);
  }
  for (const control::Run& each : LF_TRY(workspace.store().runs(kLatestRunsShown)))
    overview["runs"].push_back(run_in_short(each));
  add_rights(call, run, overview);
  return Outcome{.data = std::move(overview), .text = "Showed where the estate stands.\n"};
}

Result<Outcome> handle_items_view(const Call& call) {
  std::vector<ReviewItem> items = LF_TRY(review_items(LF_TRY(Migration::open(call))));
  if (call.arguments.has(kViewSearch))
    std::erase_if(items,
                  [&](const ReviewItem& item) { return !name_matches(item.name, call.arguments.text(kViewSearch)); });
  std::ranges::stable_partition(items, is_open_item);
  const auto describe = [&](std::size_t index) -> Json {
    const ReviewItem& item = items[index];
    return {{"name", item.name},     {"kind", item.kind},
            {"status", item.status}, {"reasons", item.reasons},
            {"hash", item.hash},     {"accepted_by", item.acceptance ? Json(item.acceptance->actor) : Json()}};
  };
  return Outcome{.data = page_of(items.size(), call.arguments.number(kViewPage).value_or(1), describe),
                 .text = "Showed the items left for review.\n"};
}

Result<Outcome> handle_console_stop(const Call& /*call*/) {
  return Outcome{.text = "Asked the console to stop its work.\n"};
}
}  // namespace

std::vector<Operation> estate_view_operations() {
  return {{.name = "console estate",
           .summary = "Where the estate stands, and what the caller may do in it",
           .parameters = {kSource, kTarget},
           .handler = handle_estate_view},
          {.name = "console items",
           .summary = "A page of the items that the run leaves for review, those not accepted first",
           .parameters = {kRun, kViewSearch, kViewPage},
           .handler = handle_items_view},
          {.name = "console stop",
           .summary = "Have the console stop its work in the estate",
           .action = control::Action::kBuild,
           .handler = handle_console_stop}};
}
}  // namespace landfall::operations

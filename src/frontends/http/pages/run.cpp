#include "control/run_state.h"
#include "frontends/http/core/offers.h"
#include "frontends/http/pages/handlers.h"
#include "frontends/http/pages/live.h"

namespace landfall::console {
namespace {
// What the state allows; `may` says what the person's roles do.
Json run_buttons(const Json& overview, const Job* latest) {
  using enum control::RunState;
  if (latest != nullptr && latest->wait() == nullptr)
    return {{"stop", latest->operation().action == control::Action::kBuild}};
  if (overview.at("busy") == true) return {{"elsewhere", true}};
  const control::RunState state = control::parse_run_state(state_of(overview)).value_or(kDiscarded);
  const bool is_loaded = is_before_cutover(state) && state >= kValidating;
  return {{"start", is_finished(state)},
          {"resume", state <= kPassed || state == kInvestigating || state == kRemediating},
          {"verify", is_loaded},
          {"repair", is_loaded},
          {"discard", state != kDiscarded && is_allowed(state, kDiscarded)}};
}

// An error's hint and a job's notes may quote rows, so they are for whoever began it.
Json own_remarks(const Exchange& exchange, const Job* job) {
  if (job == nullptr || !job->is_of(exchange.visitor().identity)) return {};
  const JobEnd* end = job->wait();
  Json own = {{"notes", job->meter().notes()}};
  if (end != nullptr && !end->outcome)
    own["failure"] = {{"message", end->outcome.error().message}, {"hint", end->outcome.error().hint}};
  return own;
}
}  // namespace

Result<Json> read_status(const Exchange& exchange) {
  Json status = LF_TRY(exchange.read("status", {{"run", exchange.request.query["run"]}}));
  for (const char* shown_elsewhere : {"objects", "findings", "notices", "unaccepted"}) status.erase(shown_elsewhere);
  return status;
}

Result<wire::Response> get_run(Exchange& exchange) {
  const Json& overview = *LF_TRY(exchange.overview());
  Json status = overview.at("run").is_null() ? Json() : LF_TRY(read_status(exchange));
  const bool is_latest = status.is_null() || status.at("run") == overview.at("run").at("id");
  const std::string state = status.is_null() ? "" : status.at("state").get<std::string>();
  const std::shared_ptr<Job> job = is_latest ? exchange.console.jobs.latest(exchange.estate) : nullptr;
  const std::string title = status.is_null() ? "Run" : "Run " + status.at("run").get<std::string>();
  Json data = {
      {"status", std::move(status)},
      {"is_latest", is_latest},
      {"live", live_view(job.get(), state)},
      {"can", is_latest ? run_buttons(overview, job.get()) : Json::object()},
      {"own", own_remarks(exchange, job.get())},
      {"events", is_latest ? Json(exchange.link("run/events?shown=" + run_signature(overview, job.get()))) : Json()}};
  return show_page(exchange, {"run", title, std::move(data), "run"});
}

Result<wire::Response> post_stop(Exchange& exchange) {
  LF_TRY(stop_work(exchange));
  return redirect_to(exchange.link("run"));
}
}  // namespace landfall::console

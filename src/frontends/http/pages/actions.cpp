// Every button that runs an operation: the form's fields are its arguments.
#include "frontends/http/pages/actions.h"

#include <re2/re2.h>

#include "frontends/http/core/offers.h"
#include "frontends/http/pages/handlers.h"
#include "frontends/http/pages/live.h"

namespace landfall::console {
namespace {
using namespace std::chrono_literals;

std::string action_name(const operations::Operation& operation) {
  std::string name(operation.name);
  std::ranges::replace(name, ' ', '-');
  return name;
}

wire::Response show_end(Exchange& exchange, const Job& job, const JobEnd& end) {
  std::string page = job.order().back;
  if (!end.outcome) {
    // A draft that fails its checks is kept, and its page has the faults and the text to mend.
    if (std::string draft;
        page == "review/drafts" && RE2::PartialMatch(end.outcome.error().message, R"(^draft (d\d+) failed)", &draft))
      return redirect_to(exchange.link(page + "/" + draft));
    return refuse(exchange, refusal_for(exchange, job),
                  {{"back", exchange.link(page)},
                   {"again", exchange.link("do/" + action_name(job.operation()))},
                   {"notes", job.meter().notes()}});
  }
  if (job.operation().name == "console convert") return redirect_to(exchange.link(page));
  if (page == "review/drafts") page += "/" + end.outcome->data.value("id", "");
  return redirect_to(exchange.link(page) + "?done=" + job.id());
}
}  // namespace

Result<wire::Response> await_job(Exchange& exchange, const Job& job, std::chrono::milliseconds patience) {
  if (const JobEnd* end = job.wait(patience)) return show_end(exchange, job, *end);
  LF_TRY(exchange.overview());
  const bool is_on_run_page = job.is_about_the_run() && exchange.console.jobs.latest(exchange.estate).get() == &job;
  return redirect_to(exchange.link(is_on_run_page ? "run" : "jobs/" + job.id()));
}

Result<wire::Response> post_action(Exchange& exchange) {
  const auto offer = std::ranges::find_if(offers(), [&](const Offer& each) {
    return each.kind != Offer::Kind::kRead && action_name(*each.operation) == exchange.item;
  });
  if (offer == offers().end()) return refuse(exchange, not_found());
  const auto job =
      LF_TRY(start_offer(exchange, *offer, LF_TRY(arguments_from_fields(exchange.form, offer->parameters))));
  return await_job(exchange, *job, offer->kind == Offer::Kind::kLongWork ? 300ms : 3000ms);
}

Result<wire::Response> get_job_page(Exchange& exchange) {
  const Json& overview = *LF_TRY(exchange.overview());
  const auto job = exchange.console.jobs.find(exchange.estate, exchange.item, exchange.visitor().identity);
  if (!job) return redirect_to(exchange.link("run"));
  if (const JobEnd* end = job->wait()) return show_end(exchange, *job, *end);
  const Json data = {{"live", live_view(job.get(), state_of(overview))},
                     {"purpose", job->operation().summary},
                     {"events", exchange.link("jobs/" + job->id() + "/events")}};
  return show_page(exchange, {"job", "Working", data});
}
}  // namespace landfall::console

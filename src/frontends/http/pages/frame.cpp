#include "frontends/http/pages/frame.h"

#include "base/http/url.h"
#include "base/percent.h"
#include "frontends/http/pages/assets.h"
#include "frontends/http/pages/standing.h"
#include "report/html.h"

namespace landfall {
std::span<const EmbeddedFile> console_templates();
}

namespace landfall::console {
namespace {
struct Tab {
  std::string_view page;  // a section's first has the section's own path
  std::string_view label;
  std::string_view section_label;
};

constexpr auto kTabs = std::to_array<Tab>({
    {"assessment", "Work left", "Assessment"},
    {"assessment/objects", "Objects"},
    {"assessment/risk", "Risk and personal data"},
    {"assessment/lineage", "Lineage"},
    {"assessment/plan", "Waves and cost"},
    {"run", "", "Run"},
    {"review", "Code", "Review"},
    {"review/drafts", "Drafts"},
    {"review/application", "Application"},
    {"verification", "Findings and tables", "Verification"},
    {"verification/types", "Type choices"},
    {"approvals", "", "Approvals"},
    {"governance", "Policy", "Governance"},
    {"governance/audit", "Audit log"},
    {"governance/registry", "Registry"},
    {"governance/incidents", "Incidents"},
    {"governance/letters", "Dead letters"},
    {"governance/evaluations", "Evaluations"},
    {"governance/assistant", "Assistant"},
});

std::string_view section_of(std::string_view page) { return page.substr(0, page.find('/')); }

void add_navigation(const Exchange& exchange, std::string_view current, Json& view) {
  view.update({{"sections", Json::array()}, {"tabs", Json::array()}});
  for (const auto& [page, label, section_label] : kTabs) {
    const bool is_open = section_of(page) == section_of(current);
    if (!section_label.empty())
      view["sections"].push_back({{"href", exchange.link(page)}, {"label", section_label}, {"current", is_open}});
    if (is_open && !label.empty())
      view["tabs"].push_back({{"href", exchange.link(page)}, {"label", label}, {"current", page == current}});
  }
}

// Only whoever began a job sees its result.
Json finished_action(const Exchange& exchange) {
  const auto job =
      exchange.console.jobs.find(exchange.estate, exchange.request.query["done"], exchange.visitor().identity);
  const JobEnd* end = job ? job->wait() : nullptr;
  if (end == nullptr || !end->outcome) return {};
  const auto& outcome = *end->outcome;
  return {{"line", job->operation().name == "ask" ? "" : outcome.text.substr(0, outcome.text.find('\n'))},
          {"is_good", outcome.verdict == operations::Verdict::kDone},
          {"result", outcome.data}};
}

wire::Response framed(const Exchange& exchange, Page page) {
  Json& view = page.data;
  view["title"] = page.title;
  view["version"] = assets_version();
  if (const auto& visitor = exchange.signed_in)
    view.update({{"csrf", visitor->csrf}, {"person", visitor->identity.name}});
  Json outer = {{"content", render_part(page.body, view)}};
  for (const char* name : {"title", "version", "csrf", "person", "estate", "standing", "sections", "tabs", "done"})
    outer[name] = std::move(view[name]);
  return {.status = page.status, .type = "text/html; charset=utf-8", .body = render_part("frame", outer)};
}

// Without `done`, whose notice is for the first view only.
std::string query_text(const wire::Fields& query) {
  std::string text;
  for (const auto& [name, value] : query.values) {
    if (name != "done") text += (text.empty() ? "?" : "&") + http::form_encode({{name, value}});
  }
  return text;
}

std::string query_with(wire::Fields query, const std::string& name, const std::string& value) {
  query.values.erase(name);
  query.values.emplace(name, value);
  return query_text(query);
}
}  // namespace

std::string render_part(std::string_view name, const Json& data) {
  static const report::Templates kTemplates(console_templates());
  return kTemplates.render(data, std::format("console_{}", name));
}

Result<wire::Response> show_page(Exchange& exchange, Page page) {
  if (!exchange.estate.empty()) {
    const Json& overview = *LF_TRY(exchange.overview());
    page.data.update({{"base", exchange.link("")},
                      {"estate", overview},
                      {"may", overview.at("may")},
                      {"standing", standing_of(overview)},
                      {"done", finished_action(exchange)}});
    add_navigation(exchange, page.tab, page.data);
  }
  return framed(exchange, std::move(page));
}

wire::Response refuse(Exchange& exchange, const Refusal& refusal, Json more) {
  if (exchange.is_api()) return json_response(refusal.to_json(), refusal.status);
  if (refusal.status == 404) {
    exchange.estate.clear();
    more = Json::object();
  }
  std::string title = refusal.status == 404 ? "Not found" : "That did not work";
  if (refusal.status == 403) title = "Not allowed";
  if (refusal.status == 409) title = refusal.question.empty() ? "Not yet" : "Read this first";
  more.update(refusal.to_json());
  const Page page{"refusal", title, std::move(more), "", refusal.status};
  return show_page(exchange, page).value_or(framed(exchange, page));
}

wire::Response sign_in_page(Exchange& exchange, int status, std::string_view problem) {
  const bool can_return = exchange.request.method == "GET" && exchange.request.path.starts_with("/estates/");
  const Json data = {{"by_provider", exchange.console.provider != nullptr},
                     {"back", percent_encode(can_return ? exchange.request.path : "/")},
                     {"problem", problem}};
  return framed(exchange, {"sign_in", "Sign in", data, "", status});
}

void add_pager(const Exchange& exchange, Json& list, const std::string& parameter) {
  const std::size_t page = list.at("page");
  const std::size_t pages = list.at("pages");
  const auto link = [&](bool exists, std::size_t number) {
    return exists ? Json(query_with(exchange.request.query, parameter, std::to_string(number))) : Json();
  };
  list.update({{"previous", link(page > 1, page - 1)}, {"next", link(page < pages, page + 1)}, {"is_long", pages > 1}});
}

std::string own_page(const Exchange& exchange) {
  return percent_encode(exchange.request.path, "/").substr(exchange.link("").size()) +
         query_text(exchange.request.query);
}

Json choices_of(std::span<const std::string_view> choices, std::string_view chosen) {
  Json options = Json::array();
  for (const std::string_view choice : choices) options.push_back({{"value", choice}, {"chosen", choice == chosen}});
  return options;
}
}  // namespace landfall::console

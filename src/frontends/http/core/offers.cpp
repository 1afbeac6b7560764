#include "frontends/http/core/offers.h"

#include <ranges>

#include "base/strings.h"

namespace landfall::console {
namespace {
using enum Offer::Kind;
using operations::Parameter;
using operations::ValueType;

constexpr Parameter kTypedAnswer{"typed", ValueType::kText, "ID", "A person's answer to the question: the run's id"};
constexpr Parameter kSeenHash{"seen", ValueType::kText, "HASH",
                              "What they were shown: the verification's hash, or the `seen` of a 409"};

struct Allowed {
  std::string_view operation;
  std::vector<std::string_view> parameters;
  Offer::Kind kind = kRead;
  std::string_view page;
};

std::vector<Allowed> allowed_operations() {
  return {
      {"console estate"},
      {"assess", {"jobs"}, kLongWork, "assessment"},
      {"console assessment", {"part"}},
      {"console objects", {"search", "status", "page"}},
      {"console listing", {"name"}},
      {"console lineage", {"search", "focus", "depth"}},
      {"impact", {"name"}},
      {"wave list"},
      {"wave hold", {"wave"}, kAction, "assessment/plan"},
      {"wave open", {"wave"}, kAction, "assessment/plan"},
      {"runs", {"limit"}},
      {"status", {"run"}},
      {"migrate", {"resume", "wave", "until", "jobs"}, kLongWork, "run"},
      {"verify", {"jobs"}, kLongWork, "run"},
      {"repair", {"jobs"}, kLongWork, "run"},
      {"discard", {"run", "accept_losses"}, kAsks, "run"},
      {"console convert", {}, kAction, "review"},
      {"console code", {"search", "status", "page", "object"}},
      {"console application"},
      {"review", {"run"}},
      {"review show", {"draft", "run"}},
      {"propose_rewrite", {"object", "sql", "note"}, kAction, "review/drafts"},
      {"review accept", {"draft", "reason"}, kAction, "review/drafts"},
      {"review reject", {"draft", "reason"}, kAction, "review/drafts"},
      {"console items", {"run", "search", "page"}},
      {"accept", {"items", "hash"}, kAction, "review"},
      {"report", {"run"}},
      {"console verification", {"run", "part", "table", "page", "findings_page"}},
      {"approval request", {"run"}, kAction, "approvals"},
      {"approve", {"run", "statement", "signature"}, kAsks, "approvals"},
      {"cutover", {"run", "jobs"}, kAction, "approvals"},
      {"rollback", {"run", "accept_losses"}, kAsks, "approvals"},
      {"policy explain", {"as", "run"}},
      {"audit list", {"limit"}},
      {"audit verify"},
      {"registry list"},
      {"incidents", {"limit"}},
      {"letters list"},
      {"letters replay", {"run"}, kAction, "governance/letters"},
      {"eval list"},
      {"ask", {"question", "run"}, kAction, "governance/assistant"},
      {"metrics"},
  };
}

bool reaches_outside(const Parameter& parameter) {
  using enum ValueType;
  return std::ranges::contains(std::array{kPath, kLocation, kConnection, kReference}, parameter.type);
}

std::string take_text(operations::Arguments& arguments, const Parameter& parameter) {
  std::string text = arguments.text(parameter);
  arguments.values.erase(std::string(parameter.name));
  return text;
}

// A browser sends each line end of a text area as CR LF.
std::string with_plain_line_ends(std::string text) {
  std::erase(text, '\r');
  return text;
}
}  // namespace

std::string Offer::path() const {
  std::string path(operation->name);
  std::ranges::replace(path, ' ', '/');
  return path;
}

std::span<const Offer> offers() {
  static const std::vector<Offer> kOffers = [] {
    std::vector<Offer> all;
    for (const auto& [name, parameters, kind, page] : allowed_operations()) {
      const operations::Operation* operation = operations::find_operation(name);
      if (operation == nullptr) continue;
      Offer& offer = all.emplace_back(operation, std::vector<Parameter>(), kind, page);
      for (const Parameter& parameter : operation->parameters) {
        const bool is_listed = std::ranges::contains(parameters, parameter.name) || parameter.name == "request_id";
        if (is_listed && !reaches_outside(parameter)) offer.parameters.push_back(parameter);
      }
      if (kind == kAsks) offer.parameters.insert(offer.parameters.end(), {kTypedAnswer, kSeenHash});
    }
    return all;
  }();
  return kOffers;
}

Result<operations::Arguments> arguments_from_fields(const wire::Fields& fields, std::span<const Parameter> parameters) {
  operations::Arguments arguments;
  for (const auto& [name, value] : fields.values) {
    const auto parameter = std::ranges::find(parameters, name, &Parameter::name);
    if (parameter == parameters.end()) {
      const std::string names = join(parameters | std::views::transform(&Parameter::name), ", ");
      return with_hint(fail(Failure::kBadInput, "the request has a field that is no argument"),
                       names.empty() ? "It takes none." : std::format("The arguments are: {}.", names));
    }
    if (parameter->shape == operations::Shape::kOne && fields.values.count(name) > 1)
      return fail(Failure::kBadInput, "\"{}\" is given twice", name);
    if (!value.empty()) arguments.values[name].push_back(with_plain_line_ends(value));
  }
  return arguments;
}

Result<std::shared_ptr<Job>> start_offer(const Exchange& exchange, const Offer& offer,
                                         operations::Arguments arguments) {
  JobOrder order{.estate = exchange.estate,
                 .identity = exchange.visitor().identity,
                 .confirmation = {take_text(arguments, kTypedAnswer), take_text(arguments, kSeenHash)},
                 .back = std::string(offer.page)};
  order.step = LF_TRY(exchange.step(offer.operation->name, std::move(arguments)));
  return exchange.console.jobs.start(std::move(order));
}

Result<> stop_work(const Exchange& exchange) {
  LF_TRY(exchange.read("console stop"));
  const std::shared_ptr<Job> job = exchange.console.jobs.latest(exchange.estate);
  if (!job || job->wait() != nullptr) return fail(Failure::kDenied, "the console is doing nothing in this estate");
  if (job->operation().action != control::Action::kBuild)
    return fail(Failure::kDenied, "{} cannot be stopped from the console", job->operation().name);
  job->stop();
  return {};
}
}  // namespace landfall::console

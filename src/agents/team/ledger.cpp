#include "agents/team/ledger.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <ranges>

#include "base/quantities.h"
#include "base/stopwatch.h"

namespace landfall::agents {
namespace {
constexpr std::uint64_t kMostOutput = 16'000;
constexpr std::uint64_t kLeastOutput = 256;
constexpr double kTokensPerPrice = 1e6;

// A tokenizer may do worse than the estimate, so the ceiling allows for a token in every two bytes.
constexpr std::uint64_t with_margin(std::uint64_t estimate) { return 2 * estimate; }

Json cost_json(const std::optional<double>& cost) { return cost ? Json(std::round(*cost * 1e6) / 1e6) : Json(); }
}  // namespace

Result<Price> parse_price(std::string_view text) {
  std::vector<double> parts;
  bool is_sound = true;
  for (const auto part : text | std::views::split('/')) {
    const char* const end = std::to_address(part.end());
    const auto [last, error] = std::from_chars(std::to_address(part.begin()), end, parts.emplace_back());
    is_sound = is_sound && error == std::errc() && last == end && std::isfinite(parts.back()) && parts.back() >= 0;
  }
  if (is_sound && parts.size() == 2) return Price{parts[0], parts[1], parts[0], parts[0]};
  if (is_sound && parts.size() == 4) return Price{parts[0], parts[1], parts[2], parts[3]};
  return fail(Failure::kBadInput, "a price must be INPUT/OUTPUT or INPUT/OUTPUT/CACHE_READ/CACHE_WRITE, such as 3/15");
}

Result<Reply> Ledger::call(std::string_view role, Model& model, Prompt prompt, const std::stop_token& stop) {
  if (failures_in_a_row_[model.name()] >= kFailuresThatOpenBreaker) {
    return fail(Failure::kDenied, "{} failed {} times in a row, and is not called again", model.name(),
                kFailuresThatOpenBreaker);
  }
  const std::uint64_t estimate = model.estimate(prompt);
  const std::uint64_t committed = spent() + with_margin(estimate);
  if (committed + kLeastOutput > ceiling_)
    return fail(Failure::kDenied, "the ceiling of {} leaves no room for another call", counted(ceiling_, "token"));
  prompt.most_output = std::min(kMostOutput, ceiling_ - committed);

  const Stopwatch stopwatch;
  Result<Reply> reply = model.complete(prompt, stop);
  Account& entry = account(role, model);
  entry.seconds += stopwatch.seconds();
  ++entry.calls;
  if (!reply) {
    count_failure(role, model);
    return reply;
  }
  Usage usage = reply->usage;
  if (usage.all_input() == 0) {
    usage = {.input = estimate, .output = std::max(usage.output, estimate_tokens(to_text(reply->as_received).size()))};
    entry.is_estimated = true;
  }
  entry.usage.input += usage.input;
  entry.usage.cache_written += usage.cache_written;
  entry.usage.cache_read += usage.cache_read;
  entry.usage.output += usage.output;
  entry.peak_context = std::max(entry.peak_context, usage.all_input());
  return reply;
}

void Ledger::count_failure(std::string_view role, const Model& model) {
  ++account(role, model).failures;
  ++failures_in_a_row_[model.name()];
}

std::uint64_t Ledger::spent() const {
  return std::ranges::fold_left(accounts_, std::uint64_t{0},
                                [](std::uint64_t sum, const Account& each) { return sum + each.usage.total(); });
}

Json Ledger::describe() const {
  Json roles = Json::array();
  Account all;
  std::optional<double> total_cost = 0.0;
  for (const Account& each : accounts_) {
    const std::optional<double> cost = cost_of(each);
    total_cost = cost && total_cost ? std::optional(*total_cost + *cost) : std::nullopt;
    all.calls += each.calls;
    all.usage.input += each.usage.all_input();
    all.peak_context = std::max(all.peak_context, each.peak_context);
    roles.push_back({{"role", each.role},
                     {"model", each.model},
                     {"calls", each.calls},
                     {"failures", each.failures},
                     {"input_tokens", each.usage.all_input()},
                     {"cache_read_tokens", each.usage.cache_read},
                     {"cache_written_tokens", each.usage.cache_written},
                     {"output_tokens", each.usage.output},
                     {"peak_context", each.peak_context},
                     {"estimated", each.is_estimated},
                     {"seconds", each.seconds},
                     {"cost", cost_json(cost)},
                     {"cost_text", cost ? std::format("{:.4f}", *cost) : "no price"}});
  }
  return {{"tokens", spent()},        {"input_tokens", all.usage.input},  {"token_ceiling", ceiling_},
          {"calls", all.calls},       {"peak_context", all.peak_context}, {"cost", cost_json(total_cost)},
          {"roles", std::move(roles)}};
}

void Ledger::restore(const Json& described) {
  accounts_.clear();
  for (const Json& each : described.at("roles")) {
    Usage usage{.cache_written = each.at("cache_written_tokens"),
                .cache_read = each.at("cache_read_tokens"),
                .output = each.at("output_tokens")};
    usage.input = each.at("input_tokens").get<std::uint64_t>() - usage.all_input();
    accounts_.push_back({each.at("role"), each.at("model"), each.at("calls"), each.at("failures"), usage,
                         each.at("peak_context"), each.at("estimated"), each.at("seconds")});
  }
}

Account& Ledger::account(std::string_view role, const Model& model) {
  const std::string name = model.name();
  const auto found =
      std::ranges::find_if(accounts_, [&](const Account& each) { return each.role == role && each.model == name; });
  return found != accounts_.end() ? *found : accounts_.emplace_back(std::string(role), name);
}

std::optional<double> Ledger::cost_of(const Account& account) const {
  const auto found = prices_.find(account.model);
  if (found == prices_.end()) return std::nullopt;
  const auto part = [](std::uint64_t tokens, double price) { return static_cast<double>(tokens) * price; };
  const Price& price = found->second;
  const Usage& usage = account.usage;
  return (part(usage.input, price.input) + part(usage.output, price.output) + part(usage.cache_read, price.cache_read) +
          part(usage.cache_written, price.cache_written)) /
         kTokensPerPrice;
}
}  // namespace landfall::agents

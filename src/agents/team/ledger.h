// Every call to a model goes through the ledger, which holds it to the token ceiling, counts what it used, and stops
// calling a model that keeps failing.
#pragma once
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "agents/model/model.h"

namespace landfall::agents {
inline constexpr std::uint64_t kDefaultTokenCeiling = 400'000;
inline constexpr int kFailuresThatOpenBreaker = 3;

// For a million tokens.
struct Price {
  double input = 0;
  double output = 0;
  double cache_read = 0;
  double cache_written = 0;
};
// "INPUT/OUTPUT", or "INPUT/OUTPUT/CACHE_READ/CACHE_WRITE". With two, cached input costs what other input does.
[[nodiscard]] Result<Price> parse_price(std::string_view text);

// What one model has used in one role.
struct Account {
  std::string role;
  std::string model;
  std::uint64_t calls = 0;
  std::uint64_t failures = 0;
  Usage usage;
  std::uint64_t peak_context = 0;
  bool is_estimated = false;  // the provider did not count some call
  double seconds = 0;
};

class Ledger {
 public:
  using Prices = std::map<std::string, Price, std::less<>>;  // by `Model::name`

  Ledger(std::uint64_t ceiling, Prices prices) : ceiling_(ceiling), prices_(std::move(prices)) {}

  // Sets the prompt's limit of output. Denies, with no call, one that might pass the ceiling or whose breaker is open.
  [[nodiscard]] Result<Reply> call(std::string_view role, Model& model, Prompt prompt, const std::stop_token& stop);
  // For a reply that arrived but is of no use.
  void count_failure(std::string_view role, const Model& model);
  void count_success(const Model& model) { failures_in_a_row_.erase(model.name()); }

  [[nodiscard]] std::uint64_t spent() const;
  // The totals, and "roles". A cost is null without a price.
  [[nodiscard]] Json describe() const;
  // Takes up the accounts of an earlier `describe`. Breakers start closed.
  void restore(const Json& described);

 private:
  Account& account(std::string_view role, const Model& model);
  [[nodiscard]] std::optional<double> cost_of(const Account& account) const;

  std::uint64_t ceiling_;
  Prices prices_;
  std::vector<Account> accounts_;
  std::map<std::string, int> failures_in_a_row_;
};
}  // namespace landfall::agents

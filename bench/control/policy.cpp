// One decision in an estate of 1,000 members and 100 rules, of which none applies, so that all are tried.
#include "control/policy.h"

#include <benchmark/benchmark.h>

#include <format>

namespace landfall::control {
namespace {
void policy_decision(benchmark::State& state) {
  Governance governance;
  for (std::size_t member = 0; member < 1000; ++member)
    governance.members[std::format("person{}@example.org", member)].set(member % kRoleNames.size());
  for (int rule = 0; rule < 100; ++rule) {
    governance.rules.push_back({.name = std::format("rule{}", rule),
                                .effect = static_cast<Effect>(rule % 3),
                                .operations = {"discard", "repair", "verify"},
                                .states = {RunState::kApproved}});
  }
  const Identity identity{.name = "person498@example.org", .groups = {"dbas", "on-call", "europe"}};
  while (state.KeepRunning())
    benchmark::DoNotOptimize(
        decide(governance, {identity, "verify", Action::kBuild, DataClass::kMetadata, RunState::kFailed}));
}
BENCHMARK(policy_decision);
}  // namespace
}  // namespace landfall::control

// What the registry's agents have found about a run. It is shown with the evidence, and decides nothing.
#pragma once
#include "base/json.h"
#include "control/registry.h"
#include "operations/migration.h"

namespace landfall::operations {
struct Advice {
  std::string object;  // may be empty
  std::string message;
  bool is_warning = false;
};

// With no provider, the run's log says so, once.
[[nodiscard]] Result<std::vector<control::Offer>> find_providers(const Migration& migration,
                                                                 std::string_view capability);
// For what a run cannot do without. Only built-in agents can offer such a capability.
[[nodiscard]] Result<> require_provider(const Migration& migration, std::string_view capability);

// In place of what was kept for that capability.
[[nodiscard]] Result<> keep_advice(const Migration& migration, const control::Offer& offer,
                                   std::span<const Advice> advice);
// An array, each with its capability, agent, severity, object and message; warnings first.
[[nodiscard]] Result<Json> all_advice(const Migration& migration);
}  // namespace landfall::operations

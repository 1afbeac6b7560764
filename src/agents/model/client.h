// A model behind a provider's HTTP API.
#pragma once
#include <chrono>
#include <memory>
#include <span>
#include <string>

#include "agents/model/wire.h"

namespace landfall::agents {
struct Provider {
  std::string_view name;
  const Wire& (*wire)();
  std::string_view url;
  std::string_view key_variable;  // empty if it needs no key
};

// From "PROVIDER:MODEL".
[[nodiscard]] Result<const Provider*> find_provider(std::string_view model);

struct Endpoint {
  std::string model;  // "PROVIDER:MODEL"
  std::string url;    // empty: the provider's own
  std::string key;    // empty: the provider's variable, which is sent to no other URL than the provider's own
  std::chrono::milliseconds first_pause = std::chrono::seconds(1);  // before a retry; it doubles
};

// Checks the endpoint, but sends nothing. A call is tried up to four times while its failure may pass.
[[nodiscard]] Result<std::unique_ptr<Model>> open_model(Endpoint endpoint);
}  // namespace landfall::agents

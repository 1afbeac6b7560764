// The services' side of the two wire formats.
#pragma once
#include "agents/scripted/server.h"

namespace landfall::agents {
struct ServedFormat {
  std::string_view path;
  // Fails, or throws Json::exception, for a request that the service would reject.
  Result<Heard> (*read)(const Json& request);
  Json (*write)(const Scripted& answer, std::uint64_t input_tokens, std::uint64_t output_tokens);
};

std::span<const ServedFormat> served_formats();
}  // namespace landfall::agents

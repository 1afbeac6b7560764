// Requests that came with an id, so that one which is sent again has no second effect.
#pragma once
#include "control/store.h"

namespace landfall::control {
struct Request {
  std::string actor;
  std::string id;
  std::string hash;  // of the operation and its arguments
  std::string answer;
};

[[nodiscard]] Result<std::optional<Request>> find_request(Store& store, const std::string& actor,
                                                          const std::string& id);
[[nodiscard]] Result<> put_request(Store& store, const Request& request);
}  // namespace landfall::control

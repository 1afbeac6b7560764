// The headers that repeat a message's version, method and name.
#pragma once
#include "base/json.h"
#include "frontends/wire/message.h"

namespace landfall::mcp {
// Whether the headers or the body name a version that has no handshake, or one that is not known.
bool claims_statelessness(const wire::Request& request, const Json& message);
// The error for a stateless request whose headers are missing or disagree with it; null if they are right.
Json check_headers(const wire::Request& request, const Json& message);
}  // namespace landfall::mcp

#pragma once
#include "base/json.h"
#include "control/clock.h"
#include "control/identity.h"
#include "frontends/http/core/options.h"

namespace landfall::console {
// Who an OpenID Connect ID token names. Denies unless one of `keys`, a JWK set, signed it for this client and this
// sign-in, and it is in force. No error quotes the token.
[[nodiscard]] Result<control::Identity> check_id_token(const std::string& token, const Json& keys,
                                                       const OidcOptions& options, const std::string& nonce,
                                                       control::Instant now);
}  // namespace landfall::console

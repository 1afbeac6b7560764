// Signing in through an OpenID Connect provider: the authorization code flow, with PKCE.
#pragma once
#include <memory>

#include "base/http/client.h"
#include "control/identity.h"
#include "frontends/http/core/options.h"
#include "frontends/wire/message.h"

namespace landfall::console {
// A sign-in's state, nonce and verifier all follow from a random `seed` in the browser's cookie, so the server keeps
// nothing for one that is never finished. Safe from any thread.
class OidcProvider {
 public:
  // Reads the provider's description. `callback` is the URL to which it sends people back.
  [[nodiscard]] static Result<std::unique_ptr<OidcProvider>> discover(const OidcOptions& options, std::string callback);

  [[nodiscard]] std::string sign_in_url(const std::string& seed) const;
  // `query` is that of the callback.
  [[nodiscard]] Result<control::Identity> finish(const std::string& seed, const wire::Fields& query);

 private:
  [[nodiscard]] std::string derive(std::string_view purpose, const std::string& seed) const;
  [[nodiscard]] Result<std::string> redeem(const std::string& seed, const std::string& code);

  OidcOptions options_;
  std::string callback_;
  std::string client_secret_;
  std::string pepper_;
  std::string authorization_endpoint_;
  std::string token_endpoint_;
  std::string keys_endpoint_;
  http::Client client_;
};
}  // namespace landfall::console

#include "frontends/http/access/oidc.h"

#include <sodium.h>

#include "base/http/url.h"
#include "base/percent.h"
#include "base/secret.h"
#include "base/sha256.h"
#include "frontends/http/access/id_token.h"
#include "operations/console/secrets.h"

namespace landfall::console {
namespace {
std::string to_base64(std::string_view bytes, int variant) {
  std::string text(sodium_base64_encoded_len(bytes.size(), variant), '\0');
  return sodium_bin2base64(text.data(), text.size(), reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(),
                           variant);
}

std::string challenge_for(std::string_view verifier) {
  std::string digest(crypto_hash_sha256_BYTES, '\0');
  crypto_hash_sha256(reinterpret_cast<unsigned char*>(digest.data()),
                     reinterpret_cast<const unsigned char*>(verifier.data()), verifier.size());
  return to_base64(digest, sodium_base64_VARIANT_URLSAFE_NO_PADDING);
}

// What the provider says is never quoted, since it may repeat the code or the secret.
Result<Json> ask_provider(http::Client& client, http::Request request, std::string_view subject) {
  LF_TRY(http::parse_url_for_secrets(request.url));
  request.time_limit = std::chrono::seconds(10);
  request.largest_reply = std::size_t{256} << 10;
  request.headers.emplace_back("Accept", "application/json");
  const http::Reply reply = LF_TRY(client.send(request));
  Json answer = Json::parse(reply.body, nullptr, false);
  if (reply.succeeded() && answer.is_object()) return answer;
  return fail(Failure::kFailed, "the identity provider did not give {}: HTTP status {}", subject, reply.status);
}

Result<std::string> endpoint_of(const Json& description, const char* name) {
  const Json url = description.value(name, Json());
  if (!url.is_string()) return fail(Failure::kBadInput, "the identity provider's description has no {}", name);
  LF_TRY(http::parse_url_for_secrets(url.get<std::string>()));
  return url.get<std::string>();
}
}  // namespace

Result<std::unique_ptr<OidcProvider>> OidcProvider::discover(const OidcOptions& options, std::string callback) {
  auto provider = std::make_unique<OidcProvider>();
  provider->options_ = options;
  provider->callback_ = std::move(callback);
  provider->pepper_ = operations::random_secret();
  if (!options.secret.empty()) {
    const Secret secret = LF_TRY(read_secret(options.secret, "--oidc-secret"));
    if (secret.text.empty()) return fail(Failure::kBadInput, "there is no client secret in {}", secret.origin);
    provider->client_secret_ = secret.text;
  }
  const std::string url =
      options.issuer + (options.issuer.ends_with('/') ? "" : "/") + ".well-known/openid-configuration";
  const Json description = LF_TRY(ask_provider(provider->client_, {.url = url}, "its description"));
  if (description.value("issuer", Json()) != options.issuer) {
    return with_hint(fail(Failure::kBadInput, "the identity provider calls itself by another issuer"),
                     "Give --oidc-issuer exactly as its description spells it, final slash included.");
  }
  provider->authorization_endpoint_ = LF_TRY(endpoint_of(description, "authorization_endpoint"));
  provider->token_endpoint_ = LF_TRY(endpoint_of(description, "token_endpoint"));
  provider->keys_endpoint_ = LF_TRY(endpoint_of(description, "jwks_uri"));
  return provider;
}

std::string OidcProvider::derive(std::string_view purpose, const std::string& seed) const {
  return sha256(std::format("{} {} {}", purpose, seed, pepper_));
}

std::string OidcProvider::sign_in_url(const std::string& seed) const {
  return authorization_endpoint_ + (authorization_endpoint_.contains('?') ? "&" : "?") +
         http::form_encode({{"response_type", "code"},
                            {"client_id", options_.client},
                            {"redirect_uri", callback_},
                            {"scope", "openid email profile"},
                            {"state", derive("state", seed)},
                            {"nonce", derive("nonce", seed)},
                            {"code_challenge", challenge_for(derive("verifier", seed))},
                            {"code_challenge_method", "S256"}});
}

Result<std::string> OidcProvider::redeem(const std::string& seed, const std::string& code) {
  const std::string form = http::form_encode({{"grant_type", "authorization_code"},
                                              {"code", code},
                                              {"redirect_uri", callback_},
                                              {"client_id", options_.client},
                                              {"code_verifier", derive("verifier", seed)}});
  http::Request request{.method = "POST",
                        .url = token_endpoint_,
                        .headers = {{"Content-Type", "application/x-www-form-urlencoded"}},
                        .body = form};
  if (!client_secret_.empty()) {
    const std::string pair = percent_encode(options_.client) + ":" + percent_encode(client_secret_);
    request.headers.emplace_back("Authorization", "Basic " + to_base64(pair, sodium_base64_VARIANT_ORIGINAL));
  }
  const Json token = LF_TRY(ask_provider(client_, std::move(request), "a token")).value("id_token", Json());
  if (token.is_string()) return token.get<std::string>();
  return fail(Failure::kDenied, "the identity provider gave no ID token");
}

Result<control::Identity> OidcProvider::finish(const std::string& seed, const wire::Fields& query) {
  if (seed.empty() || !operations::is_same_secret(query["state"], derive("state", seed)))
    return fail(Failure::kDenied, "this sign-in did not begin in this browser, or took too long");
  if (query["code"].empty() || (!query["iss"].empty() && query["iss"] != options_.issuer))
    return fail(Failure::kDenied, "the identity provider did not sign you in");
  const std::string token = LF_TRY(redeem(seed, query["code"]));
  // Fetched for each sign-in, so that a key that is withdrawn stops working at once.
  const Json keys = LF_TRY(ask_provider(client_, {.url = keys_endpoint_}, "its keys"));
  return check_id_token(token, keys, options_, derive("nonce", seed), control::now());
}
}  // namespace landfall::console

#include "frontends/http/access/id_token.h"

#include <cjose/cjose.h>

#include <memory>

#include "base/strings.h"
#include "control/policy.h"
#include "operations/console/secrets.h"
#include "operations/console/tokens.h"

namespace landfall::console {
namespace {
constexpr double kClockSkewSeconds = 60;
constexpr std::size_t kLongestToken = std::size_t{64} << 10;

std::unexpected<Error> bad_token(std::string_view fault) {
  return fail(Failure::kDenied, "the identity provider's token {}", fault);
}

// The token's own header chooses the algorithm, so only those with a public key will do.
std::string_view key_type_for(std::string_view algorithm) {
  if (is_one_of(algorithm, {"RS256", "RS384", "RS512", "PS256", "PS384", "PS512"})) return "RSA";
  return is_one_of(algorithm, {"ES256", "ES384", "ES512"}) ? "EC" : "";
}

std::optional<Json> claims_signed_by(const std::string& token, const Json& key) {
  const std::unique_ptr<cjose_jws_t, decltype(&cjose_jws_release)> signed_token(
      cjose_jws_import(token.data(), token.size(), nullptr), cjose_jws_release);
  if (!signed_token || !key.is_object() || key.value("use", Json("sig")) != "sig") return std::nullopt;
  const char* algorithm = cjose_header_get(cjose_jws_get_protected(signed_token.get()), CJOSE_HDR_ALG, nullptr);
  if (algorithm == nullptr || key_type_for(algorithm).empty()) return std::nullopt;
  if (key.value("kty", Json()) != key_type_for(algorithm) || key.value("alg", Json(algorithm)) != algorithm)
    return std::nullopt;
  const std::string key_text = to_text(key);
  const std::unique_ptr<cjose_jwk_t, decltype(&cjose_jwk_release)> imported(
      cjose_jwk_import(key_text.data(), key_text.size(), nullptr), cjose_jwk_release);
  std::uint8_t* payload = nullptr;
  std::size_t size = 0;
  if (!imported || !cjose_jws_verify(signed_token.get(), imported.get(), nullptr) ||
      !cjose_jws_get_plaintext(signed_token.get(), &payload, &size, nullptr))
    return std::nullopt;
  return Json::parse(payload, payload + size, nullptr, false);
}

Result<Json> verified_claims(const std::string& token, const Json& keys) {
  if (token.size() > kLongestToken) return bad_token("is too long");
  for (const Json& key : keys.value("keys", Json::array())) {
    if (std::optional<Json> claims = claims_signed_by(token, key); claims && claims->is_object())
      return *std::move(claims);
  }
  return bad_token("is not signed by any of its keys");
}

// A claim may hold one text or a list of them.
std::vector<std::string> texts_of(const Json& claim) {
  std::vector<std::string> texts;
  for (const Json& item : claim) {
    if (item.is_string()) texts.push_back(item.get<std::string>());
  }
  return texts;
}

Result<> check_claims(Json& claims, const OidcOptions& options, const std::string& nonce, double now) {
  if (claims["iss"] != options.issuer) return bad_token("is from another issuer");
  const std::vector<std::string> audience = texts_of(claims["aud"]);
  const bool needs_party = audience.size() > 1 || !claims["azp"].is_null();
  if (!std::ranges::contains(audience, options.client) || (needs_party && claims["azp"] != options.client))
    return bad_token("is for another client");
  if (!claims["exp"].is_number() || claims["exp"].get<double>() + kClockSkewSeconds < now)
    return bad_token("has expired");
  for (const char* start : {"iat", "nbf"}) {
    if (claims[start].is_number() && claims[start].get<double>() - kClockSkewSeconds > now)
      return bad_token("is not yet in force");
  }
  if (!claims["nonce"].is_string() || !operations::is_same_secret(claims["nonce"].get<std::string>(), nonce))
    return bad_token("is from another sign-in");
  return {};
}
}  // namespace

Result<control::Identity> check_id_token(const std::string& token, const Json& keys, const OidcOptions& options,
                                         const std::string& nonce, control::Instant now) {
  Json claims = LF_TRY(verified_claims(token, keys));
  LF_TRY(check_claims(claims, options, nonce, static_cast<double>(now)));
  const std::string name = claims[options.name_claim].is_string() ? claims[options.name_claim].get<std::string>() : "";
  if (name.empty()) return bad_token(std::format("has no claim \"{}\"", options.name_claim));
  if (options.name_claim == "email" && claims["email_verified"] != true && claims["email_verified"] != "true")
    return bad_token("does not say that the email address is verified");
  if (name.starts_with(operations::kTokenPrefix) || name.starts_with(control::kGroupPrefix) ||
      std::ranges::any_of(name, [](unsigned char c) { return c < ' '; }))
    return bad_token("gives a name that a person cannot have");
  return control::Identity{.name = name, .groups = texts_of(claims[options.groups_claim])};
}
}  // namespace landfall::console

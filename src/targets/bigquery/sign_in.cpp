#include "targets/bigquery/sign_in.h"

#include <openssl/evp.h>
#include <openssl/pem.h>
#include <sodium.h>

#include "base/http/url.h"
#include "base/secret.h"
#include "base/strings.h"
#include "targets/bigquery/api.h"

namespace landfall::bigquery {
namespace {
using namespace std::chrono_literals;

constexpr std::size_t kLargestCredentials = std::size_t{64} << 10;

std::string base64url(std::string_view bytes) {
  constexpr int kVariant = sodium_base64_VARIANT_URLSAFE_NO_PADDING;
  std::string text(sodium_base64_encoded_len(bytes.size(), kVariant), '\0');
  sodium_bin2base64(text.data(), text.size(), reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(),
                    kVariant);
  text.pop_back();
  return text;
}

// RS256. Empty unless the key is an RSA key in PEM with no passphrase.
std::string signature(const std::string& pem, const std::string& message) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> input(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())),
                                                        BIO_free);
  const auto no_passphrase = [](char*, int, int, void*) { return -1; };
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(
      PEM_read_bio_PrivateKey(input.get(), nullptr, no_passphrase, nullptr), EVP_PKEY_free);
  if (!key || EVP_PKEY_is_a(key.get(), "RSA") != 1) return "";
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  std::size_t size = EVP_PKEY_get_size(key.get());
  std::string bytes(size, '\0');
  const bool is_signed = EVP_DigestSignInit(context.get(), nullptr, EVP_sha256(), nullptr, key.get()) == 1 &&
                         EVP_DigestSign(context.get(), reinterpret_cast<unsigned char*>(bytes.data()), &size,
                                        reinterpret_cast<const unsigned char*>(message.data()), message.size()) == 1;
  return is_signed ? bytes.substr(0, size) : "";
}

bool looks_like_token(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) { return c > ' ' && c <= '~'; });
}
}  // namespace

Result<std::string> SignIn::token(const std::stop_token& stop) {
  const std::scoped_lock lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  if (token_.empty() || now >= renewal_) {
    Grant grant = LF_TRY(obtain(stop));
    const std::chrono::milliseconds life = grant.life;
    token_ = std::move(grant.token);
    renewal_ = now + life - std::min<std::chrono::milliseconds>(5min, life / 2);
  }
  return token_;
}

void SignIn::forget(const std::string& token) {
  const std::scoped_lock lock(mutex_);
  if (token_ == token) token_.clear();
}

Result<SignIn::Grant> SignIn::obtain(const std::stop_token& stop) {
  if (!metadata_.empty()) {
    return ask({.url = metadata_ + "/computeMetadata/v1/instance/service-accounts/default/token",
                .headers = {{"Metadata-Flavor", "Google"}},
                .time_limit = 10s,
                .direct = true},
               stop);
  }
  const Secret secret = LF_TRY(read_secret(reference_, "target_credentials"));
  const std::string text(trim(secret.text));
  if (text.size() <= kLargestCredentials) {
    if (text.starts_with('{')) return exchange_key(text, secret.origin, stop);
    // Its life is not known, so the reference is followed again after five minutes, or as soon as it is refused.
    if (looks_like_token(text)) return Grant{text, 10min};
  }
  return fail(Failure::kBadInput, "there is neither a service account's key nor an access token in {}", secret.origin);
}

Result<SignIn::Grant> SignIn::exchange_key(const std::string& key_text, const std::string& origin,
                                           const std::stop_token& stop) {
  const Json key = parse_reply(key_text);
  const std::string token_uri = text_at(key, "/token_uri");
  if (text_at(key, "/type") != "service_account" || text_at(key, "/client_email").empty() || token_uri.empty()) {
    return with_hint(fail(Failure::kBadInput, "there is no service account's key in {}", origin),
                     "To act as yourself, give --target-credentials 'command:gcloud auth print-access-token'.");
  }
  LF_TRY(http::parse_url_for_secrets(token_uri));
  const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()).time_since_epoch();
  const Json header = {{"alg", "RS256"}, {"typ", "JWT"}, {"kid", text_at(key, "/private_key_id")}};
  const Json claims = {{"iss", text_at(key, "/client_email")},
                       {"scope", "https://www.googleapis.com/auth/bigquery"},
                       {"aud", "https://oauth2.googleapis.com/token"},
                       {"iat", now.count()},
                       {"exp", (now + 1h).count()}};
  const std::string message = base64url(to_text(header)) + "." + base64url(to_text(claims));
  const std::string signed_bytes = signature(text_at(key, "/private_key"), message);
  if (signed_bytes.empty()) return fail(Failure::kBadInput, "the private_key in {} is not an RSA key in PEM", origin);
  const std::string form = http::form_encode({{"grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer"},
                                              {"assertion", message + "." + base64url(signed_bytes)}});
  return ask({.method = "POST",
              .url = token_uri,
              .headers = {{"Content-Type", "application/x-www-form-urlencoded"}},
              .body = form},
             stop);
}

Result<SignIn::Grant> SignIn::ask(const http::Request& request, const std::stop_token& stop) {
  const http::Reply reply = LF_TRY(client_.send(request, stop));
  const Json answer = parse_reply(reply.body);
  Grant grant{text_at(answer, "/access_token"),
              std::chrono::seconds(std::min<std::uint64_t>(count_at(answer, "/expires_in"), 86'400))};
  if (reply.succeeded() && looks_like_token(grant.token)) return grant;
  auto refusal = fail(Failure::kFailed, "could not sign in to BigQuery: {} answered with status {} {} {}",
                      LF_TRY(http::parse_url(request.url)).origin, reply.status, text_at(answer, "/error"),
                      text_at(answer, "/error_description").substr(0, 300));
  refusal.error().message = std::string(trim(refusal.error().message));
  return refusal_in(reply).passing ? passing(refusal) : refusal;
}
}  // namespace landfall::bigquery

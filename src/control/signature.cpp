#include "control/signature.h"

#include <openssl/pem.h>
#include <sodium.h>

#include <array>
#include <memory>
#include <optional>

namespace landfall::control {
namespace {
constexpr std::string_view kKeyPrefix = "ed25519:";
using Key = std::unique_ptr<EVP_PKEY, void (*)(EVP_PKEY*)>;
using Buffer = std::unique_ptr<BIO, int (*)(BIO*)>;
template <std::size_t kSize>
using Bytes = std::array<unsigned char, kSize>;

template <std::size_t kSize>
std::string to_base64(const Bytes<kSize>& bytes) {
  std::array<char, sodium_base64_ENCODED_LEN(kSize, sodium_base64_VARIANT_ORIGINAL)> text{};
  return sodium_bin2base64(text.data(), text.size(), bytes.data(), kSize, sodium_base64_VARIANT_ORIGINAL);
}

template <std::size_t kSize>
std::optional<Bytes<kSize>> from_base64(std::string_view text) {
  Bytes<kSize> bytes{};
  std::size_t size = 0;
  const int status = sodium_base642bin(bytes.data(), kSize, text.data(), text.size(), nullptr, &size, nullptr,
                                       sodium_base64_VARIANT_ORIGINAL);
  return status == 0 && size == kSize ? std::optional(bytes) : std::nullopt;
}

std::optional<Bytes<crypto_sign_PUBLICKEYBYTES>> read_public_key(std::string_view text) {
  if (!text.starts_with(kKeyPrefix)) return std::nullopt;
  return from_base64<crypto_sign_PUBLICKEYBYTES>(text.substr(kKeyPrefix.size()));
}

struct KeyPair {
  ~KeyPair() { sodium_memzero(secret.data(), secret.size()); }

  Bytes<crypto_sign_PUBLICKEYBYTES> known{};
  Bytes<crypto_sign_SECRETKEYBYTES> secret{};
};

Result<KeyPair> read_private_key(std::string_view text) {
  const Buffer buffer(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free);
  const auto no_passphrase = [](char*, int, int, void*) { return -1; };
  const Key key(PEM_read_bio_PrivateKey(buffer.get(), nullptr, no_passphrase, nullptr), EVP_PKEY_free);
  Bytes<crypto_sign_SEEDBYTES> seed{};
  std::size_t size = seed.size();
  if (!key || EVP_PKEY_get_id(key.get()) != EVP_PKEY_ED25519 ||
      EVP_PKEY_get_raw_private_key(key.get(), seed.data(), &size) != 1) {
    return with_hint(
        fail(Failure::kBadInput, "the key is not an unencrypted Ed25519 private key in PEM"),
        "`landfall key new FILE` makes one. For an encrypted one, give --key 'command:openssl pkey -in FILE'.");
  }
  KeyPair pair;
  crypto_sign_seed_keypair(pair.known.data(), pair.secret.data(), seed.data());
  sodium_memzero(seed.data(), seed.size());
  return pair;
}

const unsigned char* bytes_of(const std::string& text) { return reinterpret_cast<const unsigned char*>(text.c_str()); }
}  // namespace

Result<std::string> new_private_key() {
  const Key key(EVP_PKEY_Q_keygen(nullptr, nullptr, "ED25519"), EVP_PKEY_free);
  const Buffer buffer(BIO_new(BIO_s_secmem()), BIO_free);
  if (!key || PEM_write_bio_PrivateKey(buffer.get(), key.get(), nullptr, nullptr, 0, nullptr, nullptr) != 1)
    return fail(Failure::kFailed, "could not make a key");
  char* text = nullptr;
  const auto size = BIO_get_mem_data(buffer.get(), &text);
  return std::string(text, size);
}

Result<std::string> public_key_of(std::string_view private_key) {
  return std::string(kKeyPrefix) + to_base64(LF_TRY(read_private_key(private_key)).known);
}

bool is_public_key(std::string_view text) { return read_public_key(text).has_value(); }

Result<std::string> sign(std::string_view message, std::string_view private_key) {
  const KeyPair pair = LF_TRY(read_private_key(private_key));
  Bytes<crypto_sign_BYTES> signature{};
  crypto_sign_detached(signature.data(), nullptr, bytes_of(std::string(message)), message.size(), pair.secret.data());
  return to_base64(signature);
}

bool is_signed_by(std::string_view message, std::string_view signature, std::string_view public_key) {
  const auto key = read_public_key(public_key);
  const auto bytes = from_base64<crypto_sign_BYTES>(signature);
  return key && bytes &&
         crypto_sign_verify_detached(bytes->data(), bytes_of(std::string(message)), message.size(), key->data()) == 0;
}
}  // namespace landfall::control

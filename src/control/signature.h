// Ed25519 keys and signatures, as text that OpenSSL and a browser's WebCrypto read and write too.
#pragma once
#include <string>
#include <string_view>

#include "base/result.h"

namespace landfall::control {
// In PKCS#8 PEM, as `openssl genpkey -algorithm ed25519` makes one.
[[nodiscard]] Result<std::string> new_private_key();
// "ed25519:" and the key's 32 bytes in base64. No error quotes a key.
[[nodiscard]] Result<std::string> public_key_of(std::string_view private_key);
bool is_public_key(std::string_view text);

// In base64.
[[nodiscard]] Result<std::string> sign(std::string_view message, std::string_view private_key);
bool is_signed_by(std::string_view message, std::string_view signature, std::string_view public_key);
}  // namespace landfall::control

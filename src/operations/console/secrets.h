// Random secrets, as sessions, tokens and sign-in links use them.
#pragma once
#include <string>
#include <string_view>

namespace landfall::operations {
// 256 random bits, in hex.
std::string random_secret();
// Takes as long wherever they differ.
bool is_same_secret(std::string_view left, std::string_view right);
}  // namespace landfall::operations

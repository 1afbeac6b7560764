// What the operator allows a console to do.
#pragma once
#include <string>
#include <vector>

#include "operations/parameter.h"

namespace landfall::console {
inline constexpr std::string_view kDefaultAddress = "127.0.0.1";

// With brackets around an IPv6 address.
inline std::string url_host(const std::string& address) {
  return address.contains(':') ? "[" + address + "]" : address;
}

struct OidcOptions {
  std::string issuer;  // empty: people sign in by a one-time link
  std::string client;
  std::string secret;  // a reference; empty for a public client
  std::string name_claim;
  std::string groups_claim;
};

// All that the onboarding wizard may point an estate at, and who may use it.
struct Reach {
  std::vector<std::string> folders;  // canonical
  std::vector<std::string> hosts;    // "HOST" or "HOST:PORT"
  std::vector<std::string> targets;  // "USER@HOST:PORT/DATABASE"
  std::vector<std::string> secrets;  // references
  std::vector<std::string> onboarders;
};

struct ConsoleOptions {
  std::string address;
  int port = 0;
  std::string public_url;  // empty: the loopback names
  std::string certificate;
  std::string private_key;
  bool is_behind_proxy = false;
  int requests_a_second = 0;
  OidcOptions oidc;
  Reach reach;
};

std::vector<operations::Parameter> console_parameters();
// Refuses what would let a secret cross a network in the clear.
[[nodiscard]] Result<ConsoleOptions> console_options(const operations::Arguments& arguments);
}  // namespace landfall::console

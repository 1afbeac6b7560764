#pragma once
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "base/result.h"

namespace landfall::http {
struct Url {
  std::string origin;  // "https://example.com:443": with no user, path or query, so fit for a message
  bool encrypted = false;
  bool loopback = false;  // localhost, 127.0.0.0/8 or ::1
};

// Fails, as bad input and without quoting it, unless it is an http or https URL with no user or password in it.
[[nodiscard]] Result<Url> parse_url(const std::string& text);
// Also fails unless a secret may be sent there: over TLS, or without leaving this machine.
[[nodiscard]] Result<Url> parse_url_for_secrets(const std::string& text);

// "a=1&b=x%20y", for a query or a form.
std::string form_encode(std::initializer_list<std::pair<std::string_view, std::string_view>> fields);
}  // namespace landfall::http

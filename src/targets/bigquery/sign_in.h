#pragma once
#include <chrono>
#include <mutex>

#include "base/http/client.h"

namespace landfall::bigquery {
// Keeps an access token fresh. Thread safe. No error holds a key or a token.
class SignIn {
 public:
  // `reference` leads to a service account's key or to a token, and is followed again for each new token. With a
  // `metadata` origin, that service is asked instead. Borrows the client.
  SignIn(http::Client& client, std::string reference, std::string metadata)
      : client_(client), reference_(std::move(reference)), metadata_(std::move(metadata)) {}

  [[nodiscard]] Result<std::string> token(const std::stop_token& stop);
  // After BigQuery has refused it.
  void forget(const std::string& token);

 private:
  struct Grant {
    std::string token;
    std::chrono::seconds life;
  };

  Result<Grant> obtain(const std::stop_token& stop);
  Result<Grant> exchange_key(const std::string& key, const std::string& origin, const std::stop_token& stop);
  Result<Grant> ask(const http::Request& request, const std::stop_token& stop);

  http::Client& client_;
  std::string reference_;
  std::string metadata_;
  std::mutex mutex_;
  std::string token_;
  std::chrono::steady_clock::time_point renewal_;
};
}  // namespace landfall::bigquery

// Requests to BigQuery's REST interface, signed and repeated. Thread safe.
#pragma once
#include <optional>

#include "base/function_ref.h"
#include "catalog/conversion.h"
#include "targets/bigquery/address.h"
#include "targets/bigquery/fields.h"
#include "targets/bigquery/sign_in.h"

namespace landfall::bigquery {
// Waits that double from a tenth of a second, for about 25 s in all: more than the 10 s of BigQuery's rate limits.
class Backoff {
 public:
  // Fails with `error` once the waits are used up.
  [[nodiscard]] Result<> wait(Error error, const std::stop_token& stop, std::optional<std::chrono::seconds> asked = {});

 private:
  int failures_ = 0;
};

// Whether a request or a job that failed for this reason may succeed if it is made again.
bool is_passing_reason(std::string_view reason);
// The error in a reply; `passing` if the request should be made again.
Error refusal_in(const http::Reply& reply);

class Api {
 public:
  Api(Address address, std::string credentials)
      : address_(std::move(address)), sign_in_(client_, std::move(credentials), address_.metadata) {}

  [[nodiscard]] const Address& address() const { return address_; }
  // `path` is below the project, such as "/datasets".
  [[nodiscard]] std::string url_of(std::string_view path, bool uploads = false) const;
  // Fails as bad input if the credentials are malformed. Any later fault of theirs is a plain failure.
  [[nodiscard]] Result<> sign_in();

  [[nodiscard]] Result<http::Reply> send_once(http::Request request, const std::stop_token& stop);
  // Repeats the request after a passing fault, so it must be safe to repeat. The reply may be any other refusal.
  [[nodiscard]] Result<http::Reply> send(const http::Request& request, const std::stop_token& stop);
  // The JSON of a success. Null if the status is `tolerated`, such as 404 or 409; any other fails.
  [[nodiscard]] Result<Json> call(const char* method, std::string_view path, const Json& body, int tolerated,
                                  const std::stop_token& stop = {});
  // Null if there is no such thing.
  [[nodiscard]] Result<Json> find(std::string_view path, const std::stop_token& stop = {}) {
    return call("GET", path, {}, 404, stop);
  }
  [[nodiscard]] Result<> remove(std::string_view path, const std::stop_token& stop = {});
  // The items of every page. None if there is no such list.
  [[nodiscard]] Result<std::vector<Json>> list(std::string_view path, const char* items,
                                               const std::stop_token& stop = {});

  [[nodiscard]] Json reference_to(const catalog::TargetName& table) const;

 private:
  Address address_;
  http::Client client_;
  SignIn sign_in_;
};

std::string dataset_path(std::string_view dataset);
std::string table_path(const catalog::TargetName& table);
}  // namespace landfall::bigquery

// The one HTTP client. It follows no redirect, and repeats no request that got a reply.
#pragma once
#include <chrono>
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/result.h"

namespace landfall::http {
struct Request {
  std::string method = "GET";
  std::string url;
  std::vector<std::pair<std::string, std::string>> headers;
  std::string_view body;  // borrowed until `send` returns
  std::chrono::milliseconds time_limit = std::chrono::seconds(60);
  std::size_t largest_reply = std::size_t{16} << 20;  // of the body, once it is decompressed
  bool direct = false;  // never through the environment's proxy; a loopback address never is
};

struct Reply {
  int status = 0;
  std::map<std::string, std::string> headers;  // names in lower case; a repeated one's values are joined with commas
  std::string body;

  [[nodiscard]] bool succeeded() const { return status >= 200 && status < 300; }
  // Empty if there is none.
  [[nodiscard]] std::string header(std::string_view name) const;
  // The wait that Retry-After asks for, as seconds or as a date.
  [[nodiscard]] std::optional<std::chrono::seconds> retry_after() const;
};

// Safe from any thread. Connections are kept for later requests.
class Client {
 public:
  Client();
  ~Client();

  // A reply of any status is a success. An error names only the URL's origin, never its path, a header or a body. It is
  // `passing` if the network failed or time ran out, and then the server may or may not have acted.
  [[nodiscard]] Result<Reply> send(const Request& request, const std::stop_token& stop = {});

 private:
  class Channel;

  std::mutex mutex_;
  std::vector<std::unique_ptr<Channel>> idle_;
};
}  // namespace landfall::http

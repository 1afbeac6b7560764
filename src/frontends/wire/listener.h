#pragma once
#include <cstddef>
#include <memory>
#include <stop_token>

#include "base/result.h"
#include "frontends/wire/message.h"

namespace landfall::wire {
struct ListenOptions {
  std::string address = "127.0.0.1";
  int port = 0;             // 0: any free one
  std::string certificate;  // PEM files; with neither there is no TLS
  std::string private_key;
  std::size_t largest_body = std::size_t{1} << 20;
  std::size_t threads = 32;  // requests at once; others wait
};

// An HTTP/1.1 server that takes one request from each connection, so the unread body of a refused request is never
// taken for another. It compresses nothing, and refuses a body that is too large, compressed or multipart.
class Listener {
 public:
  using Handler = std::function<Response(const Request&)>;

  [[nodiscard]] static Result<Listener> bind(const ListenOptions& options);
  Listener(Listener&&) noexcept;
  ~Listener();

  [[nodiscard]] int port() const;
  // Calls `handler` from many threads until `stop`, then waits for the requests at hand. Call it once.
  [[nodiscard]] Result<> serve(const Handler& handler, const std::stop_token& stop);

 private:
  struct State;
  explicit Listener(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};
}  // namespace landfall::wire

// Requests and responses as plain data, so that only the listener includes the HTTP library.
#pragma once
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/function_ref.h"

namespace landfall::wire {
// Of a query or a form, decoded.
struct Fields {
  std::multimap<std::string, std::string> values;

  [[nodiscard]] static Fields parse(const std::string& encoded);
  // The first; empty if there is none.
  [[nodiscard]] std::string operator[](const std::string& name) const {
    const auto found = values.lower_bound(name);
    return found == values.end() || found->first != name ? std::string() : found->second;
  }
};

struct Request {
  std::string method;  // HEAD arrives as GET
  std::string path;    // decoded
  Fields query;
  std::map<std::string, std::string> headers;  // names in lower case; a repeated one's values are joined with ", "
  std::string body;
  std::string peer;  // its IP address

  // Empty if there is none.
  [[nodiscard]] std::string header(const std::string& name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? std::string() : found->second;
  }
};

// Sends a piece of a streamed body at once. Returns false once the peer has gone.
using Send = FunctionRef<bool(std::string_view)>;

struct Response {
  int status = 200;
  std::string type;  // of the body
  std::string body;
  std::vector<std::pair<std::string, std::string>> headers;
  std::function<void(Send)> stream;  // in place of `body`; holds one of the listener's threads until it returns
};
}  // namespace landfall::wire

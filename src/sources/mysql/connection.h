// MariaDB's client library, which also speaks to MySQL, with errors as values.
#pragma once
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/function_ref.h"
#include "sources/live/password.h"
#include "sources/live/url.h"

struct st_mysql;

namespace landfall::mysql {
struct Endpoint {
  live::Url url;
  live::Password password;

  // Checks the URL's options and finds the password.
  [[nodiscard]] static Result<Endpoint> make(std::string_view url, std::string_view password_reference);
};

// One row, whose fields last until the next is fetched.
class Row {
 public:
  Row(const char* const* fields, const unsigned long* lengths) : fields_(fields), lengths_(lengths) {}

  [[nodiscard]] bool is_null(std::size_t column) const { return fields_[column] == nullptr; }
  // Empty for NULL.
  [[nodiscard]] std::string_view operator[](std::size_t column) const { return {fields_[column], lengths_[column]}; }

 private:
  const char* const* fields_;
  const unsigned long* lengths_;
};

// NULL is empty.
using Rows = std::vector<std::vector<std::string>>;

// A session that cannot write, in utf8mb4 and UTC, with the same settings whatever the server's defaults are.
// Not thread safe. No error holds a password.
class Connection {
 public:
  [[nodiscard]] static Result<Connection> open(const Endpoint& endpoint);

  [[nodiscard]] Result<> execute(const std::string& sql);
  [[nodiscard]] Result<Rows> query(const std::string& sql);
  // Holds one row at a time. If `take` fails, the rest of the result is dropped and the session goes on.
  [[nodiscard]] Result<> stream(const std::string& sql, FunctionRef<Result<>(const Row&)> take);
  // Hands over the events of the binary log from a place, until it ends or `take` gives false. The session is then
  // spent.
  [[nodiscard]] Result<> read_log(const std::string& file, std::uint64_t offset,
                                  FunctionRef<Result<bool>(std::string_view)> take);

  // Of the result that is being read.
  [[nodiscard]] std::size_t columns() const { return columns_; }
  [[nodiscard]] bool is_mariadb() const { return is_mariadb_; }
  [[nodiscard]] bool is_lost() const { return is_lost_; }
  // The server's number for the last failure.
  [[nodiscard]] unsigned last_error() const { return last_error_; }

 private:
  Connection();
  std::unexpected<Error> failure();
  Result<> set_up();

  std::unique_ptr<st_mysql, void (*)(st_mysql*)> handle_;
  bool is_mariadb_ = false;
  bool is_lost_ = false;
  unsigned last_error_ = 0;
  std::size_t columns_ = 0;
};

std::string quote_name(std::string_view name);
std::string quote_name(const catalog::Name& name);
// From "user@host".
std::string quote_account(std::string_view account);
// In hex, so that it reads the same in every SQL mode.
std::string quote_bytes(std::string_view bytes);
std::string quote_text(std::string_view utf8);
}  // namespace landfall::mysql

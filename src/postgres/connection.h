// libpq, with owned results and errors as values.
#pragma once
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "base/function_ref.h"
#include "base/result.h"

struct pg_conn;
struct pg_result;

namespace landfall::postgres {
// What a statement returned, as text. Views last as long as this object.
class Rows {
 public:
  explicit Rows(pg_result* result);

  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] std::size_t columns() const;
  [[nodiscard]] std::optional<std::size_t> find_column(const char* name) const;
  [[nodiscard]] std::string_view name(std::size_t column) const;
  // The oid.
  [[nodiscard]] std::uint32_t type(std::size_t column) const;
  [[nodiscard]] bool is_null(std::size_t row, std::size_t column) const;
  // Empty for NULL.
  [[nodiscard]] std::string_view text(std::size_t row, std::size_t column) const;
  [[nodiscard]] std::int64_t integer(std::size_t row, std::size_t column) const;
  [[nodiscard]] bool truth(std::size_t row, std::size_t column) const { return text(row, column) == "t"; }
  [[nodiscard]] std::vector<std::string> column(std::size_t column) const;

 private:
  std::unique_ptr<pg_result, void (*)(pg_result*)> result_;
};

// The parts of the last failure. All are empty if the server sent none, as when the connection was lost.
struct ServerError {
  std::string state;  // SQLSTATE
  std::string message;
  std::string detail;
  std::string context;
  std::string column;
  std::string constraint;
};

// One session, in UTF-8. Not thread safe. No error holds a password.
class Connection {
 public:
  using Parameters = std::vector<std::string>;

  [[nodiscard]] static Result<Connection> open(const std::string& url);

  // Without parameters `sql` may be several statements, which commit together; the last one's rows are returned.
  [[nodiscard]] Result<Rows> query(const std::string& sql, const Parameters& parameters = {});
  [[nodiscard]] Result<> execute(const std::string& sql, const Parameters& parameters = {});
  // The first column of the first row; empty if it is NULL or there is no row.
  [[nodiscard]] Result<std::string> value(const std::string& sql, const Parameters& parameters = {});
  // One statement and no more, whose rows are handed over one at a time.
  [[nodiscard]] Result<> stream(const std::string& sql, FunctionRef<void(const Rows&)> take);
  // Commits if `work` succeeds, and rolls back if not.
  [[nodiscard]] Result<> transaction(FunctionRef<Result<>()> work);

  // After `execute` of COPY FROM STDIN. The server's complaints about the data come from `end_copy`.
  [[nodiscard]] Result<> send_copy(std::string_view bytes);
  // Returns how many rows the server took.
  [[nodiscard]] Result<std::uint64_t> end_copy();
  // Runs COPY TO STDOUT and hands over each message, which is one row. If `take` fails, the connection is spent.
  [[nodiscard]] Result<> receive_copy(const std::string& sql, FunctionRef<Result<>(std::string_view)> take);
  // After `execute` of START_REPLICATION. The first gives nothing if no message comes in time.
  [[nodiscard]] Result<std::optional<std::string>> receive_copy_message(std::chrono::milliseconds wait);
  [[nodiscard]] Result<> send_copy_message(std::string_view message);

  // Open, outside any transaction, and not cut off by a stop.
  [[nodiscard]] bool is_idle() const;
  // Of an idle one: whether the server has closed it since.
  [[nodiscard]] bool is_hung_up() const;
  [[nodiscard]] const ServerError& last_error() const { return last_error_; }
  // Whether the server asked for one.
  [[nodiscard]] bool used_password() const;
  // Notices and warnings are dropped unless this is set.
  void on_notice(std::function<void(std::string_view)> handler);

  // While the result lives, a stop cancels the running statement and cuts the connection off.
  using StopGuard = std::unique_ptr<std::stop_callback<std::function<void()>>>;
  [[nodiscard]] StopGuard abandon_on(const std::stop_token& stop);

 private:
  struct Session;

  explicit Connection(std::shared_ptr<Session> session) : session_(std::move(session)) {}
  Result<Rows> check(pg_result* result);
  Result<std::uint64_t> finish_copy();

  std::shared_ptr<Session> session_;
  ServerError last_error_;
};

// Always in double quotes.
std::string quote_identifier(std::string_view name);
// Reads the same whatever standard_conforming_strings is.
std::string quote_literal(std::string_view text);
}  // namespace landfall::postgres

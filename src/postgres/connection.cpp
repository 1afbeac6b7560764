#include "postgres/connection.h"

#include <libpq-fe.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <atomic>
#include <charconv>

#include "base/strings.h"
#include "postgres/url.h"

namespace landfall::postgres {
namespace {
std::int64_t parse_count(std::string_view text) {
  std::int64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

std::string on_one_line(std::string_view text) {
  std::string line;
  for (const char c : trim(text)) {
    if (!is_space(c)) {
      line += c;
    } else if (!line.ends_with(' ')) {
      line += ' ';
    }
  }
  return line;
}

std::string error_field(const PGresult* result, int field) {
  const char* text = PQresultErrorField(result, field);
  return text == nullptr ? "" : text;
}

// The connection, the server's shutdown or start, a deadlock, or too many sessions.
bool is_passing(std::string_view state) {
  return state.starts_with("08") || is_one_of(state, {"57P01", "57P02", "57P03", "57P05", "40P01", "53300"});
}

std::string doubling(std::string_view text, std::string_view special) {
  std::string doubled;
  for (const char c : text) doubled.append(special.contains(c) ? 2 : 1, c);
  return doubled;
}
}  // namespace

Rows::Rows(pg_result* result) : result_(result, PQclear) {}
std::size_t Rows::size() const { return PQntuples(result_.get()); }
std::size_t Rows::columns() const { return PQnfields(result_.get()); }
std::uint32_t Rows::type(std::size_t column) const { return PQftype(result_.get(), static_cast<int>(column)); }
std::string_view Rows::name(std::size_t column) const { return PQfname(result_.get(), static_cast<int>(column)); }
bool Rows::is_null(std::size_t row, std::size_t column) const { return PQgetisnull(result_.get(), row, column) != 0; }
std::int64_t Rows::integer(std::size_t row, std::size_t column) const { return parse_count(text(row, column)); }

std::optional<std::size_t> Rows::find_column(const char* name) const {
  const int column = PQfnumber(result_.get(), name);
  return column < 0 ? std::nullopt : std::optional<std::size_t>(column);
}

std::string_view Rows::text(std::size_t row, std::size_t column) const {
  return {PQgetvalue(result_.get(), row, column), static_cast<std::size_t>(PQgetlength(result_.get(), row, column))};
}

std::vector<std::string> Rows::column(std::size_t column) const {
  std::vector<std::string> values;
  for (std::size_t row = 0; row < size(); ++row) values.emplace_back(text(row, column));
  return values;
}

struct Connection::Session {
  std::unique_ptr<PGconn, decltype(&PQfinish)> handle{nullptr, PQfinish};
  std::atomic<bool> abandoned = false;
  std::function<void(std::string_view)> notice_handler;
};

Result<Connection> Connection::open(const std::string& url) {
  const std::string shown = LF_TRY(without_password(url));
  // Settings before the URL are defaults; the one after it wins.
  const std::array<const char*, 7> names{"connect_timeout",           "keepalives_idle", "keepalives_interval",
                                         "fallback_application_name", "dbname",          "client_encoding"};
  const std::array<const char*, 7> values{"30", "60", "10", "landfall", url.c_str(), "UTF8"};
  auto session = std::make_shared<Session>();
  session->handle.reset(PQconnectdbParams(names.data(), values.data(), /*expand_dbname=*/1));
  PGconn* handle = session->handle.get();
  if (PQstatus(handle) != CONNECTION_OK) {
    return passing(fail(Failure::kFailed, "could not connect to {}: {}", shown, on_one_line(PQerrorMessage(handle))));
  }
  const auto receive_notice = [](void* receiver, const PGresult* notice) {
    const auto& handler = static_cast<Session*>(receiver)->notice_handler;
    if (handler) handler(error_field(notice, PG_DIAG_MESSAGE_PRIMARY));
  };
  PQsetNoticeReceiver(handle, receive_notice, session.get());
  return Connection(std::move(session));
}

Result<Rows> Connection::check(pg_result* result) {
  Rows rows(result);
  if (PQresultStatus(result) != PGRES_FATAL_ERROR && PQresultStatus(result) != PGRES_BAD_RESPONSE) return rows;
  last_error_ = {error_field(result, PG_DIAG_SQLSTATE),       error_field(result, PG_DIAG_MESSAGE_PRIMARY),
                 error_field(result, PG_DIAG_MESSAGE_DETAIL), error_field(result, PG_DIAG_CONTEXT),
                 error_field(result, PG_DIAG_COLUMN_NAME),    error_field(result, PG_DIAG_CONSTRAINT_NAME)};
  if (session_->abandoned) return fail(Failure::kFailed, "interrupted");
  if (last_error_.state.empty()) {
    return passing(
        fail(Failure::kFailed, "could not reach PostgreSQL: {}", on_one_line(PQerrorMessage(session_->handle.get()))));
  }
  std::string message = last_error_.message;
  if (!last_error_.detail.empty()) message += ": " + last_error_.detail;
  const auto failed =
      with_hint(fail(Failure::kFailed, "{}", on_one_line(message)), error_field(result, PG_DIAG_MESSAGE_HINT));
  return is_passing(last_error_.state) ? passing(failed) : failed;
}

Result<Rows> Connection::query(const std::string& sql, const Parameters& parameters) {
  PGconn* handle = session_->handle.get();
  if (parameters.empty()) return check(PQexec(handle, sql.c_str()));
  std::vector<const char*> values;
  for (const std::string& parameter : parameters) values.push_back(parameter.c_str());
  return check(PQexecParams(handle, sql.c_str(), values.size(), nullptr, values.data(), nullptr, nullptr, 0));
}

Result<> Connection::execute(const std::string& sql, const Parameters& parameters) {
  LF_TRY(query(sql, parameters));
  return {};
}

Result<std::string> Connection::value(const std::string& sql, const Parameters& parameters) {
  const Rows rows = LF_TRY(query(sql, parameters));
  return std::string(rows.empty() ? "" : rows.text(0, 0));
}

Result<> Connection::stream(const std::string& sql, FunctionRef<void(const Rows&)> take) {
  PGconn* handle = session_->handle.get();
  if (PQsendQueryParams(handle, sql.c_str(), 0, nullptr, nullptr, nullptr, nullptr, 0) != 1) LF_TRY(check(nullptr));
  PQsetSingleRowMode(handle);
  Result<> streamed;
  while (PGresult* result = PQgetResult(handle)) {
    const ExecStatusType status = PQresultStatus(result);
    const Result<Rows> rows = check(result);
    // It would never end.
    if (status == PGRES_COPY_IN || status == PGRES_COPY_OUT)
      return passing(fail(Failure::kFailed, "cannot run COPY here"));
    if (!rows && streamed) streamed = std::unexpected(rows.error());
    if (rows && !rows->empty()) take(*rows);
  }
  return streamed;
}

Result<> Connection::transaction(FunctionRef<Result<>()> work) {
  LF_TRY(execute("BEGIN"));
  const Result<> done = work();
  if (done) return execute("COMMIT");
  PQclear(PQexec(session_->handle.get(), "ROLLBACK"));
  return done;
}

Result<> Connection::send_copy(std::string_view bytes) {
  // Both ends hold a whole message in memory.
  constexpr std::size_t kMessageBytes = std::size_t{1} << 20;
  for (std::size_t start = 0; start < bytes.size(); start += kMessageBytes) {
    const std::string_view message = bytes.substr(start, kMessageBytes);
    if (PQputCopyData(session_->handle.get(), message.data(), message.size()) != 1) LF_TRY(check(nullptr));
  }
  return {};
}

Result<std::uint64_t> Connection::finish_copy() {
  PGresult* result = PQgetResult(session_->handle.get());
  const Result<Rows> checked = check(result);
  if (PQstatus(session_->handle.get()) == CONNECTION_OK) PQclear(PQgetResult(session_->handle.get()));
  if (!checked) return std::unexpected(checked.error());
  return parse_count(PQcmdTuples(result));
}

Result<std::uint64_t> Connection::end_copy() {
  if (PQputCopyEnd(session_->handle.get(), nullptr) != 1) LF_TRY(check(nullptr));
  return finish_copy();
}

Result<> Connection::receive_copy(const std::string& sql, FunctionRef<Result<>(std::string_view)> take) {
  LF_TRY(execute(sql));
  char* message = nullptr;
  int size = 0;
  while ((size = PQgetCopyData(session_->handle.get(), &message, /*async=*/0)) > 0) {
    const std::unique_ptr<char, decltype(&PQfreemem)> owner(message, PQfreemem);
    LF_TRY(take({message, static_cast<std::size_t>(size)}));
  }
  if (size != -1) LF_TRY(check(nullptr));
  LF_TRY(finish_copy());
  return {};
}

Result<std::optional<std::string>> Connection::receive_copy_message(std::chrono::milliseconds wait) {
  PGconn* handle = session_->handle.get();
  char* message = nullptr;
  int size = 0;
  while ((size = PQgetCopyData(handle, &message, /*async=*/1)) == 0) {
    pollfd socket{.fd = PQsocket(handle), .events = POLLIN};
    if (::poll(&socket, 1, static_cast<int>(wait.count())) <= 0) return std::nullopt;
    if (PQconsumeInput(handle) == 0) LF_TRY(check(nullptr));
  }
  const std::unique_ptr<char, decltype(&PQfreemem)> owner(message, PQfreemem);
  if (size > 0) return std::string(message, size);
  LF_TRY(check(size == -1 ? PQgetResult(handle) : nullptr));
  return passing(fail(Failure::kFailed, "PostgreSQL has ended the stream"));
}

Result<> Connection::send_copy_message(std::string_view message) {
  LF_TRY(send_copy(message));
  if (PQflush(session_->handle.get()) != 0) LF_TRY(check(nullptr));
  return {};
}

bool Connection::is_idle() const {
  return !session_->abandoned && PQtransactionStatus(session_->handle.get()) == PQTRANS_IDLE;
}

bool Connection::is_hung_up() const {
  pollfd socket{.fd = PQsocket(session_->handle.get()), .events = POLLRDHUP};
  return ::poll(&socket, 1, 0) != 0;
}

void Connection::on_notice(std::function<void(std::string_view)> handler) {
  session_->notice_handler = std::move(handler);
}

bool Connection::used_password() const { return PQconnectionUsedPassword(session_->handle.get()) != 0; }

Connection::StopGuard Connection::abandon_on(const std::stop_token& stop) {
  const std::shared_ptr<PGcancel> request(PQgetCancel(session_->handle.get()), PQfreeCancel);
  return std::make_unique<StopGuard::element_type>(stop, [session = session_, request] {
    session->abandoned = true;
    // A cancel request that arrives between two statements is lost, so the socket is shut as well.
    ::shutdown(PQsocket(session->handle.get()), SHUT_RDWR);
    std::array<char, 256> unused_error{};
    PQcancel(request.get(), unused_error.data(), unused_error.size());
  });
}

std::string quote_identifier(std::string_view name) { return '"' + doubling(name, "\"") + '"'; }

std::string quote_literal(std::string_view text) {
  return std::format("{}'{}'", text.contains('\\') ? "E" : "", doubling(text, "'\\"));
}
}  // namespace landfall::postgres

#include "sources/mysql/connection.h"

#include <errmsg.h>
#include <mysql.h>
#include <mysqld_error.h>

// It needs mysql.h first.
#include <mariadb_rpl.h>

#include <mutex>

#include "base/strings.h"

namespace landfall::mysql {
namespace {
// An empty SQL mode leaves CHAR unpadded and '' as it is. The timeouts let a reader wait for a slow target.
constexpr const char* kSessionSettings =
    "SET NAMES utf8mb4, time_zone = '+00:00', sql_mode = '', sql_quote_show_create = 1, autocommit = 1, "
    "sql_select_limit = 18446744073709551615, sql_big_selects = 1, net_write_timeout = 86400, wait_timeout = 2147483, "
    "lock_wait_timeout = 10";

// Each is for the servers that have it. MySQL would otherwise give AUTO_INCREMENT as it was up to a day ago.
constexpr std::array kOptionalSettings{"max_statement_time = 0", "max_execution_time = 0",
                                       "idle_transaction_timeout = 0", "idle_readonly_transaction_timeout = 0",
                                       "information_schema_stats_expiry = 0"};

const char* or_default(const std::string& text) { return text.empty() ? nullptr : text.c_str(); }

std::string option_of(const live::Url& url, const std::string& name) {
  return url.options.contains(name) ? url.options.at(name) : "";
}
}  // namespace

Result<Endpoint> Endpoint::make(std::string_view url, std::string_view password_reference) {
  Endpoint endpoint{LF_TRY(live::parse_url(url))};
  for (const auto& [name, value] : endpoint.url.options) {
    const bool is_known = name == "ssl_mode" ? is_one_of(value, {"disabled", "preferred", "verify"})
                                             : is_one_of(name, {"socket", "ssl_ca", "ssl_cert", "ssl_key"});
    if (is_known) continue;
    return with_hint(fail(Failure::kBadInput, "cannot use the option \"{}\" of the source's URL", name),
                     "The options are socket, ssl_ca, ssl_cert, ssl_key and ssl_mode (disabled, preferred or verify).");
  }
  endpoint.password =
      LF_TRY(live::find_password(endpoint.url.password, password_reference,
                                 "the client's option files or MYSQL_PWD, if the server asked for one"));
  return endpoint;
}

Connection::Connection() : handle_(nullptr, mysql_close) {
  static std::once_flag started;
  std::call_once(started, [] { mysql_library_init(0, nullptr, nullptr); });
  handle_.reset(mysql_init(nullptr));
}

Result<Connection> Connection::open(const Endpoint& endpoint) {
  const live::Url& url = endpoint.url;
  Connection db;
  MYSQL* handle = db.handle_.get();
  const std::string socket = option_of(url, "socket");
  std::string mode = option_of(url, "ssl_mode");
  if (mode.empty() && url.options.contains("ssl_ca")) mode = "verify";
  if (mode.empty()) mode = socket.empty() ? "preferred" : "disabled";
  const unsigned seconds = 30;
  const unsigned off = 0;
  // An empty host, and "localhost", would otherwise mean the default socket whatever the port is.
  const unsigned protocol =
      socket.empty() && (url.port || !url.host.empty()) ? MYSQL_PROTOCOL_TCP : MYSQL_PROTOCOL_SOCKET;
  const std::size_t largest_row = std::size_t{1} << 31;
  const my_bool encrypts = mode != "disabled";
  const my_bool verifies = mode == "verify";
  mysql_options(handle, MYSQL_READ_DEFAULT_GROUP, "landfall");
  mysql_options(handle, MYSQL_OPT_CONNECT_TIMEOUT, &seconds);
  mysql_options(handle, MYSQL_OPT_LOCAL_INFILE, &off);
  mysql_options(handle, MYSQL_OPT_PROTOCOL, &protocol);
  mysql_options(handle, MYSQL_OPT_MAX_ALLOWED_PACKET, &largest_row);
  mysql_options(handle, MYSQL_SET_CHARSET_NAME, "utf8mb4");
  mysql_options(handle, MYSQL_OPT_SSL_ENFORCE, &encrypts);
  mysql_options(handle, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &verifies);
  for (const auto& [name, option] :
       {std::pair{"ssl_ca", MYSQL_OPT_SSL_CA}, {"ssl_cert", MYSQL_OPT_SSL_CERT}, {"ssl_key", MYSQL_OPT_SSL_KEY}}) {
    if (url.options.contains(name)) mysql_options(handle, option, url.options.at(name).c_str());
  }
  const std::optional<std::string>& secret = endpoint.password.secret;
  if (mysql_real_connect(handle, protocol == MYSQL_PROTOCOL_SOCKET ? "localhost" : or_default(url.host),
                         or_default(url.user), secret ? secret->c_str() : nullptr, or_default(url.path),
                         url.port.value_or(0), or_default(socket), CLIENT_MULTI_RESULTS) == nullptr) {
    Error error = db.failure().error();
    error.message = std::format("could not connect to {}: {}", url.without_password(), error.message);
    return std::unexpected(db.last_error_ == ER_ACCESS_DENIED_ERROR ? endpoint.password.explain(error) : error);
  }
  db.is_mariadb_ = mariadb_connection(handle) != 0;
  LF_TRY(db.set_up());
  return db;
}

Result<> Connection::set_up() {
  LF_TRY(execute(kSessionSettings));
  for (const char* setting : kOptionalSettings) {
    if (Result<> set = execute(std::format("SET {}", setting)); !set && last_error_ != ER_UNKNOWN_SYSTEM_VARIABLE)
      return set;
  }
  return execute("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY");
}

std::unexpected<Error> Connection::failure() {
  last_error_ = mysql_errno(handle_.get());
  is_lost_ |= IS_MYSQL_ERROR(last_error_) || last_error_ == ER_SERVER_SHUTDOWN || last_error_ == ER_CONNECTION_KILLED;
  const auto failed = fail(Failure::kFailed, "{}", mysql_error(handle_.get()));
  const bool may_pass = is_lost_ || last_error_ == ER_LOCK_WAIT_TIMEOUT || last_error_ == ER_CON_COUNT_ERROR ||
                        last_error_ == ER_QUERY_INTERRUPTED;
  return may_pass ? passing(failed) : failed;
}

Result<> Connection::stream(const std::string& sql, FunctionRef<Result<>(const Row&)> take) {
  if (mysql_real_query(handle_.get(), sql.data(), sql.size()) != 0) return failure();
  // A CALL has a result for each query of its procedure, and then its own.
  int next = 0;
  for (; next == 0; next = mysql_next_result(handle_.get())) {
    const std::unique_ptr<MYSQL_RES, decltype(&mysql_free_result)> result(mysql_use_result(handle_.get()),
                                                                          mysql_free_result);
    columns_ = mysql_field_count(handle_.get());
    while (const char* const* fields = result ? mysql_fetch_row(result.get()) : nullptr) {
      LF_TRY(take({fields, mysql_fetch_lengths(result.get())}));
    }
    // The end of the rows and a failure among them look alike until here.
    if (mysql_errno(handle_.get()) != 0) return failure();
  }
  if (next > 0) return failure();
  return {};
}

// The library's own decoder is passed by, since it fails on events that it does not know.
Result<> Connection::read_log(const std::string& file, std::uint64_t offset,
                              FunctionRef<Result<bool>(std::string_view)> take) {
  constexpr unsigned kEndsAtTheEnd = 1;
  const std::unique_ptr<MARIADB_RPL, decltype(&mariadb_rpl_close)> reader(mariadb_rpl_init(handle_.get()),
                                                                          mariadb_rpl_close);
  if (!reader) return failure();
  mariadb_rpl_optionsv(reader.get(), MARIADB_RPL_FILENAME, file.c_str(), file.size());
  mariadb_rpl_optionsv(reader.get(), MARIADB_RPL_START, static_cast<unsigned long>(offset));
  mariadb_rpl_optionsv(reader.get(), MARIADB_RPL_FLAGS, kEndsAtTheEnd);
  // With any other number, the server would disconnect a replica that has the same.
  mariadb_rpl_optionsv(reader.get(), MARIADB_RPL_SERVER_ID, 0U);
  if (mariadb_rpl_open(reader.get()) != 0) return failure();
  while (true) {
    const unsigned long size = mysql_net_read_packet(handle_.get());
    if (size == packet_error || size == 0) return failure();
    const std::string_view packet(reinterpret_cast<const char*>(handle_->net.read_pos), size);
    if (packet.front() != 0 || !LF_TRY(take(packet.substr(1)))) return {};
  }
}

Result<Rows> Connection::query(const std::string& sql) {
  Rows rows;
  LF_TRY(stream(sql, [&](const Row& row) -> Result<> {
    std::vector<std::string>& fields = rows.emplace_back();
    for (std::size_t column = 0; column < columns_; ++column) fields.emplace_back(row[column]);
    return {};
  }));
  return rows;
}

Result<> Connection::execute(const std::string& sql) {
  LF_TRY(query(sql));
  return {};
}

std::string quote_name(std::string_view name) {
  std::string quoted = "`";
  for (const char c : name) quoted.append(c == '`' ? 2 : 1, c);
  return quoted + "`";
}

std::string quote_name(const catalog::Name& name) { return quote_name(name.owner) + "." + quote_name(name.name); }
std::string quote_account(std::string_view account) {
  return quote_name(account.substr(0, account.rfind('@'))) + "@" + quote_name(account.substr(account.rfind('@') + 1));
}
std::string quote_bytes(std::string_view bytes) { return "X'" + rows::to_string(rows::Value::binary(bytes)) + "'"; }
std::string quote_text(std::string_view utf8) { return "_utf8mb4 " + quote_bytes(utf8); }
}  // namespace landfall::mysql

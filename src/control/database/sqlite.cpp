#include <fcntl.h>
#include <sqlite3.h>

#include <cerrno>
#include <map>

#include "base/descriptor.h"
#include "control/database/database.h"

namespace landfall::control {
namespace {
constexpr int kBusyTimeoutMilliseconds = 30'000;

int bind_value(sqlite3_stmt* statement, int position, const Database::Value& value) {
  if (const auto* number = std::get_if<std::int64_t>(&value)) return sqlite3_bind_int64(statement, position, *number);
  const auto text = std::get<std::string_view>(value);
  // A null pointer would bind NULL.
  return sqlite3_bind_text64(statement, position, text.empty() ? "" : text.data(), text.size(), SQLITE_STATIC,
                             SQLITE_UTF8);
}

Database::Row read_row(sqlite3_stmt* statement) {
  Database::Row row;
  for (int column = 0; column < sqlite3_column_count(statement); ++column) {
    const unsigned char* text = sqlite3_column_text(statement, column);
    row.emplace_back(text, text + sqlite3_column_bytes(statement, column));
  }
  return row;
}

// A lock on the open file: the kernel drops it when its process dies, and no child inherits it.
struct FileLock final : Lock {
  explicit FileLock(Descriptor opened) : file(std::move(opened)) {}
  static struct flock request() { return {.l_type = F_WRLCK, .l_whence = SEEK_SET}; }

  Descriptor file;
};

class Sqlite final : public Database {
 public:
  Sqlite(sqlite3* handle, std::string path) : Database(std::move(path)), handle_(handle, sqlite3_close) {}

  Result<std::vector<Row>> query(std::string_view sql, Values values) override {
    const Statement statement(LF_TRY(prepare(sql)), sqlite3_reset);
    int position = 0;
    for (const Value& value : values) {
      if (bind_value(statement.get(), ++position, value) != SQLITE_OK) return last_error();
    }
    std::vector<Row> rows;
    int status = 0;
    while ((status = sqlite3_step(statement.get())) == SQLITE_ROW) rows.push_back(read_row(statement.get()));
    if (status != SQLITE_DONE) return last_error();
    return rows;
  }

  Result<> define(std::string_view sql) override { return run_once(std::string(sql)); }
  Result<int> format() override { return std::stoi(LF_TRY(query("PRAGMA user_version", {})).at(0).at(0)); }
  Result<> set_format(int format) override { return run_once(std::format("PRAGMA user_version = {}", format)); }

  Result<std::unique_ptr<Lock>> try_lock(const std::string& /*name*/, const std::string& file) override {
    auto lock = std::make_unique<FileLock>(LF_TRY(Descriptor::open(file, O_WRONLY | O_CREAT)));
    struct flock request = FileLock::request();
    if (fcntl(lock->file.number(), F_OFD_SETLK, &request) == 0) return lock;
    if (errno == EAGAIN) return nullptr;
    return system_failure(std::format("lock \"{}\"", file));
  }

  bool is_locked(const std::string& /*name*/, const std::string& file) override {
    const Result<Descriptor> opened = Descriptor::open(file, O_RDONLY);
    struct flock request = FileLock::request();
    return opened && fcntl(opened->number(), F_OFD_GETLK, &request) == 0 && request.l_type != F_UNLCK;
  }

  // Changing the journal does not wait for other processes by itself.
  Result<> use_write_ahead_log() {
    constexpr int kPauseMilliseconds = 10;
    for (int waited = 0;; waited += kPauseMilliseconds) {
      Result<> done = run_once("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL");
      if (done || sqlite3_errcode(handle_.get()) != SQLITE_BUSY || waited > kBusyTimeoutMilliseconds) return done;
      sqlite3_sleep(kPauseMilliseconds);
    }
  }

  [[nodiscard]] std::unexpected<Error> last_error() const {
    return fail(Failure::kFailed, "could not use the run store \"{}\": {}", location(), sqlite3_errmsg(handle_.get()));
  }

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  Result<> begin(Durable durable) override {
    return run_once(
        std::format("PRAGMA synchronous = {}; BEGIN IMMEDIATE", durable == Durable::kYes ? "FULL" : "NORMAL"));
  }

  bool is_reusable() override {
    int has_moved = 1;
    sqlite3_file_control(handle_.get(), "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
    return has_moved == 0;
  }

  Result<> run_once(const std::string& sql) {
    if (sqlite3_exec(handle_.get(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) return last_error();
    return {};
  }

  Result<sqlite3_stmt*> prepare(std::string_view sql) {
    if (const auto known = prepared_.find(sql); known != prepared_.end()) return known->second.get();
    sqlite3_stmt* statement = nullptr;
    if (sqlite3_prepare_v2(handle_.get(), sql.data(), static_cast<int>(sql.size()), &statement, nullptr) != SQLITE_OK)
      return last_error();
    prepared_.emplace(sql, Statement(statement, sqlite3_finalize));
    return statement;
  }

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
  std::map<std::string, Statement, std::less<>> prepared_;  // finalized before the handle is closed
};
}  // namespace

Result<std::unique_ptr<Database>> open_sqlite(const std::string& path) {
  sqlite3* handle = nullptr;
  const int status = sqlite3_open(path.c_str(), &handle);
  auto database = std::make_unique<Sqlite>(handle, path);
  if (status != SQLITE_OK) return database->last_error();
  sqlite3_busy_timeout(handle, kBusyTimeoutMilliseconds);
  LF_TRY(database->use_write_ahead_log());
  return database;
}
}  // namespace landfall::control

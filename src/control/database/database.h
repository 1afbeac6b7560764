// The database under the store. Statements are written once, in the SQL that SQLite and PostgreSQL share.
#pragma once
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/function_ref.h"
#include "base/result.h"

namespace landfall::control {
// A commit that is not durable outlives its process, but may be lost with the machine until a durable one follows.
enum class Durable : bool { kNo, kYes };

// Held until it is destroyed or its process dies.
class Lock {
 public:
  virtual ~Lock() = default;
};

// One connection, which other processes may share the database with. Not thread safe.
class Database {
 public:
  using Value = std::variant<std::string_view, std::int64_t>;
  using Values = std::initializer_list<Value>;
  using Row = std::vector<std::string>;  // NULL reads as ""

  // Dropping it keeps the connection for the next `open` of the same location in this process.
  struct Keep {
    void operator()(Database* database) const;
  };
  using Handle = std::unique_ptr<Database, Keep>;

  // `location` is a postgresql:// URL, or else the path of a SQLite file, which is created if need be.
  [[nodiscard]] static Result<Handle> open(const std::string& location);
  virtual ~Database() = default;

  // Runs one statement, whose `?` marks take `values` in order. Text may hold any bytes.
  [[nodiscard]] virtual Result<std::vector<Row>> query(std::string_view sql, Values values = {}) = 0;
  [[nodiscard]] Result<> execute(std::string_view sql, Values values = {});
  // Commits what `body` did if it succeeds, and undoes it otherwise. Other writers wait meanwhile.
  // Inside another, it is part of that one.
  [[nodiscard]] Result<> transaction(Durable durable, FunctionRef<Result<>()> body);

  // A table's definition is written for SQLite, with TEXT and INTEGER columns.
  [[nodiscard]] virtual Result<> define(std::string_view sql) = 0;
  // 0 for an empty database.
  [[nodiscard]] virtual Result<int> format() = 0;
  [[nodiscard]] virtual Result<> set_format(int format) = 0;

  // Null if another holds it. `file` is where a database with no server keeps a lock of that name.
  [[nodiscard]] virtual Result<std::unique_ptr<Lock>> try_lock(const std::string& name, const std::string& file) = 0;
  [[nodiscard]] virtual bool is_locked(const std::string& name, const std::string& file) = 0;

  [[nodiscard]] const std::string& location() const { return location_; }

 protected:
  explicit Database(std::string location) : location_(std::move(location)) {}
  [[nodiscard]] virtual Result<> begin(Durable durable) = 0;
  // False once its file has been removed, or its server has hung up.
  [[nodiscard]] virtual bool is_reusable() = 0;

 private:
  std::string location_;
  bool in_transaction_ = false;
};

[[nodiscard]] Result<std::unique_ptr<Database>> open_sqlite(const std::string& path);
[[nodiscard]] Result<std::unique_ptr<Database>> open_postgres(const std::string& url);
}  // namespace landfall::control

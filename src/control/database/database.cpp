#include "control/database/database.h"

#include <algorithm>
#include <mutex>

namespace landfall::control {
namespace {
// A server answers many calls, and connecting would take longer than most of them.
struct IdleConnections {
  static constexpr std::size_t kMost = 8;
  std::mutex mutex;
  std::vector<std::unique_ptr<Database>> oldest_first;
};

IdleConnections& idle_connections() {
  static IdleConnections idle;
  return idle;
}

std::unique_ptr<Database> take_idle(const std::string& location) {
  IdleConnections& idle = idle_connections();
  const std::scoped_lock lock(idle.mutex);
  const auto found = std::ranges::find(idle.oldest_first, location, &Database::location);
  if (found == idle.oldest_first.end()) return nullptr;
  std::unique_ptr<Database> database = std::move(*found);
  idle.oldest_first.erase(found);
  return database;
}
}  // namespace

void Database::Keep::operator()(Database* database) const {
  std::unique_ptr<Database> owned(database);
  if (owned->in_transaction_ || !owned->is_reusable()) return;
  IdleConnections& idle = idle_connections();
  const std::scoped_lock lock(idle.mutex);
  if (idle.oldest_first.size() == IdleConnections::kMost) idle.oldest_first.erase(idle.oldest_first.begin());
  idle.oldest_first.push_back(std::move(owned));
}

Result<Database::Handle> Database::open(const std::string& location) {
  while (std::unique_ptr<Database> database = take_idle(location)) {
    if (database->is_reusable()) return Handle(database.release());
  }
  const bool is_url = location.starts_with("postgresql://") || location.starts_with("postgres://");
  return Handle(LF_TRY(is_url ? open_postgres(location) : open_sqlite(location)).release());
}

Result<> Database::execute(std::string_view sql, Values values) {
  LF_TRY(query(sql, values));
  return {};
}

Result<> Database::transaction(Durable durable, FunctionRef<Result<>()> body) {
  if (in_transaction_) return body();
  in_transaction_ = true;
  Result<> result;
  try {
    result = begin(durable).and_then(body).and_then([&] { return execute("COMMIT"); });
  } catch (const std::exception& error) {
    result = fail(Failure::kFailed, "could not change the run store: {}", error.what());
  }
  if (!result) std::ignore = execute("ROLLBACK");  // the first error is the one to report
  in_transaction_ = false;
  return result;
}
}  // namespace landfall::control

#pragma once
#include <condition_variable>
#include <mutex>
#include <vector>

#include "postgres/connection.h"

namespace landfall::postgres {
class Pool;

// The use of one connection. It goes back to its pool if it is idle by then, and is closed if not.
class Lease {
 public:
  Lease(Pool& pool, Connection connection, const std::stop_token& stop);
  Lease(Lease&&) = default;
  ~Lease();

  Connection& operator*() const { return *connection_; }
  Connection* operator->() const { return connection_.get(); }

 private:
  Pool* pool_;
  std::unique_ptr<Connection> connection_;
  Connection::StopGuard stop_guard_;
};

// Connections to one database, set up for a migration whatever the server's defaults are. Thread safe.
// Their commits do not wait for the disk: see `kCommitDurably`.
class Pool {
 public:
  explicit Pool(std::string url) : url_(std::move(url)) {}

  // Where the server takes no more connections, waits for one to come back; so never hold two leases at once.
  // A stop ends whatever the connection is doing.
  [[nodiscard]] Result<Lease> lease(const std::stop_token& stop = {});
  // A connection that the pool does not keep.
  [[nodiscard]] Result<Connection> connect() const;

 private:
  friend class Lease;
  void take_back(Connection connection);

  std::string url_;
  std::mutex mutex_;
  std::condition_variable returned_;
  std::vector<Connection> idle_;
  std::size_t leased_ = 0;
};

// The key of the advisory lock that whoever is changing a run's area holds: "landfall" in ASCII.
inline constexpr const char* kRunLock = "x'6C616E6466616C6C'::bigint";

// In a transaction that writes: makes its commit wait until it, and so every commit before it, is on disk.
inline constexpr const char* kCommitDurably = "SET LOCAL synchronous_commit = on";
}  // namespace landfall::postgres

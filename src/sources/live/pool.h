#pragma once
#include <condition_variable>
#include <functional>
#include <mutex>
#include <type_traits>
#include <vector>

#include "base/result.h"

namespace landfall::live {
// Connections that all read one snapshot, each used by one thread at a time. Thread safe.
template <class Connection>
class Pool {
 public:
  // Opens one more connection on the snapshot. Where it fails, as when the server takes no more or the engine cannot
  // share a snapshot, a caller waits for one that is in use; the failure is passed on only if there is none.
  using Connect = std::function<Result<Connection>()>;
  // Whether a connection on which work has failed can be used again.
  using IsUsable = std::function<bool(Connection&)>;

  Pool(Connect connect, IsUsable is_usable) : connect_(std::move(connect)), is_usable_(std::move(is_usable)) {}

  void add(Connection connection) {
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(connection));
  }

  // Closes the others. None may be in use.
  void keep_one() {
    const std::scoped_lock lock(mutex_);
    while (idle_.size() > 1) idle_.pop_back();
  }

  // `work` takes a `Connection&` and returns a Result. It must not use the pool itself.
  template <class Work>
  std::invoke_result_t<Work, Connection&> use(const Work& work) {
    Connection connection = LF_TRY(take());
    auto result = work(connection);
    const bool is_kept = result || is_usable_(connection);
    const std::scoped_lock lock(mutex_);
    if (is_kept) idle_.push_back(std::move(connection));
    --in_use_;
    returned_.notify_all();
    return result;
  }

 private:
  Result<Connection> take() {
    std::unique_lock lock(mutex_);
    while (idle_.empty()) {
      Result<Connection> fresh = connect_();
      if (fresh) {
        idle_.push_back(*std::move(fresh));
      } else if (in_use_ == 0) {
        return fresh;
      } else {
        returned_.wait(lock);
      }
    }
    Connection connection = std::move(idle_.back());
    idle_.pop_back();
    ++in_use_;
    return connection;
  }

  Connect connect_;
  IsUsable is_usable_;
  std::mutex mutex_;
  std::condition_variable returned_;
  std::vector<Connection> idle_;
  std::size_t in_use_ = 0;
};
}  // namespace landfall::live

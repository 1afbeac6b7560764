#pragma once
#include <functional>

#include "rows/change_log.h"
#include "sources/live/pool.h"
#include "sources/mysql/dictionary.h"

namespace landfall::mysql {
// What the log borrows from its source.
struct LogHost {
  const Endpoint& endpoint;
  const Dictionary& dictionary;
  live::Pool<Connection>& pool;
  std::function<Result<>(std::size_t table, const std::string& condition, rows::BatchSink sink)> read_where;
};

// The binary log, read as a replica would, though nothing is registered on the server.
std::unique_ptr<rows::ChangeLog> make_log(LogHost host);
}  // namespace landfall::mysql

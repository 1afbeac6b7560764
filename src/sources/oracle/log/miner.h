#pragma once
#include <functional>

#include "rows/change_log.h"
#include "sources/oracle/dictionary.h"
#include "sources/oracle/snapshot.h"

namespace landfall::oracle {
// What the log borrows from its source.
struct LogHost {
  const Owners& owners;
  const Dictionary& dictionary;
  Snapshot& snapshot;
  std::function<Result<odbc::Connection>()> connect;
  std::function<Result<>(std::size_t table, const std::string& condition, rows::BatchSink sink)> read_where;
};

// The redo log, through LogMiner. Nothing is created in the database.
std::unique_ptr<rows::ChangeLog> make_log(LogHost host);
}  // namespace landfall::oracle

#pragma once
#include <functional>

#include "rows/change_log.h"
#include "sources/odbc/connection.h"

namespace landfall::sqlserver {
// What the log borrows from its source. All of it works in the snapshot's transaction.
struct LogHost {
  const catalog::Estate& estate;
  std::function<Result<std::vector<odbc::Record>>(const std::string& query, std::size_t columns)> ask;
  // `columns` are the only ones that `from` has, unless there are none.
  std::function<Result<>(std::size_t table, std::span<const std::size_t> columns, const std::string& from,
                         const std::string& condition, rows::BatchSink sink)>
      read_from;
  // Ends the transaction, and if `begins_another` takes a new snapshot.
  std::function<Result<>(bool begins_another)> end_snapshot;
};

// Change tracking, which names the keys of the rows that have changed since a version of the database.
std::unique_ptr<rows::ChangeLog> make_log(LogHost host);
}  // namespace landfall::sqlserver

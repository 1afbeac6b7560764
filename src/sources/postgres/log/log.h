#pragma once
#include <functional>

#include "rows/change_log.h"
#include "rows/target.h"
#include "sources/postgres/snapshot.h"

namespace landfall::postgres_source {
// What the log borrows from its source.
struct LogHost {
  const Connector& connector;
  const sources::SourceSettings& settings;
  const catalog::Estate& estate;
  Snapshot& snapshot;
  std::function<rows::TargetTable(std::size_t table)> wire_format;
};

// Logical decoding, through the publication "landfall" and a slot of the run's own.
std::unique_ptr<rows::ChangeLog> make_log(LogHost host);
}  // namespace landfall::postgres_source

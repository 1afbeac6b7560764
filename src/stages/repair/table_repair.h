#pragma once
#include "stages/repair/repair.h"
#include "stages/verify/hash_log.h"

namespace landfall::stages {
// One end of a table as it was read, with the list that has the high half of each row's hash.
struct LoggedEnd {
  const TableParts& end;
  const Summary& summary;
  std::size_t list = 0;
};

struct TableRepair {
  RepairedTable counts;
  std::string version;  // of the target's table afterwards
  Summary summary;      // the earlier one, less the rows that the target gave up and plus those that it read back
};

// Removes the rows that only the target has, and adds those that only the source has. A failure changes nothing.
// Reads again only those parts of the source that have a row to add. Memory is bounded, however many rows differ.
[[nodiscard]] Result<TableRepair> repair_table(const Context& context, const Plan& plan, rows::StagingArea& area,
                                               std::size_t table, const HashLog& log, const LoggedEnd& source,
                                               const LoggedEnd& target);
// The same through a rewriter of the caller's.
[[nodiscard]] Result<TableRepair> rewrite_differences(const Context& context, const rows::TargetTable& table,
                                                      const HashLog& log, const LoggedEnd& source,
                                                      const LoggedEnd& target, rows::Rewriter& rewriter);

// Adds the rows of one part to a list of the log.
std::unique_ptr<PartWatcher> log_hashes(HashLog& log, std::size_t list, std::size_t part);
}  // namespace landfall::stages

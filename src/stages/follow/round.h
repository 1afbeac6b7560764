// One round brings staging from one snapshot of the source to the next, in one transaction.
#pragma once
#include "rows/change_log.h"
#include "stages/follow/chain.h"

namespace landfall::stages {
struct Round {
  enum class End : std::uint8_t {
    kDone,
    kStoodBack,       // another command has the target, or the run is staged no more
    kNeedsLinking,    // the run has no chain, or the staged rows are not as it left them
    kNeedsReopening,  // the source's definitions may have changed
    kNeedsFullPass,
  };
  End end = End::kDone;
  std::string reason;      // for a full pass
  std::uint64_t rows = 0;  // that differed, or lay among those that did
  bool is_complete = true;
  std::optional<std::int64_t> first_commit;
  std::uint64_t held_bytes = 0;
  std::vector<std::string> whole_tables;  // that were compared whole
  Chain chain;                            // as it now is

  [[nodiscard]] bool is_caught_up() const { return end == End::kDone && rows == 0 && is_complete; }
};

// Fails, saying so, if the source has none. Borrows the source.
[[nodiscard]] Result<rows::ChangeLog*> log_of(rows::Source& source);
// Fails, naming what differs, unless the source's definitions are those of the plan.
[[nodiscard]] Result<> check_definitions(const rows::Source& source, const Plan& plan);

// With `is_fresh`, the source has just been opened and its definitions checked; otherwise it is moved to a new
// snapshot. After a failure, staging and the chain are as they were.
[[nodiscard]] Result<Round> run_round(const Context& context, rows::Source& source, const Plan& plan, bool is_fresh);

// What a round would write, at the source's own snapshot, for a process that has claimed the target. Changes nothing.
[[nodiscard]] Result<Round> measure_lag(const Context& context, rows::Source& source, const Plan& plan);
}  // namespace landfall::stages

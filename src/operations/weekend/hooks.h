// Where following, rehearsing and the way back touch the other commands. Each does nothing for a run that has not
// chosen them.
#pragma once
#include "operations/migration.h"

namespace landfall::operations {
struct Outcome;

inline constexpr Parameter kFollow{"follow", ValueType::kFlag, "",
                                   "Mark the source's log, so that `landfall follow` goes on from the load"};
inline constexpr Parameter kWayBack{
    "way_back", ValueType::kFlag, "",
    "Record the target's changes until `landfall close`, so that a rollback can carry them back"};

// For a new run, before its source is opened. Fails with the administrator's script if the source is not ready.
[[nodiscard]] Result<> mark_log(Migration& migration);
// Claims the target, and waits for a round of `follow` that has it.
[[nodiscard]] Result<> take_over_from_follower(Migration& migration);
// Before an approval, and before the source is opened for it. Denies unless the lag is zero, and otherwise brings the
// run's verification and report up to date.
[[nodiscard]] Result<> settle_changes(Migration& migration);
// Once a run is live or discarded. Returns whether that worked, having told the user what to do if not.
[[nodiscard]] Result<bool> release_log(Migration& migration);

// Just before the switch. Starts or stops the recording, as --way-back says.
[[nodiscard]] Result<> arrange_way_back(Migration& migration, const stages::Plan& plan);
[[nodiscard]] Result<bool> has_way_back(const Migration& migration);
// In place of `stages::roll_back`, for a run that has one.
[[nodiscard]] Result<stages::RollbackEvidence> take_way_back(Migration& migration, const stages::Plan& plan,
                                                             const stages::Verification& verification,
                                                             bool accepts_losses);

// Of the workspace's private PostgreSQL for rehearsals.
[[nodiscard]] Result<> stop_rehearsal(const control::Workspace& workspace);

// The members "follow", "rehearsal", "comparison" and "way_back", and their lines. Reads only the workspace.
[[nodiscard]] Result<> describe_weekend(const Migration& migration, Outcome& outcome);
// For an approver: the routines that no comparison has exercised, and those that differed.
[[nodiscard]] Result<std::string> describe_exercise(const Migration& migration);
// Full sentences for a run that follows its source or records its changes; else empty.
std::string next_weekend_step(const Migration& migration);
}  // namespace landfall::operations

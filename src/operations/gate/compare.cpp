// verify and repair: read both ends again.
#include "base/quantities.h"
#include "operations/briefing.h"
#include "operations/gate/checks.h"
#include "operations/orchestrator.h"
#include "operations/settings.h"
#include "operations/table.h"
#include "operations/target_settings.h"

namespace landfall::operations {
namespace {
using control::RunState;

// A forgotten password should not cost the run its verification.
Result<Migration> open_for_comparing(const Call& call, std::string_view verb) {
  using enum RunState;
  Migration migration = LF_TRY(Migration::open(call));
  LF_TRY(require_state(migration, verb,
                       {kValidating, kFailed, kInvestigating, kRemediating, kPassed, kReadyForApproval, kApproved}));
  LF_TRY(migration.check_given_source());
  LF_TRY(migration.context());
  LF_TRY(require_staged(migration));
  if (!names_a_path(kSource, migration.run().source)) LF_TRY(migration.source());
  return migration;
}

Result<Outcome> handle_verify(const Call& call) {
  Migration migration = LF_TRY(open_for_comparing(call, "verify"));
  LF_TRY(verify_again(migration));
  return describe_verified_run(migration);
}

Result<Outcome> handle_repair(const Call& call) {
  Migration migration = LF_TRY(open_for_comparing(call, "repair"));
  LF_TRY(repair_and_verify(migration));
  const auto repair = LF_TRY(migration.read<stages::RepairEvidence>(evidence::kRepair));
  Remarks remarks{"repaired", "Repaired"};
  for (const stages::RepairedTable& table : repair.tables) {
    remarks.lines.push_back(
        std::format("{}: {} removed, {} added", table.name, counted(table.removed, "row"), grouped(table.added)));
  }
  return describe_verified_run(migration, remarks);
}

}  // namespace

std::vector<Operation> comparing_operations() {
  return {{.name = "verify",
           .summary = "Read both ends again and compare every value; voids any approval",
           .parameters = {kSource, kSourcePassword, kTarget, kTargetCredentials, kMaxBytesBilled, kJobs, kWorkers,
                          kSourceRate, kTargetRate, kDefine, kRun},
           .action = control::Action::kBuild,
           .workspace = WorkspaceUse::kWrites,
           .handler = handle_verify},
          {.name = "repair",
           .summary = "Rewrite only the rows that differ from the source as it is now, and verify; voids any approval",
           .parameters = {kSource, kSourcePassword, kTarget, kTargetCredentials, kMaxBytesBilled, kJobs, kSourceRate,
                          kTargetRate, kDefine, kRun},
           .action = control::Action::kBuild,
           .workspace = WorkspaceUse::kWrites,
           .handler = handle_repair}};
}
}  // namespace landfall::operations

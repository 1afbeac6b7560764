// The way back: recorded from cutover, written by a rollback, and ended by `close`.
#include "stages/way_back/way_back.h"

#include "base/quantities.h"
#include "base/strings.h"
#include "operations/briefing.h"
#include "operations/gate/checks.h"
#include "operations/settings.h"
#include "operations/weekend/records.h"
#include "sources/dialects/scripts.h"

namespace landfall::operations {
namespace {
Result<Outcome> handle_close(const Call& call) {
  Migration migration = LF_TRY(Migration::open(call));
  const control::RunState state = migration.state();
  if (!LF_TRY(has_way_back(migration)) || is_before_cutover(state) || state > control::RunState::kComplete) {
    return with_hint(fail(Failure::kDenied, "cannot close run {}: it is {}, and no changes are being recorded",
                          migration.run().id, to_string(state)),
                     next_step(migration));
  }
  LF_TRY(have_id_typed(
      migration, "Closing drops the recorded changes. A rollback can then no longer carry them back to the source.\n",
      "close it"));
  const stages::Context context = LF_TRY(migration.context());
  LF_TRY(stages::stop_recording(context, LF_TRY(migration.read<stages::Plan>(evidence::kPlan))));
  LF_TRY(migration.keep(evidence::kWayBack, ""));
  return describe_run(migration, Remarks{"notes", "Note", {"changes are no longer recorded"}});
}
}  // namespace

Result<bool> has_way_back(const Migration& migration) { return !LF_TRY(migration.kept(evidence::kWayBack)).empty(); }

Result<> arrange_way_back(Migration& migration, const stages::Plan& plan) {
  const stages::Context context = LF_TRY(migration.context());
  const bool is_wanted = migration.given().is_on(kWayBack);
  const bool is_recording = LF_TRY(has_way_back(migration));
  // An interrupted cutover that is run again keeps its choice.
  if (!is_wanted && !is_recording) return {};
  if (LF_TRY(stages::find_placement(context, plan)) == rows::Placement::kLive) {
    if (is_recording) return {};
    migration.caller().progress().note("the run went live without --way-back, so its changes are not recorded");
    return {};
  }
  const stages::WayBack way_back = LF_TRY(stages::plan_way_back(*LF_TRY(migration.source()), plan));
  LF_TRY(stages::start_recording(context, plan));
  return migration.workspace().store().atomically(
      [&] { return migration.keep(evidence::kWayBack, stages::to_text(way_back)); });
}

Result<stages::RollbackEvidence> take_way_back(Migration& migration, const stages::Plan& plan,
                                               const stages::Verification& verification, bool accepts_losses) {
  const stages::Context context = LF_TRY(migration.context());
  const stages::WayBack way_back = LF_TRY(stages::parse_way_back(LF_TRY(migration.kept(evidence::kWayBack)), plan));
  if (!accepts_losses && LF_TRY(stages::find_placement(context, plan)) == rows::Placement::kLive) {
    if (const std::vector<std::string> losses = LF_TRY(stages::foresee_losses(context, plan)); !losses.empty()) {
      return with_hint(
          fail(Failure::kDenied, "a rollback would lose what was done since cutover: {}", join(losses, "; ")),
          "The way back carries only rows. The rest stays in the staging schemas until they are discarded.");
    }
  }
  const std::string path = migration.workspace().run_folder(migration.run()) + "/way_back.sql";
  stages::WayBackScript script =
      LF_TRY(stages::go_back(context, plan, verification, way_back, *dialects::script_dialect(way_back.dialect), path));
  LF_TRY(migration.keep(evidence::kWayBackScript, to_text(Json{{"script", path},
                                                               {"removed", script.removed},
                                                               {"updated", script.updated},
                                                               {"added", script.added},
                                                               {"complete", script.losses.empty()}})));
  return stages::RollbackEvidence{std::move(script.losses)};
}

Operation close_operation() {
  return {.name = "close",
          .summary = "Stop recording a live run's changes, which ends its way back",
          .parameters = {kTarget, kRun},
          .action = control::Action::kSwitch,
          .workspace = WorkspaceUse::kWrites,
          .handler = handle_close};
}
}  // namespace landfall::operations

// A run's hold on its source's log, from the mark before the load to the gate and the release.
#include "base/files.h"
#include "base/pause.h"
#include "base/stopwatch.h"
#include "control/redact.h"
#include "operations/briefing.h"
#include "operations/ends.h"
#include "operations/orchestrator.h"
#include "operations/run/reporting.h"
#include "operations/weekend/records.h"
#include "stages/follow/round.h"
#include "stages/follow/settle.h"

namespace landfall::operations {
namespace {
constexpr std::chrono::milliseconds kGlance{20};

// A round that began after this call and found nothing shows that the source is quiet.
Result<> await_zero_lag(Migration& migration) {
  constexpr double kLongestWait = 10;
  const control::Microseconds asked = control::precise_now();
  for (const Stopwatch waited; is_being_followed(migration);) {
    const Json lag = LF_TRY(kept_json(migration, evidence::kLag));
    const bool is_new = lag.is_object() && lag.at("began") >= asked;
    if (is_new && lag.at("caught_up") == true) break;
    if (waited.seconds() > kLongestWait) {
      return with_hint(fail(Failure::kDenied, "the lag of run {} is not zero: {}", migration.run().id,
                            is_new ? "the source is still being written to" : "`follow` is still catching up"),
                       std::format("Have the source's administrator run {}, and wait until {} shows no lag.",
                                   workspace_file(migration, "freeze.sql"), suggest(migration, "status")));
    }
    LF_TRY(pause_for(kGlance, migration.caller().stop_token()));
  }
  return {};
}
}  // namespace

Result<std::string> mark_source(Migration& migration, rows::Source& source) {
  rows::ChangeLog& log = *LF_TRY(stages::log_of(source));
  if (const std::string script = LF_TRY(log.preparation()); !script.empty()) {
    const std::string path = workspace_file(migration, "follow.sql");
    LF_TRY(write_file(path, script));
    return with_hint(fail(Failure::kFailed, "the source is not set up for its log to be followed"),
                     std::format("Have its administrator run {}, and then try again:\n\n{}", path, script));
  }
  // Kept first, so that whatever is made on the source is removed even if this process is killed.
  const std::string name = stages::log_name(migration.run().id);
  LF_TRY(migration.workspace().store().atomically([&] {
    return migration.keep(evidence::kLogMark,
                          to_text(Json{{"position", ""}, {"release", log.release_statement(name)}}));
  }));
  const Activity activity(migration.caller().progress(), "marking the source's log, once its open writes have ended", 0,
                          Progress::Unit::kSteps);
  return log.mark(name, migration.caller().stop_token());
}

Result<> mark_log(Migration& migration) {
  const bool is_wanted = migration.given().is_on(kFollow) || !LF_TRY(migration.kept(evidence::kLogMark)).empty();
  if (!is_wanted || !LF_TRY(start_of_log(migration)).empty()) return {};
  if (migration.state() != control::RunState::kRequested) {
    migration.caller().progress().note(
        "the log was not marked before the load, so `landfall follow` will begin with a full pass");
    return {};
  }
  // An earlier attempt's snapshot would lie before the mark.
  LF_TRY(migration.keep(evidence::kSnapshot, ""));
  const stages::Context context = LF_TRY(migration.context());
  LF_TRY(stages::amendable(*context.target.open({})));
  const auto source = LF_TRY(open_source(migration.call(), LF_TRY(migration.settings()), ""));
  const std::string position = LF_TRY(mark_source(migration, *source));
  Json mark = LF_TRY(kept_json(migration, evidence::kLogMark));
  mark["position"] = position;
  return migration.keep(evidence::kLogMark, to_text(mark));
}

Result<std::string> start_of_log(const Migration& migration) {
  const Json mark = LF_TRY(kept_json(migration, evidence::kLogMark));
  return mark.is_null() ? "" : mark.at("position").get<std::string>();
}

Result<> take_over_from_follower(Migration& migration) {
  constexpr double kLongestWait = 60;
  if (!is_being_followed(migration)) return {};
  const stages::Context context = LF_TRY(migration.context());
  for (const Stopwatch waited;;) {
    Result<> claimed = context.target.claim();
    if (claimed || waited.seconds() > kLongestWait) return claimed;
    LF_TRY(pause_for(kGlance, context.stop));
  }
}

Result<> return_to_gate(Migration& migration, bool even_if_unchanged) {
  const stages::Context context = LF_TRY(migration.context());
  const auto plan = LF_TRY(migration.read<stages::Plan>(evidence::kPlan));
  const auto verification = LF_TRY(migration.read<stages::Verification>(evidence::kVerification));
  const stages::Chain chain =
      LF_TRY(stages::claim_and_relink(context, plan, verification, LF_TRY(start_of_log(migration))));
  const stages::Verification current = LF_TRY(stages::fold_chain(context, plan, verification, chain));
  if (chain.deltas.empty() && !even_if_unchanged) return {};
  const rows::Source& source = *LF_TRY(migration.source());
  LF_TRY(withdraw_verification(migration));
  LF_TRY(migration.keep(evidence::kVerification, to_json(current)));
  LF_TRY(write_report(migration, context, source, plan, current));
  LF_TRY(migration.advance(control::RunState::kPassed));
  LF_TRY(migration.advance(control::RunState::kReadyForApproval));
  LF_TRY(stages::claim_and_relink(context, plan, current, ""));
  return {};
}

Result<> settle_changes(Migration& migration) {
  if (LF_TRY(migration.kept(evidence::kLogMark)).empty()) return {};
  LF_TRY(await_zero_lag(migration));
  LF_TRY(take_over_from_follower(migration));
  const stages::Context context = LF_TRY(migration.context());
  const auto plan = LF_TRY(migration.read<stages::Plan>(evidence::kPlan));
  LF_TRY(stages::claim_and_relink(context, plan, LF_TRY(migration.read<stages::Verification>(evidence::kVerification)),
                                  LF_TRY(start_of_log(migration))));
  LF_TRY(stages::check_no_lag(context, *LF_TRY(migration.source()), plan));
  return return_to_gate(migration, false);
}

Result<bool> release_log(Migration& migration) {
  const Json mark = LF_TRY(kept_json(migration, evidence::kLogMark));
  if (mark.is_null()) return true;
  const auto release = [&]() -> Result<> {
    if (mark.at("release") == "") return {};
    return LF_TRY(stages::log_of(*LF_TRY(migration.source())))->release(stages::log_name(migration.run().id));
  };
  if (const Result<> released = release(); !released) {
    migration.caller().progress().note(
        std::format("warning: the source may still be holding on to its log ({}); have its administrator run: {}",
                    control::redact(released.error().message), mark.at("release").get<std::string>()));
    return false;
  }
  LF_TRY(migration.keep(evidence::kLogMark, ""));
  return true;
}
}  // namespace landfall::operations

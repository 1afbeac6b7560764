// follow: keeps staging current. It holds the workspace and the target only while it changes them, so that the gate's
// commands can be run beside it, and it ends by itself once the run is live or discarded.
#include "base/pause.h"
#include "base/quantities.h"
#include "base/stopwatch.h"
#include "base/strings.h"
#include "control/redact.h"
#include "operations/briefing.h"
#include "operations/ends.h"
#include "operations/orchestrator.h"
#include "operations/settings.h"
#include "operations/weekend/records.h"
#include "stages/follow/round.h"
#include "stages/follow/settle.h"

namespace landfall::operations {
namespace {
using control::RunState;
using stages::Round;

constexpr Parameter kUntilQuiet{"until_quiet", ValueType::kFlag, "", "End once a round finds nothing to write"};
constexpr Parameter kSetupScript{"script", ValueType::kFlag, "",
                                 "Only print what the source's administrator must still run"};
constexpr Parameter kGiveUp{"stop", ValueType::kFlag, "", "Follow this run no more, and let the source drop its log"};
constexpr Parameter kWarnAt{"warn_at", ValueType::kSize, "SIZE",
                            "Warn when the source keeps this much log for the run (default: 1GB)"};

constexpr double kRestSeconds = 0.2;

class Follower {
 public:
  Follower(const Call& call, Migration migration, std::unique_ptr<control::Lock> lock)
      : call_(call), migration_(std::move(migration)), lock_(std::move(lock)) {}

  Result<Outcome> run() {
    const stages::Context context = LF_TRY(migration_.context());
    LF_TRY(read_evidence());
    LF_TRY(stages::amendable(*context.target.open(plan_.blueprint)));
    LF_TRY(reopen());
    const Result<> followed = follow(context);
    lock_.reset();
    if (!followed && !context.stop.stop_requested()) {
      LF_TRY(migration_.keep(evidence::kProblem, control::redact(followed.error().message)));
      return std::unexpected(followed.error());
    }
    const std::string done = std::format("{} in {}", counted(rows_, "changed row"), counted(links_, "round"));
    Outcome outcome = LF_TRY(describe_verified_run(LF_TRY(current(call_)), Remarks{"followed", "Followed", {done}}));
    outcome.data["followed"] = {{"rows", rows_}, {"rounds", links_}, {"seconds", busy_seconds_}};
    return outcome;
  }

 private:
  // The run as it is now, which other commands may have moved on.
  [[nodiscard]] Result<Migration> current(const Call& call) const {
    return Migration(call, LF_TRY(call.workspace->store().find_run(migration_.run().id)).value_or(migration_.run()));
  }

  Result<> follow(const stages::Context& context) {
    constexpr double kLongestPause = 30;
    double wait = kRestSeconds;
    bool has_failed = false;
    while (is_before_cutover(LF_TRY(current(call_)).state())) {
      Result<double> pause = step(context);
      if (is_over_ || context.stop.stop_requested()) return pause.transform([](double) {});
      if (pause) {
        wait = kRestSeconds;
        has_failed = false;
      } else {
        // An end that is down is waited for. Any other fault gets one more try, under a new snapshot.
        if (!pause.error().passing && std::exchange(has_failed, true)) return std::unexpected(pause.error());
        context.progress.note(std::format("{}; trying again in {}", pause.error().message, time_span(wait)));
        source_.reset();
        pause = std::exchange(wait, std::min(2 * wait, kLongestPause));
      }
      LF_TRY(pause_for(std::chrono::duration<double>(*pause), context.stop));
    }
    return {};
  }

  // Returns how long to rest.
  Result<double> step(const stages::Context& context) {
    if (needs_linking_) {
      LF_TRY(read_evidence());
      needs_linking_ = !LF_TRY(stages::relink(context, plan_, verification_, LF_TRY(start_of_log(migration_))));
      if (needs_linking_ && source_) LF_TRY(stages::log_of(*source_))->rest();
      is_fresh_ = is_fresh_ && !needs_linking_;
      if (needs_linking_) return kRestSeconds;
    }
    if (!source_) LF_TRY(reopen());
    const control::Microseconds began = is_fresh_ ? opened_ : control::precise_now();
    const Stopwatch stopwatch;
    const Round round = LF_TRY(stages::run_round(context, *source_, plan_, std::exchange(is_fresh_, false)));
    switch (round.end) {
      case Round::End::kStoodBack:
      case Round::End::kNeedsLinking:
        needs_linking_ = true;
        return round.end == Round::End::kStoodBack ? kRestSeconds : 0;
      case Round::End::kNeedsReopening: source_.reset(); return 0;
      case Round::End::kNeedsFullPass: return make_full_pass(round.reason);
      case Round::End::kDone: break;
    }
    LF_TRY(report(round, began, stopwatch.seconds()));
    const bool is_at_gate = LF_TRY(keep_at_gate(round));
    is_over_ = is_at_gate && round.is_caught_up() && call_.given.is_on(kUntilQuiet);
    // Tables that are compared in every round take no more than half of the time.
    return round.rows > 0 ? std::max(kRestSeconds / 2 - stopwatch.seconds(), 0.0)
                          : std::max(kRestSeconds, round.whole_tables.empty() ? 0 : stopwatch.seconds());
  }

  Result<> read_evidence() {
    plan_ = LF_TRY(migration_.read<stages::Plan>(evidence::kPlan));
    LF_TRY(stages::check_hashes(plan_));
    const bool is_verified = !LF_TRY(migration_.kept(evidence::kVerification)).empty();
    verification_ =
        is_verified ? LF_TRY(migration_.read<stages::Verification>(evidence::kVerification)) : stages::Verification();
    return {};
  }

  Result<> reopen() {
    opened_ = control::precise_now();
    std::unique_ptr<rows::Source> source = LF_TRY(open_source(call_, LF_TRY(migration_.settings()), ""));
    LF_TRY(stages::log_of(*source));
    const Result<> is_as_planned = stages::check_definitions(*source, plan_);
    is_over_ = !is_as_planned;
    source_ = std::move(source);
    is_fresh_ = true;
    return is_as_planned;
  }

  // Does `work` as the workspace's only writer, with a connection to the target of its own, whose claim ends with it.
  // False if another command is at work.
  Result<bool> exclusively(FunctionRef<Result<>(Migration&)> work) {
    if (source_) LF_TRY(stages::log_of(*source_))->step_aside();
    control::Workspace workspace = LF_TRY(control::Workspace::open(call_.workspace->root(), call_.workspace->estate()));
    if (!workspace.lock()) return false;
    Call locked = call_;
    locked.workspace = &workspace;
    Migration migration = LF_TRY(current(locked));
    if (!is_before_cutover(migration.state())) return false;
    needs_linking_ = true;
    LF_TRY(work(migration));
    return true;
  }

  // The log is marked first, so the pass sees all that lies before the mark.
  Result<double> make_full_pass(const std::string& reason) {
    const bool is_done = LF_TRY(exclusively([&](Migration& migration) -> Result<> {
      call_.caller.progress().note(reason + ", so a full pass comes first");
      LF_TRY(reopen());
      const stages::Context context = LF_TRY(migration.context());
      const Result<std::string> position = mark_source(migration, *source_);
      source_.reset();
      is_over_ = !position && !position.error().passing;
      LF_TRY(stages::restart_chain(context, plan_, LF_TRY(position), reason));
      LF_TRY(repair_and_verify(migration));
      is_over_ = migration.state() != RunState::kReadyForApproval;
      return is_over_ ? Result<>() : stages::restart_chain(context, plan_, *position, "");
    }));
    return is_done ? 0 : kRestSeconds;
  }

  // A change voids an approval. A run that the gate has turned away for its lag goes back there.
  Result<bool> keep_at_gate(const Round& round) {
    const RunState state = LF_TRY(current(call_)).state();
    if (state == RunState::kReadyForApproval || (state == RunState::kApproved && round.chain.deltas.empty()))
      return true;
    return exclusively([&](Migration& migration) -> Result<> {
      if (migration.state() == RunState::kApproved)
        call_.caller.progress().note("the source has been written to, so the approval is void");
      LF_TRY(migration.keep(evidence::kProblem, ""));
      return return_to_gate(migration, true);
    });
  }

  Result<> report(const Round& round, control::Microseconds began, double seconds) {
    constexpr std::uint64_t kDefaultWarning = std::uint64_t{1} << 30;
    constexpr double kSecondsBetweenNotes = 10;
    // The source's clock counts whole seconds, and may be ahead of ours.
    const auto age = static_cast<double>(round.first_commit ? control::now() - *round.first_commit - 1 : 0);
    const double lag = round.is_caught_up() ? 0 : std::max(seconds, age);
    const bool holds_much = round.held_bytes >= call_.given.size(kWarnAt).value_or(kDefaultWarning);
    rows_ += round.rows;
    links_ += round.rows > 0 ? 1 : 0;
    busy_seconds_ += round.rows > 0 ? seconds : 0;
    Progress& progress = call_.caller.progress();
    if (holds_much && !std::exchange(has_warned_, true)) {
      progress.note(
          std::format("warning: the source is holding on to {} of log for this run, which a long transaction or a "
                      "pause in following makes grow",
                      byte_size(static_cast<double>(round.held_bytes))));
    }
    has_warned_ = holds_much;
    if (round.is_caught_up() ? noted_rows_ != rows_ && since_note_.seconds() > 1
                             : since_note_.seconds() > kSecondsBetweenNotes) {
      progress.note(std::format("followed {}; the lag is {}", counted(rows_, "changed row"),
                                round.is_caught_up() ? "zero" : time_span(lag)));
      noted_rows_ = rows_;
      since_note_ = {};
    }
    return migration_.keep(evidence::kLag, to_text(Json{{"began", began},
                                                        {"caught_up", round.is_caught_up()},
                                                        {"lag_seconds", lag},
                                                        {"lag_rows", round.rows},
                                                        {"changed_rows", round.chain.rows},
                                                        {"links", round.chain.links},
                                                        {"held_bytes", round.held_bytes},
                                                        {"holds_much", holds_much},
                                                        {"compared_whole", round.whole_tables}}));
  }

  const Call& call_;
  Migration migration_;
  std::unique_ptr<control::Lock> lock_;  // by which others know that the run is being followed
  stages::Plan plan_;
  stages::Verification verification_;
  std::unique_ptr<rows::Source> source_;
  control::Microseconds opened_ = 0;
  bool is_fresh_ = false;  // the source has the snapshot at which it was opened
  bool needs_linking_ = true;
  bool is_over_ = false;
  bool has_warned_ = false;
  std::uint64_t rows_ = 0;
  std::uint64_t links_ = 0;
  double busy_seconds_ = 0;
  std::uint64_t noted_rows_ = ~std::uint64_t{0};
  Stopwatch since_note_;
};

// Needs no run, so that the administrator can be asked ahead of time.
Result<Outcome> print_setup_script(const Call& call) {
  Arguments settings = call.arguments;
  if (!settings.has(kSource) && call.workspace != nullptr) settings = LF_TRY(LF_TRY(Migration::open(call)).settings());
  if (!settings.has(kSource)) return fail(Failure::kBadInput, "follow --script needs --source URL, or a run");
  const auto source = LF_TRY(open_source(call, settings, ""));
  const std::string script = LF_TRY(LF_TRY(stages::log_of(*source))->preparation());
  return Outcome{.data = {{"ready", script.empty()}, {"script", script}},
                 .text = script.empty() ? "-- The source is ready to be followed.\n" : script};
}

Result<Outcome> give_up_following(Migration& migration) {
  LF_TRY(migration.workspace().lock());
  if (is_before_cutover(migration.state()) && migration.state() > RunState::kMigrating) {
    const auto plan = LF_TRY(migration.read<stages::Plan>(evidence::kPlan));
    LF_TRY(LF_TRY(stages::open_area(LF_TRY(migration.context()), plan))->drop_notes(stages::kChainNote));
  }
  if (!LF_TRY(release_log(migration))) return fail(Failure::kFailed, "could not make the source drop its log");
  LF_TRY(migration.keep(evidence::kLag, ""));
  return describe_run(migration);
}

Result<Outcome> handle_follow(const Call& call) {
  if (call.given.is_on(kSetupScript)) return print_setup_script(call);
  if (call.workspace == nullptr) {
    return with_hint(fail(Failure::kBadInput, "there is no workspace with a run to follow"),
                     "Start one with `landfall migrate --follow --source URL`, or name it with --workspace.");
  }
  Migration migration = LF_TRY(Migration::open(call));
  std::unique_ptr<control::Lock> lock = LF_TRY(lock_for_following(migration));
  if (!lock)
    return with_hint(fail(Failure::kFailed, "run {} is being followed already", migration.run().id),
                     "Ctrl-C ends the other command.");
  LF_TRY(migration.check_given_source());
  if (call.given.is_on(kGiveUp)) return give_up_following(migration);
  LF_TRY(require_loaded(migration, "follow"));
  LF_TRY(migration.check_settings());
  LF_TRY(migration.keep(evidence::kProblem, ""));
  return Follower(call, std::move(migration), std::move(lock)).run();
}
}  // namespace

Operation follow_operation() {
  return {.name = "follow",
          .summary = "Keep staging current from the source's log, until the cutover or Ctrl-C",
          .parameters = {kSource, kSourcePassword, kTarget, kRun, kJobs, kSourceRate, kTargetRate, kInclude, kExclude,
                         kUntilQuiet, kSetupScript, kGiveUp, kWarnAt},
          .action = control::Action::kBuild,
          .workspace = WorkspaceUse::kIfPresent,
          .handler = handle_follow};
}
}  // namespace landfall::operations

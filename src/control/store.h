// What is remembered of one estate: its runs, with their events, evidence and approvals.
#pragma once
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "control/approval.h"
#include "control/database/database.h"
#include "control/identity.h"
#include "control/run_state.h"

namespace landfall::control {
inline constexpr std::string_view kDefaultEstate = "default";

struct Run {
  std::string id;
  RunState state = RunState::kRequested;
  std::string requester;  // as `Identity::label` gives it
  Instant started = 0;
  std::string source;                   // neither endpoint holds a password
  std::string target;                   // empty for the workspace's private cluster
  std::string parent;                   // the run that it is a fork of
  std::vector<std::string> requesters;  // every name of who requested it, or a run that it was forked from
};

struct Event {
  static constexpr std::string_view kState = "state";        // the run entered `state`
  static constexpr std::string_view kNote = "note";          // `detail` says what happened
  static constexpr std::string_view kActivity = "activity";  // `detail` names work that took from `began` to `ended`

  std::string kind{kState};
  std::string detail;
  Microseconds began = 0;
  Microseconds ended = 0;
  std::string once;  // if not empty, a second event of the run with the same is dropped
  std::int64_t number = 0;
  Instant time = 0;
  RunState state = RunState::kRequested;
  std::string actor;
};

// Several processes may share the database; one Store is for one thread. Transitions and approvals are durable at once,
// and make durable all that came before them.
class Store {
 public:
  using Documents = std::initializer_list<std::pair<std::string_view, std::string_view>>;

  // See `Database::open`. Brings an earlier format up to date.
  [[nodiscard]] static Result<Store> open(const std::string& location, std::string_view estate = kDefaultEstate);

  // Records a run in state REQUESTED, under a new id of lower-case letters and digits.
  // The run and its first evidence, by name, commit together.
  [[nodiscard]] Result<Run> start_run(const Identity& requester, std::string_view source, std::string_view target,
                                      Documents first_evidence = {}, const Run* parent = nullptr);
  // A fork is never the latest.
  [[nodiscard]] Result<std::optional<Run>> latest_run();
  [[nodiscard]] Result<std::optional<Run>> find_run(std::string_view id);
  // The newest first.
  [[nodiscard]] Result<std::vector<Run>> runs(std::int64_t most);
  [[nodiscard]] Result<std::vector<Run>> unfinished_runs();

  [[nodiscard]] Result<std::vector<Event>> events(const Run& run);
  // Fills in the members after `once`, and the times that are 0.
  [[nodiscard]] Result<> add_event(const Run& run, Event event, std::string_view actor);

  // Moves `run` and records the event, or refuses and changes nothing. Entering CUTOVER uses up the open approval,
  // and is denied without one; leaving APPROVED for any other state voids it. Only `approve` enters APPROVED.
  [[nodiscard]] Result<> advance(Run& run, RunState to, std::string_view actor, std::string_view detail = {});
  // Records the approval, in place of any open one, and enters APPROVED. Denies a statement that it has seen before.
  [[nodiscard]] Result<> approve(Run& run, const Approval& approval);
  // The approval that is neither used nor void; it may have expired.
  [[nodiscard]] Result<std::optional<Approval>> open_approval(const Run& run);
  [[nodiscard]] Result<std::vector<Approval>> approvals(const Run& run);

  // Keeps a document under a name, replacing the run's earlier one.
  [[nodiscard]] Result<> put_evidence(const Run& run, std::string_view name, std::string_view body);
  [[nodiscard]] Result<std::optional<std::string>> evidence(const Run& run, std::string_view name);

  // All that `body` stores is one durable commit.
  [[nodiscard]] Result<> atomically(FunctionRef<Result<>()> body) {
    return database_->transaction(Durable::kYes, body);
  }

  // For the other records of control/.
  [[nodiscard]] Database& database() { return *database_; }
  [[nodiscard]] const std::string& estate() const { return estate_; }

 private:
  Store(Database::Handle database, std::string_view estate) : database_(std::move(database)), estate_(estate) {}
  Result<std::vector<Run>> select_runs(std::string_view clause, Database::Values values);
  Result<> record_transition(Run run, RunState to, std::string_view actor, std::string_view detail);
  Result<> close_approval(const Run& run, std::string_view status);

  Database::Handle database_;
  std::string estate_;
};
}  // namespace landfall::control

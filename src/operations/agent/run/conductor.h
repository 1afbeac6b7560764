// Takes a run through its five phases. Code does each phase's work; then the team, if there is one, takes what is left.
#pragma once
#include "operations/agent/run/crew.h"
#include "operations/agent/run/tasks.h"
#include "operations/outcome.h"

namespace landfall::operations {
// Invokes the operation of that name with those of `arguments` that it takes.
[[nodiscard]] Result<Outcome> invoke_named(std::string_view name, const Arguments& arguments, Caller& caller);
// Migrates, and stops once the run is in that state.
[[nodiscard]] Result<Outcome> migrate_until(control::RunState state, Arguments flags, Caller& caller);
// With --resume.
Arguments resuming(Arguments flags);

// Borrows the call and the crew. The call has a workspace with a planned run, and must not hold its lock.
class Conductor {
 public:
  // Takes up the run's journal, if it has one.
  [[nodiscard]] static Result<Conductor> open(const Call& call, const Crew& crew);

  // Discover, schema, data and code, and then code's own verification.
  [[nodiscard]] Result<> prepare();
  [[nodiscard]] Result<agents::Task> validation_task() const;
  [[nodiscard]] Result<> validate();
  // Adds what the models did to the run's report, and describes the run.
  [[nodiscard]] Result<Outcome> conclude();

  [[nodiscard]] const agents::Team& team() const { return team_; }

 private:
  Conductor(const Call& call, const Crew& crew, agents::Team team)
      : call_(&call), crew_(&crew), team_(std::move(team)) {}

  [[nodiscard]] bool has_models() const { return !crew_->team.members.empty(); }
  [[nodiscard]] Result<> work(std::string_view phase, const Tasks& tasks);
  [[nodiscard]] Result<> discover();
  [[nodiscard]] Result<Tasks> code_tasks();
  [[nodiscard]] Result<> verify_if_needed();
  [[nodiscard]] Result<Json> describe_work(const Migration& migration) const;

  const Call* call_;
  const Crew* crew_;
  agents::Team team_;
  std::vector<std::string> notes_;
  std::size_t tasks_without_model_ = 0;
};
}  // namespace landfall::operations

// A disposable copy of a run's staged estate in another database, cut over under the live names.
#pragma once
#include "stages/plan/plan.h"

namespace landfall::stages {
struct TimedStep {
  std::string name;
  double seconds = 0;
  bool is_downtime = false;  // the real cutover has it too
};

struct Rehearsal {
  std::vector<TimedStep> steps;
  std::uint64_t rows = 0;
  std::vector<std::string> notes;  // for the user
};

// `staged` is the run's own context, whose target is claimed and only read. `copy` has the other database, which holds
// no earlier rehearsal. Fails unless the copy's rows are the staged ones.
[[nodiscard]] Result<Rehearsal> rehearse(const Context& staged, const Context& copy, const rows::Source& source,
                                         const Plan& plan);

// Drops the run's rehearsal from this database, if it has one. Refuses the database that has the run itself.
[[nodiscard]] Result<> drop_rehearsal(const Context& copy, const Plan& plan);
}  // namespace landfall::stages

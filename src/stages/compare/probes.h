// What a comparison runs on both copies.
#pragma once
#include "rows/trial.h"
#include "stages/plan/plan.h"
#include "stages/verify/verification.h"

namespace landfall::stages {
// One statement, as each copy spells it.
struct Pair {
  std::string source;
  std::string target;
};

struct WatchedRows {
  std::string table;
  Pair selection;
};

struct Probe {
  std::string name;  // of the view, or as the user named the call
  bool is_view = false;
  Pair statement;
  std::vector<WatchedRows> watched;    // read before and after it
  std::vector<std::string> exercises;  // routines, as the plan names them
};

struct Probes {
  std::vector<Probe> probes;
  std::vector<std::string> unwatched_tables;  // too large to read around each call that does not name them
};

struct Dialects {
  const rows::TrialDialect& source;
  const rows::TrialDialect& target;
};

// Every view that was converted, and then the calls of the file at `calls_path`, if there is one.
[[nodiscard]] Result<Probes> plan_probes(const Plan& plan, const Verification& verification, const Dialects& dialects,
                                         const std::string& calls_path);

// The functions and procedures that were moved, by their names in the source.
std::vector<std::string> routines_of(const Plan& plan);
}  // namespace landfall::stages

// The built-in agents for lineage and risk. They read no rows, and add advice to the run.
#pragma once
#include "operations/migration.h"

namespace landfall::assess {
struct Assessment;
}

namespace landfall::operations {
// Borrows all four.
class Analysis {
 public:
  Analysis(const Migration& migration, const stages::Context& context, rows::Source& source,
           const compiler::Options& options);
  ~Analysis();

  // Each does nothing if the registry has no provider for it.
  [[nodiscard]] Result<> trace_lineage();
  [[nodiscard]] Result<> rate_risk();

 private:
  struct State;
  std::unique_ptr<State> state_;
};
}  // namespace landfall::operations

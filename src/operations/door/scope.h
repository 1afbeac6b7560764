// Which estate a call is about, and under which settings and governance.
#pragma once
#include "control/policy.h"
#include "control/workspace.h"
#include "operations/operation.h"

namespace landfall::operations {
struct Scope {
  Arguments given;      // with the estate's file as --config, where that is not the one in the current folder
  Arguments arguments;  // those, then the file's
  std::optional<control::Workspace> workspace;
  control::Governance governance;
  std::optional<Error> fault;  // of the arguments or the file; the call is audited, and its handler does not run
};

// The governance is the one that the store holds. Only an estate that has none takes its file's without being asked.
[[nodiscard]] Result<Scope> find_scope(const Operation& operation, const Arguments& given,
                                       const control::Identity& identity);

// What policy is told. Borrows the identity.
control::Facts facts_of(const Operation& operation, const control::Identity& identity,
                        const control::Governance& governance, const std::optional<control::Run>& run);
}  // namespace landfall::operations

// Takes a run through its states by calling the stages. It never goes past the gate.
#pragma once
#include "operations/migration.h"

namespace landfall::operations {
// From any state before the gate to READY_FOR_APPROVAL, or to FAILED if verification finds a blocker that automatic
// repair does not mend. It stops sooner at --until. A changed override or type is taken on first, here and below.
// After an error the run stays in the state that it had reached, with the error as its problem. If the checks
// before the load refuse the rows, it is discarded.
[[nodiscard]] Result<> run_to_gate(Migration& migration);

// Goes back to VALIDATING, which voids any approval, and removes the report, which no longer holds.
[[nodiscard]] Result<> withdraw_verification(Migration& migration);
// The same, and then on to READY_FOR_APPROVAL or FAILED by reading both ends again.
[[nodiscard]] Result<> verify_again(Migration& migration);
// The same, but first rewrites the rows that differ.
[[nodiscard]] Result<> repair_and_verify(Migration& migration);
}  // namespace landfall::operations

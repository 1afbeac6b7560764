// What the gate makes of a run that follows its source.
#pragma once
#include "stages/follow/chain.h"

namespace landfall::stages {
// Links the run's chain, or begins one at `start`, a position from before the verification. With neither, the chain is
// broken. Returns false, having done nothing, if another command has the target.
[[nodiscard]] Result<bool> relink(const Context& context, const Plan& plan, const Verification& verification,
                                  const std::string& start);
// The same for a process that may claim the target.
[[nodiscard]] Result<Chain> claim_and_relink(const Context& context, const Plan& plan, const Verification& verification,
                                             const std::string& start);
// Claims the target, and puts a chain with no links in place of the run's. Link it next.
[[nodiscard]] Result<> restart_chain(const Context& context, const Plan& plan, const std::string& position,
                                     const std::string& broken);

// False if the run has no chain. Denies unless the log shows that staging equals the newly opened source.
[[nodiscard]] Result<bool> check_no_lag(const Context& context, rows::Source& source, const Plan& plan);

// The verification with the chain's changes added, after what they put out of date has been built again: foreign keys,
// materialized views and statistics. Reads no table that has none of those. Denies if the chain is broken.
[[nodiscard]] Result<Verification> fold_chain(const Context& context, const Plan& plan, Verification verification,
                                              const Chain& chain);
}  // namespace landfall::stages

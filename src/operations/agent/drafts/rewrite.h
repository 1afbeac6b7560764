// A PostgreSQL rewrite of one view, routine, trigger or type: from its checks to its file in overrides/.
#pragma once
#include "operations/agent/drafts/draft.h"
#include "operations/agent/drafts/estate_code.h"

namespace landfall::operations {
// The three redesigns of an autonomous transaction, and what each costs.
std::string_view autonomous_redesigns();

// Checks `sql` by its parse tree and then in the sandbox, and keeps nothing. What is wrong with it is in the draft's
// `faults`. `object` is a name as the report spells it, with "@SOURCE_HASH" after it if that name is overloaded.
// A model is denied for an autonomous transaction, and once too many of its drafts have failed.
[[nodiscard]] Result<Draft> check_rewrite(Migration& migration, const std::string& object, const std::string& sql);
// The same, and then `add_draft`.
[[nodiscard]] Result<Draft> propose_rewrite(Migration& migration, const std::string& object, const std::string& sql,
                                            const std::string& note);

// Installs the draft's text, whatever it holds, in the sandbox as a migration would.
[[nodiscard]] Result<SandboxVerdict> install_in_sandbox(const EstateCode& code, const Draft& draft);

// Returns the file's path. It replaces an earlier override of the same source.
[[nodiscard]] Result<std::string> write_override(const Migration& migration, const Draft& draft);
}  // namespace landfall::operations

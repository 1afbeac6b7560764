// All that a team borrows: its playbook, and a model and a toolbox for each role.
#pragma once
#include "agents/team/team.h"
#include "operations/agent/run/models.h"

namespace landfall::operations {
struct Crew {
  std::unique_ptr<agents::Playbook> playbook;
  std::vector<std::unique_ptr<rpc::Tools>> toolboxes;
  agents::TeamSettings team;  // has no members if no model is configured
};

// Fails for bad settings before anything is migrated. `fixed` are the operator's flags, which go to every tool.
[[nodiscard]] Result<Crew> assemble_crew(const Arguments& settings, const Arguments& fixed, Models& models,
                                         Caller& caller);
}  // namespace landfall::operations

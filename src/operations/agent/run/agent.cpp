// agent: a migration to the gate, with models for what code leaves.
#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <filesystem>

#include "base/descriptor.h"
#include "base/strings.h"
#include "operations/agent/model_settings.h"
#include "operations/agent/run/conductor.h"
#include "operations/agent/table.h"
#include "operations/settings.h"
#include "operations/table.h"

namespace landfall::operations {
namespace {
// Tools take the workspace's own lock call by call, so this one keeps two agents from spending one budget twice.
Result<Descriptor> lock_out_other_agents(const control::Workspace& workspace) {
  Descriptor lock = LF_TRY(Descriptor::open(workspace.folder() + "/agent.lock", O_RDWR | O_CREAT));
  if (flock(lock.number(), LOCK_EX | LOCK_NB) != 0)
    return fail(Failure::kFailed, "another agent is at work in this workspace");
  return lock;
}

// The toolboxes act with the rights of the account that runs this process.
Result<> check_caller_is_local(const Call& call) {
  if (call.caller.identity().is_local) return {};
  return fail(Failure::kDenied, "denied: the agent runs only from the command line");
}

Result<> check_inputs_exist(const Arguments& settings) {
  for (const Parameter& input : {kApp, kDocuments}) {
    if (std::error_code ignored; settings.has(input) && !std::filesystem::exists(settings.text(input), ignored))
      return fail(Failure::kBadInput, "{} names nothing: \"{}\"", flag_name(input), settings.text(input));
  }
  return {};
}

Result<Outcome> handle_agent(const Call& call) {
  LF_TRY(check_inputs_exist(call.arguments));
  LF_TRY(make_ledger(call.arguments));
  Models models(call.arguments);
  const Crew crew = LF_TRY(assemble_crew(call.arguments, call.given, models, call.caller));
  Descriptor lock;
  if (call.workspace != nullptr) lock = LF_TRY(lock_out_other_agents(*call.workspace));
  Outcome planned = LF_TRY(migrate_until(control::RunState::kPlanned, call.given, call.caller));
  // That has made the workspace, in which this call can now be audited.
  if (call.workspace == nullptr) return invoke_named("agent", resuming(call.given), call.caller);
  const control::RunState state = LF_TRY(Migration::open(call)).state();
  if (!is_before_cutover(state) || state == control::RunState::kApproved) return planned;
  Conductor conductor = LF_TRY(Conductor::open(call, crew));
  LF_TRY(conductor.prepare());
  LF_TRY(conductor.validate());
  return conductor.conclude();
}
}  // namespace

Operation agent_operation() {
  std::vector<Parameter> parameters = team_parameters();
  parameters.insert(parameters.end(), {kApp, kDocuments});
  for (const Parameter& parameter : migrate_operation().parameters) {
    const bool is_ours = std::ranges::contains(parameters, parameter.name, &Parameter::name);
    if (!is_ours && !is_one_of(parameter.name, {kUntil.name, kRun.name, "wave"})) parameters.push_back(parameter);
  }
  return {.name = "agent",
          .summary = "Migrate to the gate, with a model's drafts for what the compiler leaves",
          .parameters = std::move(parameters),
          .action = control::Action::kBuild,
          .workspace = WorkspaceUse::kIfPresent,
          .handler = handle_agent,
          .guard = check_caller_is_local};
}
}  // namespace landfall::operations

#include "operations/tools/toolbox.h"

#include <atomic>

#include "base/cancellation.h"
#include "base/strings.h"
#include "control/workspace.h"
#include "operations/json_arguments/json_arguments.h"
#include "operations/settings.h"
#include "operations/settings_file.h"
#include "operations/tools/memory.h"
#include "operations/tools/results.h"
#include "operations/tools/roles.h"

namespace landfall::operations::tools {
namespace {
using control::Action;

rpc::Tool describe_tool(const ToolEntry& tool) {
  const Action action = tool.operation.action;
  const bool only_reads = action == Action::kRead || action == Action::kReadRows;
  const bool destroys =
      action == Action::kCutOver || is_one_of(tool.name, {"target_apply_ddl", "write_artifact", "verify"});
  return {tool.name,
          std::string(tool.description),
          json_schema(tool.offered),
          {.read_only = only_reads,
           .destructive = destroys,
           .idempotent = only_reads || tool.resumes,
           .open_world = false,
           .needs_person = action == Action::kCutOver}};
}

// A model's arguments never lie over the operator's, since they have no name in common.
Result<Arguments> read_tool_arguments(const ToolEntry& tool, const Json& json) {
  for (const Parameter& parameter : tool.operation.parameters) {
    if (!json.contains(parameter.name) || std::ranges::contains(tool.offered, parameter.name, &Parameter::name))
      continue;
    return fail(Failure::kDenied, "denied: \"{}\" is set by whoever starts landfall, never by a tool call",
                parameter.name);
  }
  Arguments arguments = LF_TRY(arguments_from_json(json, tool.offered));
  for (const Parameter& parameter : tool.offered) {
    if (parameter.required && !arguments.has(parameter))
      return fail(Failure::kBadInput, "{} needs the argument \"{}\"", tool.name, parameter.name);
    for (const std::string& value : arguments.list(parameter)) {
      const Result<> checked = check_value(parameter, value);
      if (!checked) return fail(Failure::kBadInput, "\"{}\" {}", parameter.name, checked.error().message);
    }
  }
  if (tool.resumes) arguments.values["resume"] = {"true"};
  return arguments;
}

Result<Outcome> repeat_refusal(const Call& call) {
  return std::unexpected(dynamic_cast<const ToolCaller&>(call.caller).refusal);
}

class Toolbox final : public rpc::Tools {
 public:
  explicit Toolbox(ToolboxSettings settings) : settings_(std::move(settings)), identity_(control::local_identity()) {
    identity_.is_model = true;
    identity_.model = settings_.actor;
    identity_.at_terminal = false;
    std::vector<std::string> operations;
    for (const ToolEntry& tool : every_tool()) {
      if (role_has(settings_.role, tool)) operations.emplace_back(tool.operation.name);
    }
    identity_.only_operations = std::move(operations);
  }

  std::vector<rpc::Tool> list() override {
    std::vector<rpc::Tool> tools;
    for (const ToolEntry& tool : every_tool()) {
      if (role_has(settings_.role, tool)) tools.push_back(describe_tool(tool));
    }
    return tools;
  }

  rpc::ToolResult call(std::string_view name, const Json& json, Progress& progress,
                       const std::stop_token& stop) override {
    ToolCaller caller(identity_, memory_, progress, stop);
    const auto tool = std::ranges::find(every_tool(), name, &ToolEntry::name);
    if (tool == every_tool().end()) return call_other(name, caller);
    if (!role_has(settings_.role, *tool)) {
      const auto denial = fail(Failure::kDenied, "denied: the role {} has no tool \"{}\"", settings_.role, name);
      return to_tool_result(refuse(tool->operation, denial.error(), caller));
    }
    const Result<Arguments> arguments = read_tool_arguments(*tool, json);
    return to_tool_result(arguments ? run(tool->operation, *arguments, caller)
                                    : refuse(tool->operation, arguments.error(), caller));
  }

 private:
  rpc::ToolResult call_other(std::string_view name, ToolCaller& caller) {
    std::string command(name);
    std::ranges::replace(command, '_', ' ');
    if (const Operation* operation = find_operation(command)) {
      const auto denial = fail(Failure::kDenied, "denied: {} is a command for a person, not a tool", operation->name);
      return to_tool_result(refuse(*operation, denial.error(), caller));
    }
    const auto unknown = fail(Failure::kBadInput, "there is no tool \"{:.64}\"", name);
    rpc::ToolResult result = to_tool_result(refuse({.name = "unknown tool"}, unknown.error(), caller));
    result.is_unknown_tool = true;
    return result;
  }

  // Goes through the door with a handler that only fails, so that the attempt gets its audit line.
  Result<Outcome> refuse(const Operation& attempted, const Error& refusal, ToolCaller& caller) {
    caller.refusal = refusal;
    std::ignore = run({.name = attempted.name,
                       .parameters = {kWorkspace, kConfig, kEstate},
                       .action = attempted.action,
                       .handler = repeat_refusal},
                      {}, caller);
    return std::unexpected(refusal);
  }

  Result<Outcome> run(const Operation& operation, Arguments arguments, ToolCaller& caller) {
    for (const Parameter& parameter : operation.parameters) {
      if (belongs_to_operator(parameter) && settings_.fixed.has(parameter))
        arguments.values[std::string(parameter.name)] = settings_.fixed.list(parameter);
    }
    const bool writes = operation.workspace == WorkspaceUse::kWrites || operation.workspace == WorkspaceUse::kCreates;
    if (!writes && has_workspace()) return invoke(operation, arguments, caller);

    // The workspace's lock does not wait, so this toolbox's own writers queue here.
    constexpr std::chrono::milliseconds kPause{50};
    std::unique_lock turn(writing_, std::defer_lock);
    while (!turn.try_lock_for(kPause)) {
      LF_TRY(check_stop(caller.stop_token()));
      if (!writes && has_workspace()) return invoke(operation, arguments, caller);
    }
    Operation first = operation;
    if (!has_workspace()) first.workspace = WorkspaceUse::kCreates;  // or there would be no audit log
    return invoke(first, arguments, caller);
  }

  bool has_workspace() {
    if (has_workspace_) return true;
    Arguments where = settings_.fixed;
    where.fall_back_on(read_settings(where).value_or({}), std::array{kWorkspace});
    has_workspace_ =
        control::Workspace::exists(where.has(kWorkspace) ? where.text(kWorkspace) : std::string(kDefaultWorkspace));
    return has_workspace_;
  }

  ToolboxSettings settings_;
  control::Identity identity_;
  std::shared_ptr<Memory> memory_ = std::make_shared<Memory>();
  std::timed_mutex writing_;
  std::atomic<bool> has_workspace_ = false;
};
}  // namespace

Result<std::unique_ptr<rpc::Tools>> open_toolbox(ToolboxSettings settings) {
  if (!std::ranges::contains(role_names(), settings.role))
    return fail(Failure::kBadInput, "the role must be one of: {}", join(role_names(), ", "));
  return std::make_unique<Toolbox>(std::move(settings));
}
}  // namespace landfall::operations::tools

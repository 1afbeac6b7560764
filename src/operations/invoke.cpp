#include "base/strings.h"
#include "control/audit.h"
#include "control/policy.h"
#include "control/redact.h"
#include "control/workspace.h"
#include "operations/operation.h"
#include "operations/outcome.h"
#include "operations/settings.h"
#include "operations/settings_file.h"
#include "sources/registry.h"
#include "targets/registry.h"

namespace landfall::operations {
namespace {
using control::Workspace;

Result<> check_arguments(const Operation& operation, const Arguments& given) {
  for (const auto& [name, values] : given.values) {
    const auto parameter = std::ranges::find(operation.parameters, name, &Parameter::name);
    if (parameter == operation.parameters.end()) {
      return fail(Failure::kBadInput, "{} has no parameter \"{}\"", operation.name, name);
    }
    for (const std::string& value : values) {
      const Result<> checked = check_value(*parameter, value);
      if (!checked) return fail(Failure::kBadInput, "{} {}", flag_name(*parameter), checked.error().message);
    }
  }
  for (const Parameter& parameter : operation.parameters) {
    if (!parameter.required || given.has(parameter)) continue;
    return fail(Failure::kBadInput, "{} needs {}{}", operation.name,
                parameter.positional ? "" : flag_name(parameter) + " ", parameter.placeholder);
  }
  return {};
}

Result<Arguments> complete_arguments(const Operation& operation, Arguments arguments) {
  LF_TRY(check_arguments(operation, arguments));
  const Arguments settings = LF_TRY(read_settings(arguments));
  arguments.fall_back_on(settings, operation.parameters);
  return arguments;
}

Result<std::optional<Workspace>> open_workspace(WorkspaceUse use, const Arguments& arguments) {
  const std::string folder = arguments.has(kWorkspace) ? arguments.text(kWorkspace) : std::string(kDefaultWorkspace);
  if (use == WorkspaceUse::kCreates || Workspace::exists(folder)) return Workspace::open(folder);
  if (use == WorkspaceUse::kIfPresent) return std::nullopt;
  return with_hint(fail(Failure::kBadInput, "there is no workspace in \"{}\"", folder),
                   "Start a run with `landfall migrate --source SRC`, or name another workspace with --workspace.");
}

Result<Outcome> run_handler(const Operation& operation, const Call& call, const control::Decision& decision) {
  if (decision.effect == control::Effect::kDeny) return fail(Failure::kDenied, "denied: {}", decision.reason);
  const bool writes = operation.workspace == WorkspaceUse::kWrites || operation.workspace == WorkspaceUse::kCreates;
  if (writes) LF_TRY(call.workspace->lock());
  try {
    if (operation.guard != nullptr) LF_TRY(operation.guard(call));
    return operation.handler(call);
  } catch (const std::exception& error) {
    // Such as running out of memory. It still gets its audit line and its JSON.
    return fail(Failure::kFailed, "{} stopped unexpectedly: {}", operation.name, error.what());
  }
}

std::string audited_value(const Parameter& parameter, const Arguments& given) {
  if (parameter.type == ValueType::kConnection) {
    return targets::without_password(given.text(parameter)).value_or("(malformed)");
  }
  if (parameter.type == ValueType::kLocation) {
    return sources::without_password(given.text(parameter)).value_or("(malformed)");
  }
  if (parameter.type == ValueType::kReference) return "(not shown)";
  if (parameter.shape != Shape::kMapping) return join(given.list(parameter), " ");
  // Install scripts often take a password as a substitution variable, so only the keys are kept.
  std::vector<std::string> keys;
  for (const auto& [key, value] : given.mapping(parameter)) keys.push_back(key);
  return join(keys, " ");
}

Result<> audit(const Operation& operation, const Call& call, std::string_view rule, const Result<Outcome>& outcome) {
  control::AuditRecord record{
      .actor = call.caller.identity().label(), .operation = std::string(operation.name), .rule = std::string(rule)};
  for (const Parameter& parameter : operation.parameters) {
    if (call.given.has(parameter)) record.arguments[std::string(parameter.name)] = audited_value(parameter, call.given);
  }
  if (const auto run = LF_TRY(call.workspace->store().latest_run())) record.run = run->id;
  if (call.given.has(kRun)) record.run = call.given.text(kRun);
  record.exit_status = outcome ? std::to_underlying(outcome->verdict) : std::to_underlying(outcome.error().failure);
  record.detail =
      outcome ? outcome->audited.value_or(outcome->text.substr(0, outcome->text.find('\n'))) : outcome.error().message;
  return control::append_audit(call.workspace->audit_log(), call.workspace->store(), record);
}

Result<Outcome> decide_run_and_audit(const Operation& operation, const Arguments& given, Caller& caller) {
  const Result<Arguments> arguments = complete_arguments(operation, given);
  // Bad usage is recorded in a workspace that exists, but does not make one.
  auto workspace = LF_TRY(arguments ? open_workspace(operation.workspace, *arguments)
                                    : open_workspace(WorkspaceUse::kIfPresent, given));
  const control::Governance governance;
  const control::Identity identity = caller.identity();
  const control::Decision decision = control::decide(governance, {identity, operation.name, operation.action});
  const Call call{
      given, arguments ? *arguments : given, workspace ? &*workspace : nullptr, caller, &governance, decision.ceiling};
  Result<Outcome> outcome =
      arguments.and_then([&](const Arguments&) { return run_handler(operation, call, decision); });
  if (workspace) LF_TRY(audit(operation, call, decision.rule, outcome));
  return outcome;
}
}  // namespace

Result<Outcome> invoke(const Operation& operation, const Arguments& given, Caller& caller) {
  return decide_run_and_audit(operation, given, caller).transform_error([](const Error& error) {
    return Error{error.failure, control::redact(error.message), control::redact(error.hint)};
  });
}
}  // namespace landfall::operations

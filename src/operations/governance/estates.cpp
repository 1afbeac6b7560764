// estate add, estate list and policy explain.
#include "base/quantities.h"
#include "base/sha256.h"
#include "base/strings.h"
#include "control/consent.h"
#include "operations/briefing.h"
#include "operations/door/governance_file.h"
#include "operations/door/scope.h"
#include "operations/settings.h"
#include "operations/settings_file.h"
#include "operations/table.h"

namespace landfall::operations {
namespace {
constexpr Parameter kAsked{"as", ValueType::kText, "NAME", "For someone else; needs the role admin or auditor"};

// Otherwise the requester could strike the approvers out, or list a second key of their own, and approve.
Result<> check_approvers_may_change(const Call& call, const control::Governance& wanted) {
  if (call.governance->approvers.empty() || call.governance->approvers == wanted.approvers) return {};
  for (const control::Run& run : LF_TRY(call.workspace->store().unfinished_runs())) {
    if (!share_a_person(*call.governance, call.caller.identity().names(), run.requesters)) continue;
    return with_hint(
        fail(Failure::kDenied, "whoever requested run {} cannot change the approvers while it is unfinished", run.id),
        "Another admin can, or discard the run first.");
  }
  return {};
}

Result<Outcome> handle_estate_add(const Call& call) {
  const SettingsFile file = LF_TRY(read_settings_file(call.given));
  LF_TRY(check_approvers_may_change(call, file.governance));
  LF_TRY(put_estate(call.workspace->store(), {file.estate, file.path, file.governance_text}));
  std::vector<std::string> approvers;
  for (const auto& [name, key] : file.governance.approvers) approvers.push_back(std::format("{} ({})", name, key));
  const std::string added = std::format("Estate {} has its settings in {}", file.estate, file.path);
  return Outcome{
      .data = {{"estate", file.estate}, {"file", file.path}},
      .text = std::format("{}.\nIts {}, {} and {} are in force.\n", added,
                          counted(file.governance.members.size(), "member"), counted(approvers.size(), "approver"),
                          counted(file.governance.rules.size(), "rule")),
      .audited = std::format("{}. The governance with hash {} is in force, with the approvers: {}.", added,
                             sha256(file.governance_text), approvers.empty() ? "none" : join(approvers, ", "))};
}

Result<Outcome> handle_estate_list(const Call& call) {
  const control::Identity identity = call.caller.identity();
  const std::vector<VisibleEstate> estates = LF_TRY(visible_estates(call.workspace->store(), identity));
  Outcome outcome{.data = {{"estates", Json::array()}}, .text = "The estates in which you have a role.\n"};
  for (const auto& [record, governance] : estates) {
    const auto run =
        LF_TRY(LF_TRY(control::Store::open(call.workspace->store().database().location(), record.name)).latest_run());
    if (!run && record.file.empty() && estates.size() > 1) continue;  // the default one, which nobody has used
    const std::vector<std::string_view> roles = control::names_of(roles_of(governance, identity));
    outcome.data["estates"].push_back({{"estate", record.name},
                                       {"file", record.file},
                                       {"roles", roles},
                                       {"signs_approvals", !governance.approvers.empty()},
                                       {"run", run ? Json(run->id) : Json()},
                                       {"state", run ? Json(to_string(run->state)) : Json()}});
    outcome.text +=
        std::format("  {}: {}; your roles: {}\n", record.name,
                    run ? std::format("run {} is {}", run->id, to_string(run->state)) : "no run", join(roles, ", "));
  }
  return outcome;
}

Result<Outcome> handle_policy_explain(const Call& call) {
  using enum control::Role;
  control::Identity identity = call.caller.identity();
  if (call.given.has(kAsked)) {
    const control::Roles own = roles_of(*call.governance, identity);
    if (!own[std::to_underlying(kAdmin)] && !own[std::to_underlying(kAuditor)])
      return fail(Failure::kDenied, "only an admin or an auditor can ask about someone else");
    identity = {.name = call.given.text(kAsked), .at_terminal = true, .is_local = identity.is_local};
  }
  const std::optional<control::Run> run = LF_TRY(find_run(call));
  const std::vector<std::string_view> roles = control::names_of(roles_of(*call.governance, identity));
  const std::string_view ceiling =
      control::kDataClassNames.at(std::to_underlying(decide(*call.governance, {identity}).ceiling));
  Outcome outcome{
      .data = {{"identity", identity.label()},
               {"estate", call.workspace->estate()},
               {"roles", roles},
               {"ceiling", ceiling},
               {"decisions", Json::array()}},
      .text = std::format("In estate {}, {} has the ceiling \"{}\" and the roles: {}.\n", call.workspace->estate(),
                          identity.label(), ceiling, roles.empty() ? "none" : join(roles, ", "))};
  for (const Operation& operation : operation_table()) {
    const control::Decision decision = decide(*call.governance, facts_of(operation, identity, *call.governance, run));
    const std::string_view effect = control::kEffectNames.at(std::to_underlying(decision.effect));
    outcome.data["decisions"].push_back(
        {{"operation", operation.name}, {"effect", effect}, {"rule", decision.rule}, {"reason", decision.reason}});
    outcome.text += std::format("  {:<22}{:<16}{}\n", operation.name, effect, decision.rule);
  }
  return outcome;
}
}  // namespace

std::vector<Operation> estate_operations() {
  return {{.name = "estate add",
           .summary = "Add an estate, or put its changed roles, approvers and policy in force",
           .parameters = {kEstateFile},
           .action = control::Action::kGovern,
           .workspace = WorkspaceUse::kCreates,
           .handler = handle_estate_add},
          {.name = "estate list",
           .summary = "List the estates in which you have a role",
           .handler = handle_estate_list,
           .spans_estates = true},
          {.name = "policy explain",
           .summary = "Show what policy decides for each operation, and by which rule",
           .parameters = {kAsked, kRun},
           .handler = handle_policy_explain}};
}
}  // namespace landfall::operations

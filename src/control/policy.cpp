#include "control/policy.h"

#include <algorithm>
#include <utility>

namespace landfall::control {
namespace {
constexpr unsigned actions(std::initializer_list<Action> list) {
  unsigned set = 0;
  for (const Action action : list) set |= 1U << std::to_underlying(action);
  return set;
}

constexpr bool holds(unsigned set, Action action) { return (set & actions({action})) != 0; }

struct Grant {
  std::string_view rule;
  DataClass ceiling;
  unsigned actions;
};

// One for each Role.
constexpr auto kGrants = [] {
  using enum Action;
  using enum DataClass;
  return std::to_array<Grant>({
      {"role-viewer", kMetadata, actions({kRead})},
      {"role-analyst", kRows, actions({kRead, kReadRows})},
      {"role-operator", kRows, actions({kRead, kReadRows, kBuild})},
      {"role-reviewer", kRows, actions({kRead, kReview})},
      {"role-approver", kRows, actions({kRead, kReview, kApprove, kAudit})},
      {"role-releaser", kMetadata, actions({kRead, kCutOver, kSwitch})},
      {"role-auditor", kMetadata, actions({kRead, kAudit})},
      {"role-admin", kPersonal, actions({kRead, kReadRows, kBuild, kReview, kCutOver, kSwitch, kAudit, kGovern})},
  });
}();
static_assert(kGrants.size() == kRoleNames.size());

bool is_sole_user(const Governance& governance, const Identity& identity) {
  return identity.is_local && governance.members.empty() && governance.approvers.empty();
}

DataClass ceiling_of(const Governance& governance, const Identity& identity, Roles roles) {
  DataClass ceiling = DataClass::kMetadata;
  for (std::size_t role = 0; role < kGrants.size(); ++role) {
    if (!roles[role]) continue;
    const auto chosen = governance.ceilings.find(static_cast<Role>(role));
    ceiling = std::max(ceiling, chosen == governance.ceilings.end() ? kGrants.at(role).ceiling : chosen->second);
  }
  return identity.is_model ? std::min(ceiling, governance.model_ceiling) : ceiling;
}

// What no estate's rule can allow.
std::optional<Decision> find_prohibition(const Governance& governance, const Facts& facts, Roles roles,
                                         DataClass ceiling) {
  using enum Action;
  const Identity& identity = facts.identity;
  const auto deny = [](std::string_view rule, std::string_view reason) {
    return Decision{Effect::kDeny, rule, reason};
  };
  if (roles.none()) return deny("roles-are-per-estate", "the caller has no role in this estate");
  if (identity.only_operations && !std::ranges::contains(*identity.only_operations, facts.operation))
    return deny("only-the-given-operations", "this operation is not among those that the caller was given");
  if (identity.is_model && holds(actions({kReview, kApprove, kSwitch, kGovern}), facts.action))
    return deny("models-only-propose", "a model cannot accept, approve, roll back or govern");
  if (facts.data_class > ceiling) return deny("data-class-ceiling", "this data is above the ceiling of the caller");
  if (facts.action != kApprove) return std::nullopt;
  if (!identity.at_terminal) return deny("only-a-person-approves", "approval needs a person at a terminal");
  if (governance.approvers.empty()) return std::nullopt;
  if (facts.is_requester) return deny("no-self-approval", "whoever requested a run cannot approve it");
  if (governance.approvers.contains(identity.name)) return std::nullopt;
  return deny("only-listed-approvers", "the caller is not among the estate's approvers");
}

bool applies(const PolicyRule& rule, const Facts& facts, Roles roles) {
  const auto admits = [](const auto& list, const auto& fact) {
    return list.empty() || std::ranges::contains(list, fact);
  };
  return (rule.roles.none() || (rule.roles & roles).any()) && admits(rule.identities, facts.identity.name) &&
         admits(rule.operations, facts.operation) && admits(rule.states, facts.state) &&
         admits(rule.data_classes, facts.data_class);
}

const PolicyRule* find_rule(const Governance& governance, const Facts& facts, Roles roles, Effect effect) {
  const auto found = std::ranges::find_if(
      governance.rules, [&](const PolicyRule& rule) { return rule.effect == effect && applies(rule, facts, roles); });
  return found == governance.rules.end() ? nullptr : &*found;
}

// Empty if nothing allows it.
std::string_view find_allowance(const Governance& governance, const Facts& facts, Roles roles) {
  if (is_sole_user(governance, facts.identity)) return "local-user-holds-every-role";
  for (std::size_t role = 0; role < kGrants.size(); ++role) {
    if (roles[role] && holds(kGrants.at(role).actions, facts.action)) return kGrants.at(role).rule;
  }
  const PolicyRule* rule = find_rule(governance, facts, roles, Effect::kAllow);
  return rule == nullptr ? std::string_view() : rule->name;
}

Decision weigh(const Governance& governance, const Facts& facts, Roles roles, DataClass ceiling) {
  if (const auto prohibition = find_prohibition(governance, facts, roles, ceiling)) return *prohibition;
  if (const PolicyRule* rule = find_rule(governance, facts, roles, Effect::kDeny))
    return {Effect::kDeny, rule->name, "the estate's policy forbids it"};
  const std::string_view allowance = find_allowance(governance, facts, roles);
  const PolicyRule* rule = find_rule(governance, facts, roles, Effect::kNeedsApproval);
  if (allowance.empty()) return {Effect::kDeny, "deny-by-default", "no role of the caller allows it"};
  if (rule != nullptr) return {Effect::kNeedsApproval, rule->name, "the estate's policy wants an approver's permit"};
  if (facts.action == Action::kCutOver) return {Effect::kNeedsApproval, kCutoverRule, "a person must approve it"};
  return {Effect::kAllow, allowance};
}
}  // namespace

Roles roles_of(const Governance& governance, const Identity& identity) {
  if (is_sole_user(governance, identity)) return Roles().set();
  Roles roles;
  const auto add = [&](std::string_view member) {
    if (const auto found = governance.members.find(member); found != governance.members.end()) roles |= found->second;
  };
  // A user who is named like a group is not that group.
  if (!identity.name.starts_with(kGroupPrefix)) add(identity.name);
  for (const std::string& group : identity.groups) add(std::string(kGroupPrefix) + group);
  const bool approves = governance.approvers.contains(identity.name);
  // With approvers and no roles, local users do the work, and the approvers govern.
  if (governance.members.empty() && (identity.is_local || approves))
    roles.set().set(std::to_underlying(Role::kAdmin), approves).reset(std::to_underlying(Role::kApprover));
  if (approves) roles.set(std::to_underlying(Role::kApprover));
  return roles;
}

std::vector<std::string_view> names_of(Roles roles) {
  std::vector<std::string_view> names;
  for (std::size_t role = 0; role < roles.size(); ++role) {
    if (roles[role]) names.push_back(kRoleNames.at(role));
  }
  return names;
}

Decision decide(const Governance& governance, const Facts& facts) {
  const Roles roles = roles_of(governance, facts.identity);
  const DataClass ceiling = ceiling_of(governance, facts.identity, roles);
  Decision decision = weigh(governance, facts, roles, ceiling);
  decision.ceiling = ceiling;
  return decision;
}
}  // namespace landfall::control

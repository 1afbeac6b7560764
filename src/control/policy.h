// Who may do what. Policy sees only typed facts, never text from a database or a model.
#pragma once
#include <bitset>
#include <map>

#include "control/clock.h"
#include "control/identity.h"
#include "control/run_state.h"

namespace landfall::control {
enum class Role : std::uint8_t { kViewer, kAnalyst, kOperator, kReviewer, kApprover, kReleaser, kAuditor, kAdmin };
inline constexpr std::array<std::string_view, 8> kRoleNames = {"viewer",   "analyst",  "operator", "reviewer",
                                                               "approver", "releaser", "auditor",  "admin"};
using Roles = std::bitset<kRoleNames.size()>;

inline constexpr std::string_view kGroupPrefix = "group:";
// Its approval is the run's own, which the gate checks; any other rule that needs one takes a permit.
inline constexpr std::string_view kCutoverRule = "cutover-needs-approval";

// Each beats those before it.
enum class Effect : std::uint8_t { kAllow, kNeedsApproval, kDeny };
inline constexpr std::array<std::string_view, 3> kEffectNames = {"allow", "needs_approval", "deny"};

// An estate's own rule. It applies if each list that is not empty holds the fact.
struct PolicyRule {
  std::string name;
  Effect effect = Effect::kDeny;
  Roles roles;
  std::vector<std::string> identities;
  std::vector<std::string> operations;
  std::vector<RunState> states;
  std::vector<DataClass> data_classes;

  bool operator==(const PolicyRule&) const = default;
};

// The roles, approvers and policy of one estate. The default is that of one person's machine.
struct Governance {
  std::map<std::string, Roles, std::less<>> members;          // by name, or by "group:NAME"
  std::map<std::string, std::string, std::less<>> approvers;  // public keys; names that share one are one person
  std::vector<PolicyRule> rules;
  std::map<Role, DataClass> ceilings;  // in place of the roles' own
  DataClass model_ceiling = DataClass::kRows;
  std::vector<std::string> personal_columns;  // patterns of TABLE.COLUMN, besides what the packs find
  Instant approval_seconds = Instant{24} * 60 * 60;
  int automatic_repairs = 2;

  bool operator==(const Governance&) const = default;
};

struct Facts {
  const Identity& identity;
  std::string_view operation;  // its name in the operation table
  Action action = Action::kRead;
  DataClass data_class = DataClass::kMetadata;  // the least that the operation must show
  std::optional<RunState> state;                // of the run, if there is one
  bool is_requester = false;                    // of that run
};

// Its views last as long as the governance.
struct Decision {
  Effect effect = Effect::kDeny;
  std::string_view rule;
  std::string_view reason;  // unless it is allowed
  DataClass ceiling = DataClass::kMetadata;
};

Roles roles_of(const Governance& governance, const Identity& identity);
std::vector<std::string_view> names_of(Roles roles);
// Deny wins, then needs-approval, then allow. With no rule that applies, it is denied.
Decision decide(const Governance& governance, const Facts& facts);
}  // namespace landfall::control

#include "operations/door/governance_file.h"

#include "control/signature.h"
#include "operations/door/yaml_file.h"
#include "operations/operation.h"

namespace landfall::operations {
namespace {
using control::DataClass;
using control::Governance;

class GovernanceReader {
 public:
  // What is stored may name an operation of a later version.
  GovernanceReader(const YamlFile& file, bool checks_operations) : file_(file), checks_operations_(checks_operations) {}

  Result<Governance> read() {
    if (const YAML::Node node = part(file_.root(), "roles"); node.IsDefined()) LF_TRY(read_roles(node));
    if (const YAML::Node node = part(file_.root(), "approvers"); node.IsDefined()) LF_TRY(read_approvers(node));
    if (const YAML::Node node = part(file_.root(), "policy"); node.IsDefined()) LF_TRY(read_policy(node));
    return std::move(governance_);
  }

 private:
  static YAML::Node part(const YAML::Node& mapping, const char* key) {
    return mapping[key] && !mapping[key].IsNull() ? mapping[key] : YAML::Node(YAML::NodeType::Undefined);
  }

  Result<> read_roles(const YAML::Node& node) {
    LF_TRY(file_.check_mapping(node, "roles", control::kRoleNames));
    for (std::size_t role = 0; role < control::kRoleNames.size(); ++role) {
      const std::string name(control::kRoleNames.at(role));
      for (const std::string& member : LF_TRY(file_.texts(node[name], name))) governance_.members[member].set(role);
    }
    if (!LF_TRY(file_.texts(node["admin"], "admin")).empty()) return {};
    return file_.fault(node, "\"roles\" must name an admin, or nobody could ever change them");
  }

  Result<> read_approvers(const YAML::Node& node) {
    LF_TRY(file_.check_mapping(node, "approvers"));
    for (const auto& entry : node) {
      if (!control::is_public_key(entry.second.Scalar())) {
        return with_hint(
            file_.fault(entry.first, "an approver needs a public key, which begins with ed25519:"),
            "`landfall key new FILE` makes a key and prints its public half. The private half stays with its owner.");
      }
      governance_.approvers[LF_TRY(file_.text(entry.first, "approvers"))] = entry.second.Scalar();
    }
    return {};
  }

  Result<> read_policy(const YAML::Node& node) {
    constexpr std::array<std::string_view, 5> kKeys = {"rules", "ceilings", "personal_columns", "approval_minutes",
                                                       "automatic_repairs"};
    constexpr int kLongestApproval = 14 * 24 * 60;
    constexpr int kMostRepairs = 10;
    LF_TRY(file_.check_mapping(node, "policy", kKeys));
    for (const YAML::Node& rule : LF_TRY(file_.items(part(node, "rules"), "rules"))) LF_TRY(read_rule(rule));
    if (const YAML::Node ceilings = part(node, "ceilings"); ceilings.IsDefined()) LF_TRY(read_ceilings(ceilings));
    governance_.personal_columns = LF_TRY(file_.texts(part(node, "personal_columns"), "personal_columns"));
    if (const YAML::Node minutes = node["approval_minutes"])
      governance_.approval_seconds =
          control::Instant{60} * LF_TRY(file_.number(minutes, "approval_minutes", 1, kLongestApproval));
    if (const YAML::Node repairs = node["automatic_repairs"])
      governance_.automatic_repairs = LF_TRY(file_.number(repairs, "automatic_repairs", 0, kMostRepairs));
    return {};
  }

  Result<> read_ceilings(const YAML::Node& node) {
    std::vector<std::string_view> holders(std::from_range, control::kRoleNames);
    holders.emplace_back("model");
    LF_TRY(file_.check_mapping(node, "ceilings", holders));
    for (const auto& entry : node) {
      const std::uint8_t holder = LF_TRY(file_.choice(entry.first, "ceilings", holders));
      const DataClass ceiling{LF_TRY(file_.choice(entry.second, entry.first.Scalar(), control::kDataClassNames))};
      (holder == control::kRoleNames.size() ? governance_.model_ceiling : governance_.ceilings[control::Role{holder}]) =
          ceiling;
    }
    return {};
  }

  // An empty list would match everything, and a misspelt word nothing, so neither is taken.
  Result<> read_rule(const YAML::Node& node) {
    constexpr std::array<std::string_view, 7> kKeys = {"name",       "effect", "roles",       "identities",
                                                       "operations", "states", "data_classes"};
    LF_TRY(file_.check_mapping(node, "rules", kKeys));
    if (!node["name"] || !node["effect"]) return file_.fault(node, "a rule needs a name and an effect");
    for (const auto& entry : node) {
      if (entry.second.IsSequence() && entry.second.size() == 0)
        return file_.fault(entry.first,
                           std::format("\"{}\" is empty; leave it out to match any", entry.first.Scalar()));
    }
    control::PolicyRule rule{LF_TRY(file_.text(node["name"], "name")),
                             control::Effect{LF_TRY(file_.choice(node["effect"], "effect", control::kEffectNames))}};
    if (rule.name == control::kCutoverRule ||
        std::ranges::contains(governance_.rules, rule.name, &control::PolicyRule::name))
      return file_.fault(node["name"], "another rule has this name");
    rule.identities = LF_TRY(file_.texts(node["identities"], "identities"));
    for (const YAML::Node& item : LF_TRY(file_.items(node["roles"], "roles")))
      rule.roles.set(LF_TRY(file_.choice(item, "roles", control::kRoleNames)));
    for (const YAML::Node& item : LF_TRY(file_.items(node["data_classes"], "data_classes")))
      rule.data_classes.push_back(DataClass{LF_TRY(file_.choice(item, "data_classes", control::kDataClassNames))});
    for (const YAML::Node& item : LF_TRY(file_.items(node["states"], "states")))
      rule.states.push_back(control::RunState{LF_TRY(file_.choice(item, "states", control::kStateNames))});
    for (const YAML::Node& item : LF_TRY(file_.items(node["operations"], "operations"))) {
      rule.operations.push_back(LF_TRY(file_.text(item, "operations")));
      if (checks_operations_ && find_operation(rule.operations.back()) == nullptr)
        return with_hint(file_.fault(item, "there is no such operation"), "`landfall policy explain` lists them.");
    }
    governance_.rules.push_back(std::move(rule));
    return {};
  }

  const YamlFile& file_;
  bool checks_operations_;
  Governance governance_;
};
}  // namespace

Result<Governance> read_governance(const YamlFile& file) { return GovernanceReader(file, true).read(); }

std::string governance_text(const YamlFile& file) {
  YAML::Node parts(YAML::NodeType::Map);
  for (const auto& entry : file.root()) {
    if (std::ranges::contains(kGovernanceKeys, entry.first.Scalar()) && !entry.second.IsNull())
      parts[entry.first.Scalar()] = entry.second;
  }
  return parts.size() == 0 ? "" : YAML::Dump(parts);
}

Result<Governance> stored_governance(const control::EstateRecord& estate) {
  if (estate.governance.empty()) return Governance();
  const YamlFile file = LF_TRY(YamlFile::parse("the stored policy of estate " + estate.name, estate.governance));
  return GovernanceReader(file, false).read();
}

Result<std::vector<VisibleEstate>> visible_estates(control::Store& store, const control::Identity& identity) {
  std::vector<VisibleEstate> visible;
  for (control::EstateRecord& record : LF_TRY(control::all_estates(store))) {
    Governance governance = LF_TRY(stored_governance(record));
    if (roles_of(governance, identity).any()) visible.push_back({std::move(record), std::move(governance)});
  }
  return visible;
}
}  // namespace landfall::operations

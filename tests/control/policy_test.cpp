#include "control/policy.h"

#include <gmock/gmock.h>

#include <random>

#include "base/process.h"
#include "control/consent.h"
#include "control/signature.h"
#include "support/folder.h"
#include "support/must.h"

namespace landfall::control {
namespace {
using test::must;

Roles just(Role role) { return Roles().set(std::to_underlying(role)); }

TEST(Policy, TheLocalUserHoldsEveryRoleUntilRolesAreListed) {
  const Identity local{.name = "dba", .is_local = true};
  Governance governance;
  EXPECT_EQ(decide(governance, {local, "estate add", Action::kGovern}).rule, "local-user-holds-every-role");
  EXPECT_EQ(decide(governance, {local, "cutover", Action::kCutOver}).effect, Effect::kNeedsApproval);
  EXPECT_EQ(decide(governance, {Identity{.name = "dba"}, "status"}).effect, Effect::kDeny);
  governance.members["other"] = just(Role::kAdmin);
  EXPECT_EQ(decide(governance, {local, "status"}).rule, "roles-are-per-estate");
}

TEST(Policy, OnlyAProvenNameOrGroupGivesARole) {
  const Governance governance{.members = {{"ada", just(Role::kAdmin)}, {"group:dbas", just(Role::kOperator)}}};
  EXPECT_TRUE(roles_of(governance, {.name = "eve", .claimed_name = "ada"}).none());
  EXPECT_TRUE(roles_of(governance, {.name = "group:dbas"}).none());
  EXPECT_EQ(roles_of(governance, {.name = "omar", .groups = {"dbas"}}), just(Role::kOperator));
}

TEST(Policy, AModelSeesNoMoreThanItsPersonOrItsOwnCeiling) {
  Governance governance{.members = {{"ada", just(Role::kAdmin)}, {"vera", just(Role::kViewer)}}};
  EXPECT_EQ(decide(governance, {Identity{.name = "ada", .is_model = true}}).ceiling, DataClass::kRows);
  EXPECT_EQ(decide(governance, {Identity{.name = "vera", .is_model = true}}).ceiling, DataClass::kMetadata);
  governance.model_ceiling = DataClass::kMetadata;
  EXPECT_EQ(
      decide(governance, {Identity{.name = "ada", .is_model = true}, "sample", Action::kReadRows, DataClass::kRows})
          .rule,
      "data-class-ceiling");
}

TEST(Policy, NoOrderOrNumberOfRulesGetsPastADenialOrTheGate) {
  std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed): the cases must be repeatable
  for (int round = 0; round < 5000; ++round) {
    Governance governance{.members = {{"someone", Roles(random() % 256)}}};
    for (auto rules = random() % 4; rules > 0; --rules)
      governance.rules.push_back({"own", static_cast<Effect>(random() % 3)});
    const Identity identity{.name = "someone", .at_terminal = random() % 2 == 0, .is_model = random() % 2 == 0};
    const auto action = static_cast<Action>(random() % (std::to_underlying(Action::kGovern) + 1));
    const Decision decision = decide(governance, {identity, "any", action});
    const auto has = [&](Effect effect) {
      return std::ranges::contains(governance.rules, effect, &PolicyRule::effect);
    };
    const bool must_deny =
        has(Effect::kDeny) || (action == Action::kApprove && (identity.is_model || !identity.at_terminal));
    ASSERT_FALSE(decision.rule.empty());
    ASSERT_TRUE(!must_deny || decision.effect == Effect::kDeny) << round;
    ASSERT_TRUE((!has(Effect::kNeedsApproval) && action != Action::kCutOver) || decision.effect != Effect::kAllow)
        << round;
  }
}

TEST(Consent, TwoNamesOfOneKeyAreOnePerson) {
  const std::string key = must(new_private_key());
  const Governance governance{
      .approvers = {{"ada", must(public_key_of(key))}, {"ada@example.org", must(public_key_of(key))}}};
  const Subject subject = {{"run", "r1"}};
  const std::string statement = write_statement(governance, subject, "ada@example.org");
  const Consent consent{statement, must(sign(statement, key))};
  const auto check = [&](const std::string& requester, const Subject& about) {
    return test::error_of(check_consent(governance, consent, about, std::span(&requester, 1), now()));
  };
  EXPECT_EQ(check("omar", subject), "no error");
  EXPECT_THAT(check("ada", subject), testing::HasSubstr("cannot approve it"));
  EXPECT_THAT(check("omar", {{"run", "r2"}}), testing::HasSubstr("the run changed"));
}

TEST(Signatures, AreThoseOfOpenSsl) {
  const test::Folder folder;
  const std::string key = must(new_private_key());
  const Finished theirs =
      must(run_command({.arguments = {"sh", "-c", "openssl pkeyutl -sign -rawin -inkey \"$1\" -in \"$2\" | base64 -w0",
                                      "sh", folder.write("key.pem", key), folder.write("message", "hello")}}));
  EXPECT_EQ(theirs.output, must(sign("hello", key)));
  EXPECT_TRUE(is_signed_by("hello", theirs.output, must(public_key_of(key))));
  EXPECT_FALSE(is_signed_by("hullo", theirs.output, must(public_key_of(key))));
  EXPECT_THAT(test::error_of(sign("hello", "s3cret")), testing::Not(testing::HasSubstr("s3cret")));
}
}  // namespace
}  // namespace landfall::control

// Phases, forks, revisions, crashes and monitoring.
#include <filesystem>

#include "control/store.h"
#include "team/team_test.h"

namespace landfall::test {
namespace {
using testing::EndsWith;
using testing::HasSubstr;

constexpr std::string_view kMainLine =
    "REQUESTED DISCOVERED ANALYZED RISK_ASSESSED PLANNED MIGRATING VALIDATING PASSED READY_FOR_APPROVAL";
constexpr std::string_view kUnsupported = R"(
CREATE FUNCTION shop.rate RETURN NUMBER IS c INTEGER; BEGIN c := DBMS_SQL.OPEN_CURSOR; RETURN 2; END;
/
CREATE VIEW shop.rated AS SELECT id, total * shop.rate AS total FROM shop.invoices;
GRANT SELECT ON shop.rated TO public;
)";
constexpr const char* kStorage =
    "SELECT string_agg(relname || relfilenode, ' ' ORDER BY relname) FROM pg_class "
    "WHERE relnamespace = current_schema::regnamespace AND relkind IN ('r', 'i') AND relname ~ ";

TEST_P(Team, ARunGoesOnePhaseAtATime) {
  const std::string id = run("migrate", {{"until", "DISCOVERED"}}).at("run");
  for (const char* halt : {"DISCOVERED", "ANALYZED", "RISK_ASSESSED", "PLANNED", "MIGRATING", "VALIDATING"}) {
    const Json status = run("migrate", {{"resume", "true"}, {"until", halt}});
    EXPECT_EQ(status.at("state"), halt);
    EXPECT_EQ(status.at("run"), id);
  }
  run("migrate", {{"resume", "true"}});
  EXPECT_EQ(history(), kMainLine);
}

TEST_P(Team, AForkTriesOtherSettingsAndLeavesTheOriginalApproved) {
  run("migrate");
  const Json before = run("approve");
  const Flags fork = {{"run", run("fork", {{"column_types", "INVOICES.TOTAL=numeric"}}).at("run")}};
  EXPECT_EQ(staged("SELECT pg_typeof(total) FROM invoices LIMIT 1", fork), "numeric");
  EXPECT_EQ(run("status", fork).at("fork_of"), before.at("run"));
  EXPECT_EQ(run("status"), before);
  run("discard", fork);
  run("cutover");
  EXPECT_EQ(database_.query("SELECT pg_typeof(total) FROM shop.invoices LIMIT 1"), "integer");
}

TEST_P(Team, ARepeatedRequestHasOneEffect) {
  const Flags request = {{"request_id", "nightly-1"}};
  on_state_ = [](std::string_view state) {
    if (state == "MIGRATING") throw std::runtime_error("the line dropped");
  };
  EXPECT_TRUE(fails(as("ada", "migrate", request), Failure::kFailed, "the line dropped"));
  on_state_ = [](std::string_view) {};
  const Json first = run("migrate", request);
  run("discard");
  EXPECT_EQ(run("migrate", request), first);
  EXPECT_EQ(run("runs").at("runs").size(), 1);
  EXPECT_TRUE(fails(as("ada", "discard", request), Failure::kBadInput, "used for another request"));
}

TEST_P(Team, AnUnsupportedConstructIsAcceptedByNameForAsLongAsItIsTheSame) {
  folder_.write("export/more.sql", kUnsupported);
  EXPECT_EQ(run("migrate").at("unaccepted"), Json::array({"SHOP.RATE"}));
  EXPECT_TRUE(is_denied(as("ada", "approve"), "1 item left for review: SHOP.RATE"));
  EXPECT_TRUE(fails(as("ada", "accept", {{"items", "totals"}}), Failure::kBadInput, "names no item"));
  EXPECT_TRUE(is_denied(as({.name = "ada", .is_local = true, .is_model = true}, "accept", {{"items", "rate"}}),
                        "models-only-propose"));
  EXPECT_EQ(run("accept", {{"items", "rate"}}).at("items").at(0).at("accepted_by"), "ada");
  run("approve");
  run("discard");
  EXPECT_EQ(run("migrate").at("unaccepted"), Json::array()) << "it holds in the next run";
  run("discard");
  folder_.write("export/more.sql",
                "CREATE FUNCTION shop.rate RETURN NUMBER IS BEGIN RETURN UTL_HTTP.REQUEST('x'); END;\n/\n");
  EXPECT_EQ(run("migrate").at("unaccepted"), Json::array({"SHOP.RATE"}));
}

TEST_P(Team, AChangedOverrideReinstallsOnlyCodeAndVoidsTheApproval) {
  folder_.write("export/more.sql", kUnsupported);
  const std::string heading = override_heading("SHOP.RATE");
  run("migrate");
  run("accept", {{"items", "rate"}});
  const std::string storage = staged(std::format("{}''", kStorage));
  for (const int rate : {2, 3}) {
    run("approve");
    folder_.write(
        "overrides/rate.sql",
        std::format("{}\nCREATE OR REPLACE FUNCTION shop.rate() RETURNS numeric LANGUAGE sql AS 'SELECT {}';\n",
                    heading, rate));
    if (rate == 2) {
      EXPECT_TRUE(is_denied(as("ada", "cutover"), "an override changed"));
    }
    EXPECT_EQ(run("migrate", {{"resume", "true"}}).at("state"), "READY_FOR_APPROVAL");
    EXPECT_THAT(history(), EndsWith("APPROVED VALIDATING PASSED READY_FOR_APPROVAL"));
    EXPECT_EQ(staged("SELECT total FROM rated WHERE id = 11"), std::to_string(100 * rate));
    EXPECT_EQ(staged(std::format("{}''", kStorage)), storage);
  }
  run("approve");
  run("cutover");
  EXPECT_EQ(query_at(database_.add_role("reader"), "SELECT total FROM shop.rated WHERE id = 11"), "300");
}

TEST_P(Team, AnOverriddenTriggerLeavesNoDefaultBehind) {
  const std::string heading = override_heading("SHOP.INVOICE_KEY");
  run("migrate");
  const std::string storage = staged(std::format("{}''", kStorage));
  folder_.write("overrides/key.sql", heading + R"(
CREATE FUNCTION shop.own_key() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN new.id := coalesce(new.id, -1); RETURN new; END';
CREATE TRIGGER invoice_key BEFORE INSERT ON shop.invoices FOR EACH ROW EXECUTE FUNCTION shop.own_key();)");
  EXPECT_EQ(run("verify").at("state"), "READY_FOR_APPROVAL");
  EXPECT_EQ(staged(std::format("{}''", kStorage)), storage);
  run("approve");
  run("cutover");
  EXPECT_EQ(database_.query("INSERT INTO shop.invoices (total) VALUES (1) RETURNING id"), "-1");
}

TEST_P(Team, WhatAnOverrideMadeIsRebuiltWithItsTableAndGoesWithIt) {
  const std::string heading = override_heading("SHOP.TOTALS");
  folder_.write(
      "overrides/totals.sql",
      heading + "\nCREATE VIEW extra AS TABLE invoices; CREATE VIEW shop.totals AS SELECT count(*) FROM extra;");
  run("migrate");
  settle("column_types:\n  INVOICES.TOTAL: bigint\n");
  EXPECT_EQ(run("verify").at("state"), "READY_FOR_APPROVAL");
  EXPECT_EQ(staged("TABLE totals"), "3");

  folder_.write("overrides/totals.sql", heading + "\nDO 'BEGIN CREATE VIEW totals AS SELECT 7; END';");
  EXPECT_EQ(run("verify").at("state"), "READY_FOR_APPROVAL");
  EXPECT_EQ(staged("SELECT to_regclass('extra'), * FROM totals"), "NULL|7");
  std::filesystem::remove(folder_.path("overrides/totals.sql"));
  EXPECT_TRUE(is_denied(as("ada", "verify"), "the override of SHOP.TOTALS has done more than define objects"));
}

TEST_P(Team, AChangedColumnTypeReloadsOnlyItsTable) {
  run("migrate");
  const std::string others = std::format("{}'^(customers|visits)'", kStorage);
  const std::string storage = staged(others);
  settle("column_types:\n  INVOICES.TOTAL: boolean\n");
  EXPECT_FALSE(as("ada", "verify"));
  EXPECT_TRUE(is_denied(as("ada", "approve"), "it is VALIDATING"));
  settle("column_types:\n  INVOICES.TOTAL: bigint\n");
  EXPECT_EQ(run("verify").at("state"), "READY_FOR_APPROVAL");
  EXPECT_EQ(staged(others), storage);
  run("approve");
  run("cutover");
  EXPECT_EQ(database_.query(
                "SELECT pg_typeof(total), col_description('shop.invoices'::regclass, 3) FROM shop.invoices LIMIT 1"),
            "bigint|in cents");
  EXPECT_EQ(database_.query("INSERT INTO shop.invoices (customer, total) VALUES (2, 1) RETURNING id"), "501");
  EXPECT_EQ(database_.query("SELECT total FROM shop.totals WHERE customer = 2"), "8");
  EXPECT_THROW(database_.query("INSERT INTO shop.invoices VALUES (1, 99, 1)"), std::runtime_error);
}

TEST_P(Team, ARevisionNeitherHidesTamperingNorChangesHowTheSourceIsRead) {
  run("migrate");
  settle("exclude: [VISITS]\n");
  EXPECT_TRUE(is_denied(as("ada", "verify"), "how the source is read"));
  settle("column_types:\n  INVOICES.TOTAL: bigint\n");
  tamper("ALTER TABLE visits ALTER page SET DEFAULT 'x'");
  EXPECT_TRUE(is_denied(as("ada", "verify"), "default \"visits.page\" in staging is not as this run built it"));
  tamper("ALTER TABLE visits ALTER page DROP DEFAULT");
  EXPECT_EQ(run("verify").at("state"), "READY_FOR_APPROVAL");
}

TEST_P(Team, ACheckThatWasGivenByFlagHoldsForTheNextAttempt) {
  run("migrate");
  run("approve");
  EXPECT_EQ(run("cutover", {{"smoke_queries", "TABLE shop.absent"}}).at("state"), "MONITORING");
  EXPECT_EQ(run("cutover").at("state"), "MONITORING");
  database_.query("CREATE TABLE shop.absent ()");
  EXPECT_EQ(run("cutover").at("state"), "COMPLETE");
}

TEST_P(Team, AFailedCheckAfterCutoverOffersRollbackAndNamesTheLosses) {
  const std::string app = database_.add_role("shop_app");
  query_at(database_.url("postgres"), "GRANT shop_app TO " + database_.query("SELECT current_user"));
  folder_.write("export/more.sql", "GRANT SELECT, INSERT ON shop.invoices TO shop_app;");
  settle(
      "app_role: shop_app\nsmoke_queries:\n  - INSERT INTO shop.invoices VALUES (7, 1, 1)\n  - SELECT * FROM "
      "shop.customers\n");
  run("migrate");
  run("approve");
  on_state_ = [&](std::string_view state) {
    if (state == "MONITORING") query_at(app, "INSERT INTO shop.invoices VALUES (900, 1, 1)");
  };
  const operations::Outcome outcome = must(as("ada", "cutover"));
  EXPECT_EQ(outcome.verdict, operations::Verdict::kFoundDifference);
  EXPECT_EQ(outcome.data.at("state"), "MONITORING");
  EXPECT_EQ(outcome.data.at("monitoring").at("failures"),
            Json::array({"smoke query 2 failed: permission denied for table customers",
                         R"(sequence "shop"."invoice_ids" would give a key that is not past those in use)"}));
  EXPECT_THAT(outcome.text, HasSubstr("would lose: table shop.invoices has been written to: it had 3 rows and has 4"));
  EXPECT_THAT(outcome.text, HasSubstr("`landfall rollback"));

  database_.query("GRANT SELECT ON shop.customers TO shop_app; SELECT setval('shop.invoice_ids', 900)");
  EXPECT_EQ(run("cutover").at("state"), "COMPLETE");
  EXPECT_EQ(database_.query("SELECT count(*) FROM shop.invoices WHERE id = 7"), "0");
}
}  // namespace
}  // namespace landfall::test

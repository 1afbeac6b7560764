// Failed verifications: what they are taken for, what mends them, and what is remembered.
#include "team/team_test.h"

namespace landfall::test {
namespace {
using testing::EndsWith;
using testing::HasSubstr;

TEST_P(Team, DamageToRowsIsClassifiedAndRepaired) {
  run("migrate");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"DELETE FROM invoices WHERE id = 11", "lost_rows SHOP.INVOICES"},
      {"INSERT INTO visits SELECT * FROM visits LIMIT 1", "duplicates SHOP.VISITS"},
      {"INSERT INTO customers (id) VALUES (9)", "extra_rows SHOP.CUSTOMERS"},
      {"UPDATE customers SET remark = NULL WHERE id = 3", "null_drift SHOP.CUSTOMERS"},
      {"UPDATE customers SET email = '' WHERE id = 3", "null_drift SHOP.CUSTOMERS"},
      {"UPDATE customers SET joined = joined::date", "cut_times SHOP.CUSTOMERS"},
      {"UPDATE visits SET seen = date_trunc('minute', seen)", "cut_times SHOP.VISITS"},
      {"UPDATE customers SET joined = joined + interval '1 s'", "changed_values SHOP.CUSTOMERS"},
  };
  for (const auto& [damage, expected] : cases) {
    tamper(damage);
    const Json failed = run("verify");
    EXPECT_EQ(failed.at("state"), "FAILED") << damage;
    EXPECT_EQ(diagnosis(failed), expected) << damage;
    EXPECT_EQ(run("repair").at("state"), "READY_FOR_APPROVAL") << damage;
  }
  EXPECT_THAT(history(), EndsWith("FAILED INVESTIGATING REMEDIATING VALIDATING PASSED READY_FOR_APPROVAL"));
}

TEST_P(Team, LostRowsAreMendedUnaskedAndTheIncidentIsRecalled) {
  run("migrate", {{"until", "VALIDATING"}});
  tamper("DELETE FROM invoices WHERE id = 11");
  const std::string first = run("migrate", {{"resume", "true"}}).at("run");
  EXPECT_THAT(history(),
              EndsWith("MIGRATING VALIDATING FAILED INVESTIGATING REMEDIATING VALIDATING PASSED READY_FOR_APPROVAL"));
  EXPECT_EQ(staged("SELECT count(*) FROM invoices"), "3");
  run("discard");

  run("migrate");
  tamper("DELETE FROM invoices WHERE id = 10");
  const operations::Outcome failed = must(as("ada", "verify"));
  EXPECT_EQ(failed.data.at("state"), "FAILED") << "memory passes no check";
  EXPECT_THAT(failed.text, HasSubstr("seen before in SHOP.INVOICES, run " + first +
                                     " of estate default: cured by automatic repair"));
  EXPECT_EQ(run("incidents").at("incidents").size(), 2);
}

TEST_P(Team, AutomaticRepairsAreBoundedEvenAcrossResumes) {
  run("migrate", {{"until", "VALIDATING"}});
  // The lost row is there to repair, and the orphan is not.
  folder_.write("export/INVOICES.csv", "ID,CUSTOMER,TOTAL\n10,1,4217\n11,1,100\n500,2,7\n501,77,1\n");
  settle("policy:\n  automatic_repairs: 1\n");
  for (int attempt = 0; attempt < 3; ++attempt) {
    EXPECT_EQ(run("migrate", {{"resume", "true"}}).at("state"), "FAILED");
    tamper("DELETE FROM visits");
  }
  const std::string states = history();
  EXPECT_EQ(states.find("REMEDIATING"), states.rfind("REMEDIATING")) << states;
  EXPECT_THAT(states, HasSubstr("REMEDIATING"));
}

TEST_P(Team, SchemaDriftIsNamedAndNeverRepairedUnasked) {
  run("migrate", {{"until", "VALIDATING"}});
  tamper("ALTER TABLE customers ALTER remark TYPE text; DELETE FROM visits");
  const Json failed = run("migrate", {{"resume", "true"}});
  EXPECT_EQ(diagnosis(failed), "lost_rows SHOP.VISITS; schema_drift SHOP.CUSTOMERS");
  EXPECT_THAT(history(), EndsWith("VALIDATING FAILED"));
  EXPECT_TRUE(is_denied(as("ada", "approve"), "it is FAILED"));
}

TEST_P(Team, ADuplicateKeyInTheSourceIsNamedAndStays) {
  folder_.write("export/INVOICES.csv", "ID,CUSTOMER,TOTAL\n10,1,5\n10,2,6\n");
  EXPECT_EQ(diagnosis(run("migrate", {{"skip_checks", "true"}})), "duplicates SHOP.INVOICES");
  EXPECT_EQ(state(), "FAILED");
  EXPECT_EQ(staged("SELECT count(*) FROM invoices"), "2");
}

TEST_P(Team, YesterdaysTableCannotStandInForTodaysLoad) {
  run("migrate");
  tamper(
      "CREATE TABLE old (LIKE visits INCLUDING ALL); INSERT INTO old TABLE visits; DROP TABLE visits; "
      "ALTER TABLE old RENAME TO visits; ANALYZE visits");
  EXPECT_TRUE(is_denied(as("ada", "approve"), "the target has changed"));
  EXPECT_THAT(diagnosis(run("migrate", {{"resume", "true"}})), HasSubstr("not_loaded SHOP.VISITS"));
  EXPECT_EQ(run("repair").at("state"), "FAILED") << "its rows look right, and the blocker stands";
}

TEST_P(Team, ReceiptsAreCheckedAgainAtApprovalAndAtCutover) {
  for (const char* operation : {"approve", "cutover"}) {
    run("migrate");
    if (operation == std::string_view("cutover")) run("approve");
    const std::string receipts = database_.query("SELECT oid::regclass FROM pg_class WHERE relname = 'receipts'");
    database_.query(std::format("DELETE FROM {} WHERE table_number = 0", receipts));
    EXPECT_TRUE(is_denied(as("ada", operation), "no longer has its receipts for table SHOP."));
    EXPECT_EQ(state(), "VALIDATING");
    run("discard");
  }
}

TEST_P(Team, BrokenDependenciesAndAnOutdatedDictionaryAreFound) {
  folder_.write("export/more.sql", "CREATE VIEW shop.late AS SELECT id FROM shop.shipments;");
  folder_.write("dictionary.csv", "table,column,type\nCUSTOMERS,ID,NUMBER\nCUSTOMERS,FAX,VARCHAR2\n");
  settle("dictionary: dictionary.csv\n");
  const operations::Outcome outcome = must(as("ada", "migrate"));
  EXPECT_THAT(outcome.text, testing::ContainsRegex("advice +SHOP.LATE: .*SHIPMENTS.*lineage@1.0.0"));
  EXPECT_THAT(outcome.text, testing::ContainsRegex("CUSTOMERS.FAX: the data dictionary is out of date"));
  EXPECT_TRUE(is_denied(as("ada", "approve"), "left for review: SHOP.LATE"));
}

TEST_P(Team, NoRowsAreNoMeasureOfScale) {
  folder_.write("export/CUSTOMERS.csv", "ID,EMAIL,REMARK,JOINED\n");
  folder_.write("export/INVOICES.csv", "ID,CUSTOMER,TOTAL\n");
  folder_.write("export/VISITS.csv", "PAGE,SEEN\n");
  const operations::Outcome outcome = must(as("ada", "migrate"));
  EXPECT_THAT(outcome.text, HasSubstr("no row was read, so this run says nothing of the time or space"));
  EXPECT_THAT(outcome.text, testing::Not(HasSubstr("0 rows")));
  EXPECT_TRUE(run("report").at("space").is_null());
  EXPECT_THAT(must(as("ada", "metrics")).text, testing::Not(HasSubstr("compared_rows")));
}
}  // namespace
}  // namespace landfall::test

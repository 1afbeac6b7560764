// Runs that stop before the gate, and what can be done with them.
#include <fcntl.h>

#include <csignal>
#include <thread>

#include "commands/command_test.h"
#include "support/must.h"
#include "support/terminal.h"

namespace landfall::test {
namespace {
class Migrate : public CommandTest {
 protected:
  // Starts a migration that has loaded its rows, and waits in CREATE INDEX until `release`.
  Child start_held_migration() {
    query_at(database_.url("postgres"), R"(
      CREATE FUNCTION public.hold() RETURNS event_trigger LANGUAGE plpgsql
        AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(4242); END';
      CREATE EVENT TRIGGER hold ON ddl_command_start WHEN TAG IN ('CREATE INDEX') EXECUTE FUNCTION public.hold())");
    database_.query("SELECT pg_advisory_lock(4242)");
    Command command = landfall_command(migrate_arguments());
    command.folder = folder_.path();
    const Descriptor log = must(Descriptor::open(folder_.path("log"), O_RDWR | O_CREAT));
    Child child = must(Child::start(command, log, log, log));
    while (database_.query("SELECT count(*) FROM pg_locks WHERE objid = 4242 AND NOT granted") == "0") {
      if (child.has_ended()) throw std::runtime_error(folder_.read("log"));
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    return child;
  }

  void release() { database_.query("SELECT pg_advisory_unlock(4242)"); }

  void interrupt_a_migration() {
    Child child = start_held_migration();
    child.send(SIGINT);
    EXPECT_EQ(child.wait(), 1);
    release();
  }
};

TEST_F(Migrate, CtrlCLeavesNothingLiveAndCanBeResumed) {
  interrupt_a_migration();
  EXPECT_THAT(folder_.read("log"),
              testing::AllOf(testing::HasSubstr("interrupted"), testing::HasSubstr("migrate --resume")));
  EXPECT_EQ(audit_lines().at(0).at("outcome"), "failed");
  EXPECT_EQ(database_.query("SELECT to_regnamespace('shop')"), "NULL");
  const Json stopped = run_json({"status"});
  EXPECT_EQ(stopped.at("state"), "MIGRATING");

  const Json resumed = run_json({"migrate", "--resume"});
  EXPECT_EQ(resumed.at("run"), stopped.at("run"));
  EXPECT_EQ(resumed.at("state"), "READY_FOR_APPROVAL");
  EXPECT_EQ(resumed.at("summary").at("target_rows"), 3);
}

TEST_F(Migrate, AKilledProcessKeepsOthersOutOnlyWhileItLives) {
  Child child = start_held_migration();
  EXPECT_TRUE(ends(run({"discard"}), 1, "another landfall command"));
  EXPECT_EQ(run_json({"status"}).at("busy"), true);
  child.send(SIGKILL);
  child.wait();
  release();
  EXPECT_EQ(run_json({"migrate", "--resume"}).at("state"), "READY_FOR_APPROVAL");
  EXPECT_EQ(run_json({"audit", "verify"}).at("intact"), true);
}

TEST_F(Migrate, ResumeIsRefusedAfterASettingOrTheExportChanged) {
  interrupt_a_migration();
  EXPECT_TRUE(ends(run({"migrate", "--resume", "--delimiter", ";"}), 4, "how the source is read changed"));
  folder_.write("export/ITEMS.csv", "ID,NAME,ADDED\n1,rope,\n");
  EXPECT_NE(run({"migrate", "--resume"}).status, 0);
  EXPECT_TRUE(ends(run({"migrate", "--resume", "--types", "DATE=timestamp"}), 1, "the source has changed"));
  EXPECT_EQ(state(), "MIGRATING");
  run_json({"discard"});
  EXPECT_EQ(new_schemas(), "");
}

TEST_F(Migrate, ResumeStartsARunIfThereIsNoneAndLeavesAFinishedOneAlone) {
  migrate({"--resume"});
  const std::string id = status("run");
  approve();
  migrate({"--resume"});
  EXPECT_EQ(state(), "APPROVED");
  run_json({"cutover"});
  migrate({"--resume"});
  EXPECT_EQ(status("run"), id);
  EXPECT_TRUE(ends(run({"migrate", "--resume", "--source", "other"}), 2, "has another source"));
}

TEST_F(Migrate, ABadValueNamesItsPlaceAndTheWayOn) {
  const std::string rows = folder_.read("export/ITEMS.csv");
  folder_.write("export/ITEMS.csv", rows + "7,oar,2024-13-45\n");
  EXPECT_TRUE(ends(run(migrate_arguments()), 2, "ITEMS.csv:5"));
  EXPECT_EQ(state(), "DISCARDED");
  EXPECT_EQ(new_schemas(), "");

  const Finished failed = run(migrate_arguments({"--skip-checks"}));
  EXPECT_NE(failed.status, 0);
  for (const char* part : {"ITEMS.csv:5", "ADDED", "landfall discard"})
    EXPECT_THAT(failed.errors, testing::HasSubstr(part));
  EXPECT_THAT(status("problem"), testing::HasSubstr("ITEMS.csv:5"));

  folder_.write("export/ITEMS.csv", rows);
  EXPECT_TRUE(ends(run(migrate_arguments()), 1, "is unfinished"));
  run_json({"discard"});
  migrate();
}

TEST_F(Migrate, RulesAndPatternsComeFromTheSettingsFileAndShowInTheReport) {
  folder_.write("export/more.sql", "CREATE TABLE shop.items_backup (id NUMBER);\n");
  folder_.write("export/ITEMS.csv", folder_.read("export/ITEMS.csv") + "7,oar,2024-13-45\n");
  folder_.write("landfall.yaml", "exclude: ['*_BACKUP']\ntarget_rate: 5 MB\nrules:\n  ITEMS.ADDED.bad_dates: null\n");
  const Finished finished = run(migrate_arguments());
  for (const char* part : {"space needed: about", "1 value, by the chosen rules", "leave out 1 of 2 tables"})
    EXPECT_TRUE(ends(finished, 0, part));
  EXPECT_THAT(folder_.read(std::format(".landfall/runs/{}/report.html", status("run"))),
              testing::HasSubstr("The chosen rules changed 1 of the values"));
  approve();
  folder_.write("landfall.yaml", "exclude: ['*_BACKUP']\nrules:\n  ITEMS.ADDED.bad_dates: earliest\n");
  EXPECT_TRUE(ends(run({"cutover"}), 4, "how the source is read changed"));
}

TEST_F(Migrate, ARunThatBuiltNothingDoesNotHoldUpTheNext) {
  EXPECT_TRUE(ends(run({"migrate", "--source", "missing"}), 2, "missing"));
  migrate();
  EXPECT_EQ(state(), "READY_FOR_APPROVAL");
}

TEST_F(Migrate, SaysWhyItsOnlyTableCannotBeRead) {
  folder_.write("broken/t.sql", "\nCREATE TABLE t (id NUMBER,, n NUMBER);\n");
  EXPECT_TRUE(ends(run({"migrate", "--source", "broken", "--target", database_.url()}), 2, "t.sql:2:"));
}

TEST_F(Migrate, TheHintForAMalformedUrlSurvivesRedaction) {
  const Finished finished = run({"migrate", "--source", "export", "--target", "postgresql://own:a%Pw@/db"});
  EXPECT_TRUE(ends(finished, 2, "postgresql://USER@HOST:PORT/DATABASE"));
  EXPECT_FALSE(finished.errors.contains("a%Pw"));
}

TEST_F(Migrate, ARoleThatIsCreatedAfterCutoverGetsItsRightsFromAScript) {
  folder_.write("export/rights.sql", "GRANT SELECT, INSERT ON shop.items TO straggler;\n");
  migrate();
  go_live();
  const std::string straggler = database_.add_role("straggler");
  EXPECT_THROW(query_at(straggler, "TABLE shop.items"), std::runtime_error);
  database_.query(folder_.read(".landfall/grants.sql"));
  EXPECT_EQ(query_at(straggler, "INSERT INTO shop.items (name) VALUES ('oar') RETURNING id"), "501");
}

TEST_F(Migrate, RefusedCodeReachesTheGateAndTheApproverSeesIt) {
  folder_.write("export/code.sql",
                "CREATE PROCEDURE shop.note IS PRAGMA AUTONOMOUS_TRANSACTION; BEGIN COMMIT; END;\n/\n");
  EXPECT_EQ(run_json(migrate_arguments()).at("summary").at("refused"), 1);
  run_json({"accept", "note"});
  const Finished approval = run_at_terminal({"approve"}, folder_.path(), status("run") + "\n");
  EXPECT_TRUE(ends(approval, 0, "refused   procedure SHOP.NOTE"));
}

TEST_F(Migrate, ConvertReusesTypesChosenFromTheRows) {
  folder_.write("export/tags.sql", "CREATE TABLE shop.tags (id RAW(16));\n");
  folder_.write("export/TAGS.csv", "ID\nE444E8DF3D8B45548E71B42A437158E4\n5250A6987E4F458C83573E734B59B5F4\n");
  run_json({"convert", "export/tags.sql", "--out", "before"});
  EXPECT_THAT(folder_.read("before/install.sql"), testing::HasSubstr("bytea"));
  migrate();
  run_json({"convert", "export/tags.sql", "--out", "after"});
  EXPECT_THAT(folder_.read("after/install.sql"), testing::HasSubstr("uuid"));
}
}  // namespace
}  // namespace landfall::test

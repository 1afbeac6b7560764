// From the gate to cutover and back.
#include "base/files.h"
#include "commands/command_test.h"
#include "control/database/database.h"
#include "support/must.h"
#include "support/terminal.h"

namespace landfall::test {
namespace {
class Gate : public CommandTest {
 protected:
  Gate() { migrate(); }

  void edit_store(std::string_view sql) {
    must(must(control::Database::open(folder_.path(".landfall/state.db")))->execute(sql));
  }
  bool is_live() { return database_.query("SELECT to_regclass('shop.items') IS NOT NULL") == "t"; }
  void change_a_staged_row() {
    database_.query(std::format(
        "ALTER TABLE {0}.items DISABLE TRIGGER USER; UPDATE {0}.items SET name = 'chain' WHERE id = 1", staging()));
  }
  void expect_void_approval(std::string_view reason) {
    EXPECT_TRUE(ends(run({"cutover"}), 4, reason));
    EXPECT_FALSE(is_live());
    EXPECT_EQ(state(), "VALIDATING");
    EXPECT_FALSE(run_json({"status"}).contains("approval"));
  }
};

TEST_F(Gate, AnOrdinaryOwnerGoesFromLoadToRollback) {
  EXPECT_EQ(state(), "READY_FOR_APPROVAL");
  EXPECT_FALSE(is_live());
  go_live();
  EXPECT_EQ(state(), "COMPLETE");
  EXPECT_EQ(database_.query("SELECT * FROM shop.items ORDER BY id"),
            "1|rope|2024-03-05 14:30:59\n2|NULL|2024-03-06 00:00:00\n500|anchor|NULL");
  EXPECT_TRUE(ends(run({"cutover"}), 4, "it is COMPLETE"));
  EXPECT_TRUE(ends(run({"discard"}), 4, "it is COMPLETE"));
  EXPECT_TRUE(ends(run({"verify"}), 4, "it is COMPLETE"));

  EXPECT_EQ(run_json({"rollback"}).at("state"), "ROLLED_BACK");
  EXPECT_FALSE(is_live());
  EXPECT_TRUE(ends(run({"cutover"}), 4, "it is ROLLED_BACK"));
  EXPECT_EQ(run_json({"discard"}).at("state"), "DISCARDED");
  EXPECT_EQ(new_schemas(), "");
  EXPECT_EQ(run_json({"audit", "verify"}).at("intact"), true);
}

TEST_F(Gate, NothingButTheTypedIdApproves) {
  EXPECT_TRUE(ends(run({"cutover"}), 4, "has no approval"));
  Command piped = landfall_command({"approve"});
  piped.folder = folder_.path();
  EXPECT_TRUE(ends(must(run_command(piped, status("run") + "\n")), 4, "needs a person at a terminal"));
  EXPECT_TRUE(ends(run_at_terminal({"approve"}, folder_.path(), "yes\n"), 4, "was not the run's id"));
  EXPECT_TRUE(ends(run_at_terminal({"approve"}, folder_.path(), "\x04"), 4, "there was no answer"));
  EXPECT_EQ(state(), "READY_FOR_APPROVAL");
  EXPECT_FALSE(is_live());
}

TEST_F(Gate, AnApprovalRecordsWhoWhenAndWhat) {
  approve();
  const Json shown = run_json({"status"});
  EXPECT_NE(shown.at("approval").at("approver"), "");
  EXPECT_GT(shown.at("approval").at("expires"), shown.at("approval").at("granted"));
  EXPECT_EQ(shown.at("approval").at("hashes"), shown.at("hashes"));
  EXPECT_THAT(folder_.read(".landfall/audit.jsonl"),
              testing::HasSubstr(shown.at("hashes").at("verification").get<std::string>()));
}

TEST_F(Gate, EveryOperationLeavesOneAuditLine) {
  for (const char* command : {"status", "cutover", "approve"}) run({command});
  run({"verify", "--jobs", "none"});
  std::string outcomes;
  for (const Json& line : audit_lines()) {
    outcomes += std::format("{} {}; ", line.at("operation").get<std::string>(), line.at("outcome").get<std::string>());
  }
  EXPECT_EQ(outcomes, "migrate done; status done; cutover denied; approve denied; verify failed; ");
  folder_.write(".landfall/audit.jsonl", "");
  EXPECT_TRUE(ends(run({"audit", "verify"}), 1, "its tail was cut"));
}

TEST_F(Gate, VerifyVoidsTheApproval) {
  approve();
  EXPECT_EQ(run_json({"verify"}).at("state"), "READY_FOR_APPROVAL");
  EXPECT_TRUE(ends(run({"cutover"}), 4, "has no approval"));
}

TEST_F(Gate, AnExpiredApprovalCanOnlyBeGivenAgain) {
  approve();
  edit_store("UPDATE approvals SET expires = granted - 1");
  EXPECT_TRUE(ends(run({"cutover"}), 4, "expired"));
  go_live();
  EXPECT_TRUE(is_live());
}

TEST_F(Gate, AChangedRowVoidsTheApprovalAndVerifyNamesIt) {
  approve();
  change_a_staged_row();
  expect_void_approval("");
  EXPECT_TRUE(ends(run({"verify"}), 1, "SHOP.ITEMS, key ID=1, column NAME"));
  EXPECT_EQ(state(), "FAILED");
  EXPECT_TRUE(ends(run_at_terminal({"approve"}, folder_.path(), status("run") + "\n"), 4, "it is FAILED"));
  EXPECT_THAT(must(read_file(run_json({"status"}).at("report").at("html"))), testing::HasSubstr("cutover is blocked"));
}

TEST_F(Gate, AChangeIsFoundBeforeAnyoneIsAsked) {
  change_a_staged_row();
  const Finished finished = run_at_terminal({"approve"}, folder_.path(), status("run") + "\n");
  EXPECT_EQ(finished.status, 4);
  EXPECT_FALSE(finished.output.contains("Type the run's id"));
}

TEST_F(Gate, AChangedSchemaVoidsTheApproval) {
  approve();
  database_.query(std::format("DROP INDEX {}.items_name", staging()));
  expect_void_approval("");
}

TEST_F(Gate, AChangedExportVoidsTheApprovalEvenIfItIsChangedBack) {
  approve();
  const std::string rows = folder_.read("export/ITEMS.csv");
  folder_.write("export/ITEMS.csv", rows + "501,oar,\n");
  expect_void_approval("source");
  folder_.write("export/ITEMS.csv", rows);
  EXPECT_EQ(run({"cutover"}).status, 4);
  run_json({"verify"});
  go_live();
}

TEST_F(Gate, AChangedSettingVoidsTheApproval) {
  approve();
  folder_.write("landfall.yaml", "autonomous: dblink\n");
  expect_void_approval("a setting or an override changed");
}

TEST_F(Gate, ANewOverrideVoidsTheApproval) {
  approve();
  folder_.write("overrides/items_key.sql", "SELECT 1;\n");
  expect_void_approval("a setting or an override changed");
}

TEST_F(Gate, AnEditedPlanVoidsTheApproval) {
  approve();
  edit_store("UPDATE evidence SET body = replace(body, 'CREATE INDEX', 'CREATE UNIQUE INDEX') WHERE name = 'plan'");
  expect_void_approval("");
}

TEST_F(Gate, ANameTakenSinceTheLoadStopsApprovalAndCutoverUntilItIsFreed) {
  approve();
  database_.query("CREATE SCHEMA shop; CREATE VIEW shop.items AS SELECT 1");
  const std::string id = status("run");
  const std::string complaint = std::format("cannot cut over run {}: name taken", id);
  EXPECT_TRUE(ends(run_at_terminal({"approve"}, folder_.path(), id + "\n"), 1, complaint));
  EXPECT_TRUE(ends(run({"cutover"}), 1, complaint));
  database_.query("DROP VIEW shop.items");
  EXPECT_EQ(run_json({"cutover"}).at("state"), "COMPLETE");
}

TEST_F(Gate, ARepeatedTargetCannotMoveTheRun) {
  approve();
  const Database other;
  EXPECT_TRUE(ends(run({"cutover", "--target", other.url()}), 2, "has another target"));
  EXPECT_EQ(run_json({"cutover", "--target", database_.url()}).at("state"), "COMPLETE");
}

TEST_F(Gate, CommandsWorkFromAnotherFolder) {
  approve();
  const Folder elsewhere;
  elsewhere.write("landfall.yaml", "source: other\nautonomous: dblink\n");
  EXPECT_TRUE(
      ends(run_landfall({"cutover", "--workspace", folder_.path(".landfall")}, elsewhere.path()), 0, "COMPLETE"));
}

TEST_F(Gate, ARerunFinishesASwitchWhoseRecordWasLostInACrash) {
  approve();
  std::string store = folder_.read(".landfall/state.db");
  run_json({"cutover"});
  folder_.write(".landfall/state.db", store);
  for (const char* command : {"discard", "verify", "rollback"}) EXPECT_TRUE(ends(run({command}), 4, "is already live"));
  EXPECT_EQ(run_json({"cutover"}).at("state"), "COMPLETE");

  store = folder_.read(".landfall/state.db");
  run_json({"rollback"});
  folder_.write(".landfall/state.db", store);
  EXPECT_EQ(run_json({"rollback"}).at("state"), "ROLLED_BACK");
  EXPECT_FALSE(is_live());
}

TEST_F(Gate, RollbackAndDiscardSayWhatWouldBeLostAndAskFirst) {
  go_live();
  EXPECT_EQ(database_.query("INSERT INTO shop.items (name) VALUES ('oar') RETURNING id > 500"), "t");
  EXPECT_TRUE(ends(run({"rollback"}), 4, "--accept-losses"));
  EXPECT_TRUE(ends(run_at_terminal({"rollback"}, folder_.path(), "\n"), 4, "items"));
  EXPECT_TRUE(is_live());
  EXPECT_TRUE(ends(run_at_terminal({"rollback"}, folder_.path(), status("run") + "\n"), 0, "ROLLED_BACK"));

  EXPECT_TRUE(ends(run({"discard"}), 4, "destroys what was written"));
  EXPECT_EQ(database_.query(std::format("SELECT count(*) FROM {}.items", staging())), "4");
  run_json({"discard", "--accept-losses"});
  EXPECT_EQ(new_schemas(), "");
}

TEST_F(Gate, AnEarlierRunCanStillBeDiscarded) {
  go_live();
  const std::string first = run_json({"rollback"}).at("run");
  EXPECT_TRUE(ends(run(migrate_arguments()), 0, "discard --run " + first));
  run_json({"discard", "--run", first});
  EXPECT_EQ(state(), "READY_FOR_APPROVAL");
  EXPECT_FALSE(new_schemas().contains(first));
}
}  // namespace
}  // namespace landfall::test

// assess, impact and waves, on a small estate whose every answer can be worked out by reading it.
#include <re2/re2.h>

#include <filesystem>

#include "base/files.h"
#include "base/strings.h"
#include "commands/command_test.h"
#include "support/must.h"

namespace landfall::test {
namespace {
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::Not;
using testing::UnorderedElementsAre;

constexpr const char* kDepot =
    R"(CREATE TABLE people (id NUMBER(9) PRIMARY KEY, last_name VARCHAR2(20), contact VARCHAR2(40));
CREATE TABLE orders (id NUMBER(9) PRIMARY KEY, person NUMBER(9) REFERENCES people, total NUMBER(8,2) NOT NULL, day DATE);
CREATE TABLE totals (person NUMBER(9), amount NUMBER);
CREATE VIEW big AS SELECT person, total * 2 AS doubled FROM orders WHERE total > 9;
CREATE PROCEDURE note IS PRAGMA AUTONOMOUS_TRANSACTION; BEGIN COMMIT; END;
/
CREATE PROCEDURE add_up IS
BEGIN
  INSERT INTO totals SELECT person, SUM(doubled) FROM big GROUP BY person;
  note;
END;
/
CREATE VIEW orphan AS SELECT x FROM gone;
)";

constexpr const char* kNightly = R"(from airflow import DAG
from airflow.decorators import task
with DAG("nightly") as dag:
    clear = SQLExecuteQueryOperator(task_id="clear", sql="DELETE FROM totals WHERE person > {{ params.n }}")
    fill = OracleOperator(task_id="fill", sql="fill.sql")
    @task
    def count():
        return OracleHook().get_first("SELECT COUNT(*) FROM people")
    clear >> fill >> count()
)";

class Assess : public CommandTest {
 protected:
  Assess() { folder_.write("depot/schema.sql", kDepot); }

  void write_rows() const {
    folder_.write("depot/PEOPLE.csv", "ID,LAST_NAME,CONTACT\n1,A,hidden@example.com\n");
    folder_.write("depot/ORDERS.csv", "ID,PERSON,TOTAL,DAY\n1,1,10,2024-01-02\n");
    folder_.write("depot/TOTALS.csv", "PERSON,AMOUNT\n");
  }

  Json assess(std::vector<std::string> flags = {}) {
    flags.insert(flags.begin(), {"assess", "--source", "depot"});
    Json summary = run_json(flags).at("summary");
    report_ = Json::parse(output("assessment.json"));
    return summary;
  }

  [[nodiscard]] std::string output(const std::string& name) const {
    return folder_.read(".landfall/assessment/" + name);
  }

  // Some members of each item of a list, with blanks between. An object's number gives way to its name.
  [[nodiscard]] std::vector<std::string> lines(const Json& list, const std::vector<std::string>& members) const {
    std::vector<std::string> all;
    for (const Json& item : list) {
      std::string& line = all.emplace_back();
      for (const std::string& member : members) {
        const bool is_object = item.at(member).is_number() && is_one_of(member, {"from", "to", "object", "table"});
        const Json& value =
            is_object ? report_.at("objects").at(item.at(member).get<std::size_t>()).at("name") : item.at(member);
        line += (line.empty() ? "" : " ") + (value.is_string() ? value.get<std::string>() : value.dump());
      }
    }
    return all;
  }
  [[nodiscard]] std::vector<std::string> listed(const char* list, const std::vector<std::string>& members) const {
    return lines(report_.at(list), members);
  }

  Json report_;
};

TEST_F(Assess, NeedsNoRowsAndRanksCausesByWhatTheyBlock) {
  EXPECT_EQ(assess().at("unsized_tables"), 3);
  EXPECT_THAT(listed("objects", {"name", "status"}),
              IsSupersetOf({"ORDERS converted", "NOTE refused", "ORPHAN refused"}));
  EXPECT_THAT(listed("causes", {"code", "objects", "blocks"}), ElementsAre("LF5011 1 2", "LF4002 1 1"));
  EXPECT_THAT(listed("broken_references", {"object", "line"}), ElementsAre("ORPHAN 13"));
}

TEST_F(Assess, TracesColumnsThroughViewsRoutinesAndApplications) {
  folder_.write("app/A.java",
                "class A { void f(Connection c) {\n c.prepareStatement(\"SELECT amount FROM totals\"); } }");
  assess({"--app", "app"});
  const Json impact = run_json({"impact", "orders.total"});
  EXPECT_THAT(lines(impact.at("feeds"), {"from", "to", "line"}),
              ElementsAre("ORDERS.TOTAL BIG.DOUBLED 4", "BIG.DOUBLED TOTALS.AMOUNT 9"));
  EXPECT_THAT(lines(impact.at("breaks"), {"name", "depth"}), ElementsAre("BIG 1", "ADD_UP 2"));
  EXPECT_THAT(lines(run_json({"impact", "totals"}).at("breaks"), {"kind", "line"}),
              UnorderedElementsAre("procedure 9", "application 2"));
  EXPECT_THAT(run_json({"impact", "orders.day"}).at("breaks"), IsEmpty());
  EXPECT_TRUE(ends(run({"impact", "nothing"}), 2, "nothing"));
}

TEST_F(Assess, PlacesAPipelineWithTheLastTableThatItTouches) {
  folder_.write("app/nightly.py", kNightly);
  folder_.write("app/fill.sql", "INSERT INTO totals\nSELECT person, total FROM orders WHERE day = DATE '{{ ds }}'");
  folder_.write("small.yaml", "name: small\nversion: 1\nwaves: {most_tables: 1}\n");
  assess({"--app", "app", "--packs", "small.yaml"});
  EXPECT_THAT(listed("edges", {"from", "to"}),
              IsSupersetOf({"nightly.clear TOTALS", "nightly.fill ORDERS", "nightly.fill TOTALS",
                            "nightly.count PEOPLE", "nightly.fill nightly.clear", "nightly.count nightly.fill"}));
  EXPECT_THAT(listed("objects", {"name", "wave"}), IsSupersetOf({"nightly 3", "nightly.clear 3"}));
}

TEST_F(Assess, LinksPipelinesAndSaysWhereATaskIsMadeElsewhere) {
  folder_.write("app/a.py", R"(from airflow import DAG
from tasks import make
with DAG("first"):
    TriggerDagRunOperator(task_id="go", trigger_dag_id="second") >> make("c")
with DAG("second"):
    EmptyOperator(task_id="idle")
)");
  assess({"--app", "app"});
  EXPECT_THAT(listed("edges", {"from", "to"}), Contains("first.go second"));
  EXPECT_THAT(listed("gaps", {"object", "line"}), Contains("first.go 4"));
}

TEST_F(Assess, FindsCycles) {
  folder_.write("depot/later.sql", "ALTER TABLE people ADD best NUMBER(9) REFERENCES orders;");
  assess();
  EXPECT_THAT(report_.at("cycles"), testing::SizeIs(1));
  EXPECT_THAT(output("cycles.csv"), testing::AllOf(HasSubstr("PEOPLE"), HasSubstr("ORDERS")));
}

TEST_F(Assess, CountsPersonalValuesAndKeepsNone) {
  write_rows();
  assess();
  EXPECT_THAT(listed("personal_data", {"column", "kind", "values_matched"}),
              UnorderedElementsAre("LAST_NAME name 0", "CONTACT email 1"));
  EXPECT_THAT(listed("objects", {"name", "risk_reasons"}),
              Contains(testing::AllOf(HasSubstr("TOTALS"), HasSubstr("no key"))));
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder_.path(".landfall"))) {
    EXPECT_FALSE(entry.is_regular_file() && must(read_file(entry.path())).contains("hidden@")) << entry.path();
  }
}

TEST_F(Assess, ADictionaryGivesTheSameDriftHoweverItIsSaved) {
  folder_.write("plain.csv",
                "Table,Column,Type,Nullable\nTOTALS,PERSON,NUMBER(9),Y\nTOTALS,AMOUNT,DATE,Y\nTOTALS,OLD,DATE,Y\n");
  folder_.write("sheet.csv",
                "\xEF\xBB\xBFOur tables;;;\r\n\r\ntable name;COLUMN NAME;data type;nullable\r\n"
                "totals;person;number(9);yes\r\n;;;\r\ntotals;amount;date;yes\r\ntotals;old;date;yes\r\n");
  folder_.write(
      "page.md",
      "# totals\n\n| Column | Type |\n|---|---|\n| `person` | NUMBER(9) |\n| amount | DATE |\n| old | DATE |\n");
  assess({"--dictionary", "plain.csv"});
  const std::vector<std::string> drift = listed("dictionary_drift", {"change", "object", "column"});
  EXPECT_THAT(drift, IsSupersetOf({HasSubstr("TOTALS AMOUNT"), HasSubstr("TOTALS OLD"), HasSubstr("ORDERS")}));
  EXPECT_THAT(drift, Not(Contains(HasSubstr("TOTALS PERSON"))));
  for (const char* other : {"sheet.csv", "page.md"}) {
    assess({"--dictionary", other});
    EXPECT_THAT(listed("dictionary_drift", {"change", "object", "column"}), testing::SizeIs(drift.size())) << other;
  }
}

TEST_F(Assess, ListsWhatChangedSinceTheLastOne) {
  assess();
  assess();
  EXPECT_THAT(report_.at("changes"), IsEmpty());
  folder_.write("depot/z.sql", "ALTER TABLE totals ADD extra DATE;");
  assess();
  EXPECT_THAT(listed("changes", {"object", "column"}), Contains("TOTALS EXTRA"));
}

TEST_F(Assess, AdvisesIndexesForKeysAndFrequentFilters) {
  folder_.write("app/a.sql",
                "SELECT id FROM orders WHERE day = SYSDATE;\nDELETE FROM orders WHERE day = SYSDATE - 1;\n"
                "SELECT day FROM orders WHERE id = 1;\nSELECT id FROM people WHERE contact = 'x';\n");
  assess({"--app", "app"});
  EXPECT_THAT(listed("index_advice", {"sql"}),
              UnorderedElementsAre(HasSubstr("orders (day)"), HasSubstr("orders (person)")));
}

TEST_F(Assess, TheLaterVersionOfAPackWinsAndABadOneNamesItsLine) {
  const double cost = assess().at("cost");
  folder_.write("packs/a.yaml", "name: prices\nversion: 1.10\nprices: {person_hour: 200}\n");
  folder_.write("packs/b.yaml", "name: prices\nversion: 1.9\nprices: {person_hour: 1}\n");
  EXPECT_NEAR(assess({"--packs", "packs"}).at("cost").get<double>(), 2 * cost, 1);
  folder_.write("packs/c.yaml", "name: typo\nversion: 1\nprices:\n  person_hour: cheap\n");
  EXPECT_TRUE(ends(run({"assess", "--source", "depot", "--packs", "packs"}), 2, "c.yaml:4:"));
}

TEST_F(Assess, NamesStayText) {
  folder_.write("depot/odd.sql",
                "CREATE TABLE \"<script>x\" (n NUMBER REFERENCES people);\nCREATE TABLE \"=1+1\" (n NUMBER);\n");
  assess();
  EXPECT_THAT(output("assessment.html"), testing::AllOf(HasSubstr("&lt;script&gt;x"), Not(HasSubstr("<script"))));
  EXPECT_THAT(output("objects.csv"), HasSubstr("'=1+1"));
}

TEST_F(Assess, WavesGatherInStagingAndCutOverTogether) {
  write_rows();
  folder_.write("landfall.yaml", "source: depot\npacks: small.yaml\ntarget: " + database_.url());
  folder_.write("small.yaml", "name: small\nversion: 1\nwaves: {most_tables: 1}\n");
  assess();
  EXPECT_THAT(lines(run_json({"migrate", "--wave", "1"}).at("waves"), {"loaded", "tables"}),
              ElementsAre(R"(true ["PEOPLE"])", R"(false ["ORDERS"])", R"(false ["TOTALS"])"));
  run_json({"wave", "hold", "2"});
  EXPECT_TRUE(ends(run({"migrate", "--resume"}), 4, "wave 2 is held"));
  EXPECT_TRUE(ends(run({"cutover"}), 4, ""));
  run_json({"wave", "open", "2"});
  EXPECT_EQ(run_json({"migrate", "--wave", "3"}).at("state"), "READY_FOR_APPROVAL");
  run_json({"accept", "NOTE", "ORPHAN"});
  go_live();
  EXPECT_EQ(database_.query("SELECT last_name, total FROM people JOIN orders ON person = people.id"), "A|10.00");
}

TEST(Stages, NameNoEngineOrEstate) {
  const RE2 named(R"((?i)\b(oracle|postgres(ql)?|mysql|mariadb|sql ?server|bigquery|registry_app|lien|filings?)\b)");
  for (const auto& entry : std::filesystem::recursive_directory_iterator(LANDFALL_SOURCE_DIR "/src/stages")) {
    std::string name;
    EXPECT_FALSE(entry.is_regular_file() && RE2::PartialMatch(must(read_file(entry.path())), named, &name))
        << entry.path() << " names " << name;
  }
}
}  // namespace
}  // namespace landfall::test

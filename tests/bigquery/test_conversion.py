# mypy: ignore-errors
"""`convert --to bigquery`: sqlglot parses every statement, and the stand-in installs it and runs the views."""

import json
import re

from program import ROOT
from stand_in.definitions import define
from stand_in.grammar import parse, statements_of
from trial import Trial


class Conversion(Trial):
    def convert(self, script, *flags):
        """Installs the result, and returns the objects by name."""
        self.program.write("in/script.sql", script)
        status, said = self.program.run("convert", "in", "--out", "out", "--to", "bigquery", *flags)
        self.assertIn(status, (0, 3), said)
        self.script = (self.program.folder / "out/install.sql").read_text()
        for sql in statements_of(re.sub(r"\A(--.*\n)+", "", self.script)):
            define(parse(sql), sql, self.warehouse, self.service.jobs.engine, "EU")
        report = json.loads((self.program.folder / "out/report.json").read_text())
        self.columns = {column["name"]: column for column in report["columns"]}
        return {o["name"]: (o["status"], {d["code"] for d in o["diagnostics"]}) for o in report["objects"]}

    def test_the_demo_estate(self):
        objects = self.convert("\n".join(path.read_text() for path in sorted((ROOT / "examples/schema").iterdir())))
        for view in ("ACTIVE_LIENS", "DEBTOR_EXPOSURE", "LENDER_GROUPS"):
            self.assertEqual(objects[f"REGISTRY.{view}"][0], "converted")
        self.assertEqual(objects["REGISTRY.FILINGS_KEY"], ("refused", {"LF8501"}))
        self.assertEqual((self.columns["PREPAID_BALANCE"]["target_type"],
                          self.columns["PREPAID_BALANCE"]["confidence"]),
                         ("BIGNUMERIC", "check_data"))
        self.assertEqual(len(self.warehouse.table("registry", "filings").settings["tableConstraints"]["foreignKeys"]),
                         3)

    def test_names_and_comments_stay_text(self):
        self.convert("""
            CREATE TABLE "a`; DROP" ("Id" NUMBER(9), id NUMBER(9), "A B" DATE, a_b DATE, "SELECT" DATE,
              "_PARTITIONTIME" DATE, "1é" CHAR(3) DEFAULT 'a''');
            COMMENT ON TABLE "a`; DROP" IS 'it''s \\
            ); DROP';
            CREATE VIEW "order" AS SELECT "A B", "SELECT" FROM "a`; DROP" "SELECT" ORDER BY "SELECT"."SELECT";
            """ + f"""COMMENT ON COLUMN "a`; DROP".id IS '{"é" * 1100}';""")
        table = self.warehouse.table("public", "a___drop")
        self.assertEqual([field["name"] for field in table.fields],
                         ["id", "id_2", "a_b_2", "a_b", "select", "x_partitiontime", "x1c3a9"])
        self.assertRegex(table.settings["description"], r"^it's \\\n +\); DROP$")
        self.assertEqual(table.fields[-1]["defaultValueExpression"], r"'a\' '")
        self.assertEqual(self.service.select("SELECT * FROM public.`order`"), [])

    def test_partitioning_and_clustering_follow_the_source(self):
        self.convert("""
            CREATE TABLE by_day (id NUMBER(9) PRIMARY KEY, day DATE) PARTITION BY RANGE (day)
              (PARTITION p VALUES LESS THAN (DATE '2020-01-01'));
            CREATE TABLE by_step (n NUMBER(9)) PARTITION BY RANGE (n)
              (PARTITION a VALUES LESS THAN (100), PARTITION b VALUES LESS THAN (200),
               PARTITION c VALUES LESS THAN (MAXVALUE));
            CREATE TABLE by_hash (region CHAR(2), id RAW(16) PRIMARY KEY) PARTITION BY HASH (region) PARTITIONS 4;""")
        self.assertIn("PARTITION BY DATETIME_TRUNC(day, MONTH)\nCLUSTER BY id;", self.script)
        self.assertIn("PARTITION BY RANGE_BUCKET(n, GENERATE_ARRAY(0, 200, 100));", self.script)
        self.assertEqual(self.warehouse.table("public", "by_hash").settings, {"clustering": {"fields": ["region"]}})

    def test_only_keys_that_hold_are_declared(self):
        objects = self.convert("""
            CREATE TABLE p (a NUMBER(9), b NUMBER(9), u NUMBER(9) UNIQUE, PRIMARY KEY (a, b));
            CREATE TABLE c (x NUMBER(9), y NUMBER(9), CONSTRAINT good FOREIGN KEY (y, x) REFERENCES p (b, a),
              FOREIGN KEY (x) REFERENCES p (u), FOREIGN KEY (x, y) REFERENCES p (a, b) ENABLE NOVALIDATE,
              PRIMARY KEY (x) DISABLE);""")
        constraints = self.warehouse.table("public", "c").settings["tableConstraints"]
        self.assertEqual((list(constraints), [key["name"] for key in constraints["foreignKeys"]]),
                         (["foreignKeys"], ["good"]))
        self.assertIn("LF8511", objects["C"][1])

    def test_what_is_lost_is_reported(self):
        objects = self.convert("""
            CREATE TABLE files (f BFILE);
            CREATE VIEW of_files AS SELECT * FROM files;
            CREATE VIEW of_view AS SELECT 1 AS n FROM of_files;
            CREATE TABLE t (n NUMBER(9) GENERATED AS IDENTITY CHECK (n > 0), twice AS (n * 2),
              z TIMESTAMP WITH TIME ZONE);
            CREATE VIEW of_virtual AS SELECT twice FROM t;
            CREATE VIEW loop_a AS SELECT * FROM loop_b;
            CREATE VIEW loop_b AS SELECT * FROM loop_a;
            CREATE GLOBAL TEMPORARY TABLE scratch (n NUMBER);
            CREATE SEQUENCE s;""")
        self.assertEqual(objects.pop("T"), ("review", {"LF8507", "LF8508", "LF8509", "LF8514"}))
        self.assertEqual(objects.pop("SCRATCH")[0], "review")
        self.assertEqual({status for status, _ in objects.values()}, {"refused"})
        self.assertEqual(self.live_names("public"), ["t"])

    def test_bad_choices_are_refused(self):
        self.program.write("in/script.sql", "CREATE TABLE t (d DATE);")
        for flags, message in ((["--types", "DATE=jsonb"], "not a BigQuery type"), (["--check"], "for PostgreSQL"),
                               (["--types", "DATE=NUMERIC(40,2)"], "not a BigQuery type"),
                               (["--types", "DATE=TIMESTAMP"], "cannot be stored as TIMESTAMP"),
                               (["--column-types", "T.E=DATE"], "names no column")):
            self.assertIn(message, self.program.expect(2, "convert", "in", "--out", "out", "--to", "bigquery", *flags))

    def test_a_nest_that_would_grow_without_bound_is_refused(self):
        nest = "ADD_MONTHS(" * 40 + "SYSDATE" + ", 1)" * 40
        self.assertEqual(self.convert(f"CREATE VIEW v AS SELECT {nest} AS d FROM dual;")["V"][0], "refused")

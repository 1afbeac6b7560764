# mypy: ignore-errors
"""Each view that converts must give Oracle's answer: those of views.cases, and of the behaviour cases' queries."""

import re
from decimal import Decimal

from program import ROOT
from stand_in.warehouse import cell
from trial import Trial

OUTCOME = "CREATE VIEW outcome (n, v) AS"
# A case that needs code to run, changes its rows or settings, or leaves no export says nothing about views.
NOT_ONLY_VIEWS = re.compile(
    r"^\s*(CREATE (OR REPLACE )?(FUNCTION|PROCEDURE|PACKAGE|TRIGGER|TYPE|SEQUENCE|SYNONYM|GLOBAL|MATERIALIZED)|"
    r"BEGIN|DECLARE|UPDATE|DELETE|MERGE|ALTER|DROP|TRUNCATE|ROLLBACK|INSERT (ALL|FIRST|[^;]*SELECT)|@)", re.M | re.I)


def read_cases(*paths):
    for block in (block for path in paths for block in re.split(r"^=== ", path.read_text(), flags=re.M)[1:]):
        head, *sections = re.split(r"^--- ", block, flags=re.M)
        name, script = head.split("\n", 1)
        expected = [section.removeprefix("expect\n").rstrip("\n").split("\n") for section in sections
                    if section.startswith("expect")]
        yield name, script, expected[0] if expected else None


def as_oracle_shows(value):
    if isinstance(value, float | Decimal):
        return re.sub(r"^(-?)0\.", r"\1.", cell(Decimal(str(value))))
    return "<null>" if value is None else cell(value)


class Views(Trial):
    def answers(self, script, order="", with_quotients=False):
        """The column v of each view that converts with nothing to review, by the view's name.
        DuckDB divides in doubles, so a quotient is checked only where the case rounds it."""
        self.setUp()
        self.export(script + "\nCREATE TABLE no_rows (n NUMBER(1));\n")
        self.migrate("--empty-tables", "*", "--skip-checks")
        report = self.program.report()
        self.assertEqual([each["message"] for each in report["findings"]
                          if "the target refuses it" in each["message"]], [])
        names = [o["name"].lower() for o in report["objects"]
                 if o["name"].startswith("OUTCOME") and o["status"] == "converted"
                 and (with_quotients or "LF8524" not in str(o["reasons"]))]
        rows = {name: self.service.select(f"SELECT v FROM {self.staging()}.{name} {order}") for name in names}
        return {name: [as_oracle_shows(value) for (value,) in rows[name]] for name in names}

    def test_cases_for_googlesql(self):
        for name, script, expected in read_cases(ROOT / "tests/bigquery/views.cases"):
            with self.subTest(name):
                self.assertEqual(self.answers(script, "ORDER BY n", with_quotients=True).get("outcome"), expected)

    def test_behaviour_cases(self):
        """Where each line of a view gives one answer, each becomes a view, so that one refusal costs no other."""
        answered = 0
        for name, script, expected in read_cases(*sorted((ROOT / "tests/cases").glob("*.cases"))):
            if not expected or OUTCOME not in script or NOT_ONLY_VIEWS.search(script):
                continue
            tables, _, query = script.partition(OUTCOME)
            lines = re.split(r"\s+UNION ALL\s+(?=SELECT \d+,)", query.strip().rstrip(";"))
            is_split = [re.match(r"SELECT (\d+),|", line)[1] for line in lines] == [
                str(n + 1) for n in range(len(expected))]
            if is_split:
                script = tables + "".join(f"CREATE VIEW outcome{i} (n, v) AS {line};\n" for i, line in enumerate(lines))
            self.program.run("convert", self.program.write("case.sql", script), "--out", "out", "--to", "bigquery")
            if "CREATE VIEW public.outcome" not in (self.program.folder / "out/install.sql").read_text():
                continue
            with self.subTest(name):
                for view, rows in self.answers(script, "ORDER BY n NULLS LAST").items():
                    line = int(view.removeprefix("outcome") or 0)
                    with self.subTest(lines[line] if is_split else view):
                        self.assertEqual(rows, expected[line:line + 1] if is_split else expected)
                    answered += 1
        self.assertGreaterEqual(answered, 85)

    def test_combined_queries(self):
        """These cases insert one query's rows after another's, so each view must give a later run of the answer."""
        answered = 0
        insertion = re.compile(r"^INSERT INTO answers \(v\) (.*?);$", re.M | re.S)
        for name, script, expected in read_cases(ROOT / "tests/cases/combined_queries.cases"):
            queries, tables = insertion.findall(script), insertion.sub("", script).partition(OUTCOME)[0]
            if not queries or NOT_ONLY_VIEWS.search(tables):
                continue
            answers = self.answers(tables + "".join(f"CREATE VIEW outcome{i:03} (v) AS {query};\n"
                                                    for i, query in enumerate(queries)))
            for view, rows in sorted(answers.items()):
                with self.subTest(name, query=queries[int(view.removeprefix("outcome"))]):
                    starts = [i for i in range(len(expected) + 1) if sorted(expected[i:i + len(rows)]) == sorted(rows)]
                    self.assertTrue(starts, rows)
                    expected = expected[starts[0] + len(rows):]
                answered += 1
        self.assertGreaterEqual(answered, 30)

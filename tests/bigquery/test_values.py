# mypy: ignore-errors
"""Every value arrives exactly, as an independent Avro reader sees it, or the run stops."""

import csv
import datetime
import io
import math
import random
from decimal import Decimal

from trial import Trial


def as_csv(header, rows):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([header, *rows])
    return text.getvalue()


def number(chance, whole, scale):
    digits = chance.choice([chance.randrange(10**chance.randint(1, whole + scale)), 10**(whole + scale) - 1, 0,
                            min(2**chance.randrange(256) - chance.randint(0, 1), 10**(whole + scale) - 1)])
    if whole + scale > 38:  # Oracle keeps 38 significant digits
        digits -= digits % 10**max(len(str(digits)) - 38, 0)
    return Decimal(f"{chance.choice(['', '-']) if digits else ''}{digits}E-{scale}")


def moment(chance):
    span = datetime.datetime.max - datetime.datetime(1600, 1, 1)
    return chance.choice([datetime.datetime.min, datetime.datetime.max, datetime.datetime(1969, 12, 31, 23, 59, 59, 1),
                          *[datetime.datetime(1600, 1, 1) + span * chance.random()] * 5])


def text(chance):
    return "x" + "".join(chance.choices('a,"\n\t\\ \'é日\U0001F600', k=chance.choice([0, 3, 63, 64, 200])))


# Each declaration, the type that it must get, and a maker of values.
COLUMNS = [("NUMBER(18)", "INTEGER", lambda chance: number(chance, 18, 0)),
           ("NUMBER(19)", "NUMERIC", lambda chance: number(chance, 19, 0)),
           ("NUMBER(18,2)", "NUMERIC", lambda chance: number(chance, 16, 2)),
           ("NUMBER(38,9)", "NUMERIC", lambda chance: number(chance, 29, 9)),
           ("NUMBER(38)", "BIGNUMERIC", lambda chance: number(chance, 38, 0)),
           ("NUMBER(12,10)", "BIGNUMERIC", lambda chance: number(chance, 2, 10)),
           ("NUMBER(2,5)", "NUMERIC", lambda chance: Decimal(chance.randrange(100)).scaleb(-5)),
           ("NUMBER(5,-2)", "INTEGER", lambda chance: chance.randrange(10**5) * 100),
           ("NUMBER", "NUMERIC", lambda chance: number(chance, 20, 9)),
           ("NUMBER", "BIGNUMERIC", lambda chance: number(chance, 38, 38)),
           ("BINARY_DOUBLE", "FLOAT",
            lambda chance: chance.choice([0.1 + 0.2, math.inf, 5e-324, chance.uniform(-1e300, 1e300)])),
           ("VARCHAR2(4000)", "STRING", text),
           ("RAW(100)", "BYTES", lambda chance: chance.randbytes(chance.randint(1, 100))),
           ("DATE", "DATETIME", lambda chance: moment(chance).replace(microsecond=0)),
           ("TIMESTAMP(6)", "DATETIME", moment),
           ("TIMESTAMP WITH TIME ZONE", "TIMESTAMP", lambda chance: moment(chance).replace(tzinfo=datetime.UTC))]


def spelt(value):
    if isinstance(value, bytes):
        return value.hex()
    return format(value, "f") if isinstance(value, Decimal) else str(value).replace("inf",
                                                                                    "Inf") if value is not None else ""


class Values(Trial):
    def test_seeded_values_of_every_type(self):
        chance = random.Random(8)
        rows = [[i, *(None if chance.random() < 0.1 else make(chance) for _, _, make in COLUMNS)] for i in range(600)]
        names = [f"C{i}" for i in range(len(COLUMNS))]
        columns = ", ".join(f"{name} {declared}" for name, (declared, _, _) in zip(names, COLUMNS))
        self.export(f"CREATE TABLE t (id NUMBER(9) PRIMARY KEY, {columns});",
                    T=as_csv(["ID", *names], [map(spelt, row) for row in rows]))
        self.migrate()
        self.assertEqual([field["type"] for field in self.staged("t").fields[1:]], [wanted for _, wanted, _ in COLUMNS])
        for arrived, row in zip(sorted(self.staged("t").rows, key=lambda row: row[0]), rows, strict=True):
            self.assertEqual(arrived, row)

    def arrives(self, declared, values, *flags):
        self.setUp()
        self.export(f"CREATE TABLE t (id NUMBER(9), c {declared});", T=as_csv(["ID", "C"], enumerate(values)))
        self.migrate(*flags)
        return [value for _, value in sorted(self.staged("t").rows)]

    def test_values_that_change_their_form(self):
        self.assertEqual(self.arrives("CHAR(5)", ["ab"]), ["ab   "])
        self.assertEqual(self.arrives("VARCHAR2(5)", ["a\0b", "ab "]), ["a\0b", "ab "])
        self.assertEqual(self.arrives("BINARY_FLOAT", ["0.1"]), [0.1])
        self.assertTrue(math.isnan(self.arrives("BINARY_DOUBLE", ["NaN"])[0]))
        self.assertEqual(self.arrives("NUMBER", ["0.1234567891"]), [Decimal("0.1234567891")])
        self.assertEqual(self.arrives("INTERVAL DAY TO SECOND(9)",
                                      ["-1 02:00:00", "-0 00:00:00.5", "3 04:05:06.000000007"]),
                         ["0-0 -1 -2:0:0", "0-0 0 -0:0:0.5", "0-0 3 4:5:6.000000007"])
        self.assertEqual(self.arrives("INTERVAL YEAR TO MONTH", ["-0-2", "3-11"]), ["-0-2 0 0:0:0", "3-11 0 0:0:0"])
        self.assertEqual(self.arrives("TIMESTAMP WITH TIME ZONE", ["2024-03-05 12:00:00 +05:30"]),
                         [datetime.datetime(2024, 3, 5, 6, 30, tzinfo=datetime.UTC)])
        self.assertEqual(self.arrives("DATE", []), [])

    def test_padding_is_verified(self):
        self.arrives("CHAR(5)", ["ab"])
        self.staged("t").write([[0, "ab"]])
        self.assertIn("rows differ", self.program.expect(1, "verify"))

    def test_types_and_rules_that_the_user_chooses(self):
        self.assertEqual(self.arrives("NUMBER", ["1E100", "-2.50"], "--column-types", "T.C=STRING"), ["1E+100", "-2.5"])
        self.assertEqual(self.arrives("CHAR(1)", ["Y", "N"], "--types", "CHAR(1)=bool"), [True, False])
        self.assertEqual(self.arrives("DATE", ["2024-03-05"], "--types", "DATE=DATE"), [datetime.date(2024, 3, 5)])
        self.assertEqual(self.arrives("TIMESTAMP(9)", ["9999-12-31 23:59:59.999999999"], "--rules", "fractions=cut"),
                         [datetime.datetime.max])

    def test_a_value_that_fits_nothing_stops_the_run_at_its_place(self):
        for declared, value, reason in (("NUMBER", "1E100", "out of range"), ("NUMBER", "1E-39", "would be rounded"),
                                        ("DATE", "0044-03-15 BC", "years run from 1 to 9999"),
                                        ("TIMESTAMP(9)", "2024-01-01 00:00:00.000000001", "finer than a microsecond"),
                                        ("CLOB", "x" * 16_000_001, "up to 16 MB")):
            for flags in ((), ("--skip-checks",)):
                with self.subTest(declared=declared, reason=reason, flags=flags):
                    self.setUp()
                    self.export(f"CREATE TABLE t (id NUMBER(9), c {declared});", T=f"ID,C\n1,\n2,{value}\n")
                    self.assertRegex(self.migrate(*flags, status=2), f"T.csv:3.*table T, column C: .*{reason}")
                    self.assertEqual(self.loads(), {})

    def test_a_value_that_the_service_damages_is_caught(self):
        self.export("CREATE TABLE t (c NUMBER(9,3));", T="C\n1.239\n")
        self.once(lambda request: b"_load_" in request.body, lambda: self.staged("t").fields[0].update(scale="2"))
        self.assertIn("rows differ", self.migrate(status=1))

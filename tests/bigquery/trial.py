# mypy: ignore-errors
"""What the tests share: a stand-in, a key for it, and a small export."""

import os
import tempfile
import unittest
from decimal import Decimal

from program import Program
from stand_in.server import StandIn
from stand_in.tokens import key_file

SHOP = """
CREATE TABLE shop.customers (id NUMBER(9) PRIMARY KEY, name VARCHAR2(40) UNIQUE);
CREATE TABLE shop.orders (id NUMBER(9) PRIMARY KEY, customer NUMBER(9) REFERENCES shop.customers, total NUMBER(9,2));
CREATE TABLE shop.notes (note VARCHAR2(40));
CREATE VIEW shop.spent AS SELECT customer, SUM(total) AS total FROM shop.orders GROUP BY customer;
"""
SHOP_ROWS = {"customers": [[i, f"customer {i}"] for i in range(1, 31)],
             "orders": [[i, i % 30 + 1, Decimal(i * 7) / 100] for i in range(1, 201)],
             "notes": [[f"the same note {i % 3}"] for i in range(150)]}
SHOP_HEADERS = {"customers": "ID,NAME", "orders": "ID,CUSTOMER,TOTAL", "notes": "NOTE"}


class Trial(unittest.TestCase):
    def setUp(self):
        self.service = StandIn()
        self.warehouse = self.service.warehouse
        self.warehouse.add_dataset("live", location="EU")
        self.addCleanup(lambda service=self.service: self.assertEqual(service.bugs, []))
        self.addCleanup(self.service.close)
        folder = self.enterContext(tempfile.TemporaryDirectory())
        # Nothing of the caller's environment can lead to a real service.
        self.program = Program(folder, {"PATH": os.environ["PATH"], "HOME": folder, "LANG": "C.UTF-8"})
        self.key = self.program.write("key.json", key_file(self.service.origin + "/token"))

    def url(self, dataset="live", options=""):
        return f"bigquery://trial/{dataset}?endpoint={self.service.origin}{options}"

    def migration(self, *flags, source="export", url=None):
        return ["migrate", "--source", source, "--target", url or self.url(), "--target-credentials",
                f"file:{self.key}",
                "--jobs", 2, *flags]

    def migrate(self, *flags, status=0, **ends):
        return self.program.expect(status, *self.migration(*flags, **ends))

    def export(self, schema, **files):
        self.program.write("export/schema.sql", schema)
        for name, text in files.items():
            self.program.write(f"export/{name}.csv", text)

    def export_shop(self):
        lines = {name: [SHOP_HEADERS[name], *(",".join(map(str, row)) for row in rows), ""]
                 for name, rows in SHOP_ROWS.items()}
        self.export(SHOP, **{name.upper(): "\n".join(text) for name, text in lines.items()})

    def go_live(self):
        self.program.approve()
        return self.program.expect(0, "cutover")

    def staging(self):
        (name,) = (name for name in self.warehouse.datasets if name.startswith("lf_"))
        return name

    def staged(self, name):
        return self.warehouse.table(self.staging(), name)

    def live_names(self, dataset="live"):
        return sorted(self.warehouse.tables[dataset])

    def assert_has_shop(self, dataset):
        for name, rows in SHOP_ROWS.items():
            self.assertEqual(sorted(self.warehouse.table(dataset, name).rows), sorted(rows), name)

    def loads(self):
        """The jobs that have loaded a chunk, or tried to."""
        return {name: job for name, job in self.service.jobs.all.items() if "_load_" in name}

    def once(self, matches, act):
        """Calls `act` at the first request that matches, and injects the fault that it returns."""
        def fault(request):
            if not matches(request):
                return None
            self.service.fault = lambda request: None
            return act()
        self.service.fault = fault

    def kill(self, fault="lose reply"):
        self.program.process.kill()
        return fault

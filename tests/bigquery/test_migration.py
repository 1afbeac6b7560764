# mypy: ignore-errors
"""From an export through load, verification, approval, cutover and rollback."""

import csv
import datetime
from decimal import Decimal

from program import ROOT
from stand_in.warehouse import Table
from trial import SHOP_ROWS, Trial

SHOP_OBJECTS = ["customers", "notes", "orders", "spent"]


def copies(name):
    return lambda request: f"CREATE TABLE live.{name} COPY".encode() in request.body


class Demo(Trial):
    def test_goes_live_and_back(self):
        said = self.migrate(source=ROOT / "examples")
        self.assertRegex(said, r"checking \d+ keys is billed for at most")
        self.assertEqual(self.live_names(), [])
        self.assertEqual(self.program.status()["state"], "READY_FOR_APPROVAL")
        self.program.expect(4, "cutover")
        statuses = {(o["kind"], o["name"]): o["status"] for o in self.program.report()["objects"]}
        self.assertEqual(statuses["trigger", "REGISTRY.FILINGS_KEY"], "refused")
        self.go_live()

        with open(ROOT / "examples/rows/FILINGS.csv", encoding="utf-8", newline="") as file:
            filings = [row for row in csv.DictReader(file) if row["STATUS"]]
        self.assertEqual(self.service.select("SELECT SUM(filing_count), SUM(fees) FROM live.monthly_filings"),
                         [(len(filings), sum(Decimal(row["FEE_PAID"]) for row in filings))])
        active = sum(row["STATUS"] == "ACTIVE" for row in filings)
        self.assertEqual(self.service.select("SELECT COUNT(*) FROM live.active_liens"), [(active,)])
        self.assertEqual(self.service.select("SELECT SUM(active_liens) FROM live.debtor_exposure"), [(active,)])
        self.assertEqual(self.service.select("SELECT COUNT(*) FROM live.lender_groups"), [(400,)])
        table = self.warehouse.table("live", "filings")
        self.assertEqual(len(table.settings["tableConstraints"]["foreignKeys"]), 3)
        self.assertIn("lapses after five years", table.settings["description"])

        self.program.expect(0, "rollback")
        self.assertEqual(self.live_names(), [])
        self.program.expect(0, "discard")
        self.assertEqual(list(self.warehouse.datasets), ["live"])


class Shop(Trial):
    def setUp(self):
        super().setUp()
        self.export_shop()

    def test_a_table_of_the_same_name_stops_the_run_before_it_loads(self):
        self.warehouse.add_table("live", "orders", Table([]))
        self.assertIn("table live.orders exists already", self.migrate(status=1))
        self.assertEqual(list(self.warehouse.datasets), ["live"])

    def test_yesterdays_table_cannot_pass_for_todays_load(self):
        self.migrate()
        yesterdays = self.staged("orders")
        self.program.expect(0, "discard")
        self.migrate()
        self.warehouse.tables[self.staging()]["orders"] = yesterdays
        self.assert_has_shop(self.staging())
        self.assertIn("no receipt for the table", self.program.expect(1, "verify"))

    def test_a_write_after_the_approval_stops_the_cutover(self):
        self.migrate()
        self.program.approve()
        self.staged("notes").write([["another"], *self.staged("notes").rows[1:]])
        self.assertIn("the target has changed", self.program.expect(4, "cutover"))
        self.assertEqual(self.live_names(), [])

    def test_a_write_during_the_cutover_undoes_it(self):
        self.migrate()
        self.program.approve()
        self.once(copies("notes"), lambda: self.staged("notes").write([["another"], *self.staged("notes").rows[1:]]))
        self.assertIn("the target has changed", self.program.expect(4, "cutover"))
        self.assertEqual(self.live_names(), [])

    def test_a_name_taken_during_the_cutover_undoes_it_and_is_left_alone(self):
        self.migrate()
        self.program.approve()
        other = Table([])
        self.once(copies("notes"), lambda: self.warehouse.add_table("live", "notes", other) and None)
        self.assertIn("The cutover is undone", self.program.expect(1, "cutover"))
        self.assertEqual(self.warehouse.tables["live"], {"notes": other})
        del self.warehouse.tables["live"]["notes"]
        self.program.expect(0, "cutover")
        self.assert_has_shop("live")

    def test_discarding_undoes_a_crashed_cutover_even_while_its_job_runs(self):
        self.migrate()
        self.program.approve()
        self.service.jobs.on_accept = lambda job: setattr(job, "delay", 25 if "notes" in str(job.configuration) else 1)
        self.once(copies("notes"), self.kill)
        self.program.expect(-9, "cutover")
        self.program.expect(0, "discard")
        self.assertEqual((self.service.jobs.running, self.warehouse.tables), ([], {"live": {}}))

    def test_what_is_written_to_a_half_promoted_table_is_not_dropped(self):
        self.migrate()
        self.program.approve()
        self.once(lambda request: b"CREATE VIEW live" in request.body, self.kill)
        self.program.expect(-9, "cutover")
        self.warehouse.table("live", "notes").write([["a new order"]])
        for command in ("cutover", "discard"):
            self.assertIn("live.notes was written to", self.program.expect(1, command))
        self.assertEqual(self.warehouse.table("live", "notes").rows, [["a new order"]])

    def test_a_new_dataset_opens_only_when_everything_is_in_it(self):
        self.assertIn("?location=", self.migrate(url=self.url("fresh"), status=2))
        self.program.expect(0, "discard")
        self.migrate(url=self.url("fresh", "&location=asia-south1"))

        def is_open(name):
            return any(entry["role"] == "READER" for entry in self.warehouse.datasets[name]["access"])

        seen = set()
        self.assertFalse(is_open(self.staging()))
        self.service.fault = lambda request: seen.add(
            len(self.live_names("fresh")) if "fresh" in self.warehouse.datasets and is_open("fresh") else 0)
        self.go_live()
        self.assertEqual(seen, {0, len(SHOP_OBJECTS)})
        self.assertEqual(self.warehouse.datasets["fresh"]["location"], "asia-south1")

    def test_rollback_asks_about_writes_and_keeps_them(self):
        self.migrate()
        self.go_live()
        self.assertEqual(self.live_names(), SHOP_OBJECTS)
        orders = self.warehouse.table("live", "orders")
        orders.write(orders.rows + [[999, 1, Decimal(5)]])
        self.assertIn("live.orders has been written to", self.program.expect(4, "rollback"))
        orders.settings["streamingBuffer"] = {"estimatedRows": "1"}
        self.assertIn("being streamed", self.program.expect(1, "rollback", "--accept-losses"))
        self.assertEqual(self.live_names(), SHOP_OBJECTS)
        del orders.settings["streamingBuffer"]
        self.program.expect(0, "rollback", "--accept-losses")
        self.assertEqual(self.live_names(), [])
        self.assertIn([999, 1, Decimal(5)], self.staged("orders").rows)

    def test_a_write_during_the_rollback_is_reported_and_guarded(self):
        self.migrate()
        self.go_live()
        self.once(lambda request: b"CREATE OR REPLACE TABLE" in request.body,
                  lambda: self.warehouse.table("live", "notes").write([["late"]]))
        self.assertIn("live.notes has been written to", self.program.expect(0, "rollback"))
        self.program.expect(4, "discard")
        self.assertEqual(self.staged("notes").rows, [["late"]])

    def test_a_denied_cutover_tells_of_what_a_crashed_one_left(self):
        self.migrate()
        self.program.approve()
        self.once(lambda request: b"CREATE VIEW live" in request.body, self.kill)
        self.program.expect(-9, "cutover")
        self.staged("notes").write(self.staged("notes").rows)
        self.assertIn("An earlier cutover did not finish", self.program.expect(4, "cutover"))
        self.program.expect(0, "verify")
        self.assertEqual(self.live_names(), [])

    def test_verification_names_damage_and_repair_mends_it(self):
        self.migrate()
        orders, notes = self.staged("orders"), self.staged("notes")
        orders.write([[7, 8, Decimal("0.5")] if row[0] == 7 else row for row in orders.rows if row[0] != 9])
        notes.write(notes.rows + notes.rows[:2] + [[""], [None]])
        said = self.program.expect(1, "verify")
        self.assertIn("key ID=7, column TOTAL: the source has 0.49 and the target 0.5", said)
        checks = {finding["check"] for finding in self.program.report()["findings"]}
        self.assertLessEqual({"counts", "values", "nulls", "empty_strings"}, checks)
        self.assertIn("SHOP.ORDERS: 1 row removed, 2 added", self.program.expect(0, "repair"))
        self.go_live()
        self.assert_has_shop("live")

    def test_a_changed_definition_fails_verification(self):
        self.migrate()
        del self.staged("orders").settings["tableConstraints"]
        del self.warehouse.tables[self.staging()]["spent"]
        said = self.program.expect(1, "verify")
        self.assertIn("its definition is not the one", said)
        self.assertIn("it has been dropped", said)

    def test_keys_that_the_source_breaks_are_found_by_query(self):
        self.program.write("export/CUSTOMERS.csv", "ID,NAME\n" + "".join(f"{i},same {i % 7}\n" for i in range(1, 30)))
        said = self.migrate("--skip-checks", status=1)
        self.assertIn("is not unique: 29 rows share a value", said)
        self.assertIn("finds no parent in SHOP.CUSTOMERS for 6 rows", said)

    def test_the_cap_on_bytes_billed_holds(self):
        self.service.jobs.engine.bytes_per_byte = 10**6
        self.assertIn("over the cap of 1.0 GB", self.migrate("--max-bytes-billed", "1GB", status=1))
        self.assertEqual(self.service.jobs.billed, 0)
        said = self.program.expect(0, "migrate", "--resume", "--max-bytes-billed", "9GB")
        estimate = float(said.split("billed for at most ")[1].split(" GB")[0]) * 1e9
        self.assertTrue(0.9 * estimate < self.service.jobs.billed < estimate + 5e7)
        self.assertEqual(len(self.loads()), len(SHOP_ROWS))

    def test_a_view_that_bigquery_refuses_is_a_warning(self):
        self.service.jobs.on_accept = lambda job: setattr(
            job, "doom", "invalidQuery" if "CREATE VIEW" in str(job.configuration) else None)
        self.migrate()
        self.assertIn("is left out, since the target refuses it", str(self.program.report()["findings"]))
        self.go_live()
        self.assertEqual(self.live_names(), SHOP_OBJECTS[:3])

    def test_a_dataset_that_is_unfit_is_refused_first(self):
        self.warehouse.read_only.add("live")
        self.warehouse.datasets["live"]["defaultPartitionExpirationMs"] = "86400000"
        self.warehouse.datasets["live"]["defaultTableExpirationMs"] = "86400000"
        said = self.migrate(status=1)
        self.assertIn("would drop old rows", said)
        self.assertIn("would delete the migrated ones", said)
        self.assertIn("bigquery.tables.create denied", said)

    def test_workers_share_the_load(self):
        leader = self.program.start(self.migration("--workers", 2, "--chunk-size", "1kB"))
        self.addCleanup(leader.kill)
        next(line for line in leader.stderr if "wants `landfall worker`" in line)
        flags = ["--source", "export", "--target", self.url(), "--target-credentials", f"file:{self.key}"]
        workers = [self.program.start(["worker", "--index", index, "--workspace", "none", *flags]) for index in (0, 1)]
        for process in (*workers, leader):
            said = process.communicate()
            self.assertEqual(process.returncode, 0, said)
        self.assert_has_shop(self.staging())

    def test_slices_of_a_large_table_hold_each_row_once(self):
        self.migrate()
        self.staged("orders").row_bytes = 1 << 20
        self.service.rows_per_page = 11
        self.program.expect(0, "verify")


class Partitions(Trial):
    def test_a_partitioned_table_is_loaded_in_few_chunks(self):
        days = (datetime.date(2020, 1, 1) + datetime.timedelta(i % 900) for i in range(20_000))
        self.export("CREATE TABLE t (day DATE) PARTITION BY RANGE (day) (PARTITION p VALUES LESS THAN (MAXVALUE));",
                    T="DAY\n" + "".join(f"{day} 10:00:00\n" for day in days))
        self.service.jobs.loader.daily_quota = 0
        self.assertIn("once the quota has refilled", self.migrate("--chunk-size", "1kB", "--skip-checks", status=1))
        (job, *_) = self.loads().values()
        self.assertEqual(job.failure, "quotaExceeded")
        self.assertGreater(job.size, 20_000 / 50 * 8)

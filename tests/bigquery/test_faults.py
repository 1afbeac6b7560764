# mypy: ignore-errors
"""Kills and faults of the service lose and double nothing."""

import collections
import random

from stand_in.server import REFUSALS
from trial import Trial

SEEDS = 5
KILLS = {"migrate": 6, "cutover": 2, "rollback": 2}  # for each seed


class Faults(Trial):
    def setUp(self):
        super().setUp()
        self.export_shop()

    def suffer(self, chance, arguments, kills, seen):
        """Runs a command to its end, through this many kills and whatever else the seed brings."""
        def fault(request):
            writes = request.method != "GET" and request.path != "/token"
            state["left"] -= 1 if writes else 0.1
            if state["left"] <= 0 and not state["killed"]:
                state["killed"] = True
                return self.kill(chance.choice(["lose request", "lose reply"]))
            if chance.random() > (0.15 if writes else 0.02):
                return None
            kind = chance.choice([*REFUSALS, "lose request", "lose reply", "lose reply", "keep half", "expire"])
            seen[kind] += 1
            return self.service.tokens.expire_all() if kind == "expire" else kind

        def on_accept(job):
            job.delay = chance.choice([1, 1, 1, 2, 6])
            if "query" in job.configuration and chance.random() < 0.1:
                job.doom = chance.choice(["backendError", "jobRateLimitExceeded"])
                seen["failed job"] += 1

        self.service.fault, self.service.jobs.on_accept = fault, on_accept
        for kill in range(kills + 1):
            state = {"left": chance.uniform(2, 10 if kills > 2 else 5.5) if kill < kills else 1e9, "killed": False}
            self.program.expect(-9 if kill < kills else 0, *arguments)
            seen["kill"] += state["killed"]

    def test_fifty_seeded_kills(self):
        seen = collections.Counter()
        for seed in range(SEEDS):
            with self.subTest(seed=seed):
                self.setUp()
                chance = random.Random(seed)
                self.suffer(chance, self.migration("--resume", "--chunk-size", "1kB"), KILLS["migrate"], seen)
                self.assert_has_shop(self.staging())
                self.program.approve()
                self.suffer(chance, ["cutover"], KILLS["cutover"], seen)
                self.assert_has_shop("live")
                self.assertEqual(self.service.select("SELECT COUNT(*) FROM live.spent"), [(30,)])
                self.suffer(chance, ["rollback"], KILLS["rollback"], seen)
                self.assertEqual(self.live_names(), [])
                self.assert_has_shop(self.staging())
        self.assertEqual(seen.pop("kill"), 50)
        self.assertGreaterEqual(seen.total(), 50)

    def test_a_job_that_outlives_its_process_is_not_repeated(self):
        def uploads_customers(request):
            return b'"name":"name"' in request.body

        def hold(job):
            job.delay = 1e9 if b'"name":"name"' in (job.content or b"") else 1

        self.service.jobs.on_accept = hold
        self.once(uploads_customers, self.kill)
        self.migrate("--skip-checks", status=-9)
        (held,) = (job for job in self.service.jobs.running if job.delay > 1)
        held.hidden = 2  # so the next process uploads again, meets 409, and then still cannot find the job
        self.once(uploads_customers, lambda: setattr(held, "delay", 1))
        self.program.expect(0, "migrate", "--resume")
        self.assertIn(409, [status for method, _, status in self.service.log if method == "PUT"])
        self.assert_has_shop(self.staging())

    def test_a_job_that_is_done_with_an_error_is_a_failure(self):
        self.service.jobs.on_accept = lambda job: setattr(job, "doom", "invalid"
                                                          if job in self.loads().values() else None)
        self.assertIn("failed, invalid", self.migrate(status=1))
        self.assertFalse([name for name in self.warehouse.tables[self.staging()] if "receipt" in name])
        self.service.jobs.on_accept = lambda job: None
        self.program.expect(0, "migrate", "--resume")
        self.assertTrue(any(name.endswith("_1") for name in self.loads()))
        self.assert_has_shop(self.staging())

    def test_a_dropped_upload_and_a_failed_job_are_made_again(self):
        self.once(lambda request: b"customer 30" in request.body and b'"name":"id"' in request.body,
                  lambda: "drop upload")
        dooms = iter(["backendError"])
        self.service.jobs.on_accept = lambda job: setattr(job, "doom", next(dooms, None)
                                                          if job in self.loads().values() else None)
        self.migrate("--skip-checks")
        self.assertEqual([job.failure for job in self.loads().values() if job.failure], ["backendError"])
        self.assertIn(404, [status for method, _, status in self.service.log if method == "PUT"])
        self.assert_has_shop(self.staging())

    def test_loads_keep_within_a_tables_rate_limit(self):
        self.export("CREATE TABLE notes (note VARCHAR2(40));", NOTES="NOTE\n" + "nineteen characters\n" * 340)
        for name in ("CUSTOMERS", "ORDERS"):
            (self.program.folder / f"export/{name}.csv").unlink()
        self.service.jobs.loader.limits_rate = True
        self.migrate("--chunk-size", "1kB")
        self.assertGreater(len(self.loads()), 5)
        self.assertEqual({job.failure for job in self.loads().values()}, {None})


class Uploads(Trial):
    def test_a_long_upload_goes_on_from_what_is_stored(self):
        rows = [[i, f"{i:07}" * 70_000] for i in range(40)]
        self.export("CREATE TABLE t (id NUMBER(9), body CLOB);",
                    T="ID,BODY\n" + "".join(f"{i},{body}\n" for i, body in rows))
        faults = iter(["keep half", "503", "lose reply", "lose request", "keep half", "403"])
        self.service.fault = lambda request: next(faults, None) if len(request.body) > 1 << 20 else None
        self.service.rows_per_page = 10
        self.migrate("--skip-checks")
        self.assertIsNone(next(faults, None))
        self.assertEqual((len(self.loads()), sorted(self.staged("t").rows)), (1, rows))

#!/usr/bin/env python3
"""Times `landfall migrate` from a live database beside the usual tools, each into a fresh database."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

sys.path.insert(0, str(Path(__file__).parents[1] / "load"))
from run import landfall, latest_report, psql, stock_server  # noqa: E402

HERE = Path(__file__).parent
LOB_ROWS = 200_000


@dataclass(frozen=True)
class Migration:
    whole: float
    copy: float  # all but the verification
    load: float  # the rows alone
    peak_mb: float


class Bench:
    def __init__(self, program: Path, rows: int, rounds: int, server: str) -> None:
        self.program = program
        self.rows = rows
        self.rounds = rounds
        self.socket_folder = parse_qs(urlsplit(server).query)["host"][0]
        self.admin = f"postgresql://postgres@/postgres?host={self.socket_folder}"
        self.target = f"postgresql://bench@/target?host={self.socket_folder}"

    @contextmanager
    def fresh_target(self, rows: int) -> Iterator[Path]:
        """Gives a scratch folder, and afterwards checks that all the rows are there."""
        psql(self.admin, "CREATE DATABASE target OWNER bench", "CHECKPOINT")
        os.sync()
        with tempfile.TemporaryDirectory() as scratch:
            yield Path(scratch)
        psql(self.target, f"""DO $$
            DECLARE arrived bigint;
            BEGIN
              EXECUTE (SELECT 'SELECT count(*) FROM ' || oid::regclass FROM pg_class WHERE relname = 'orders')
                INTO arrived;
              ASSERT arrived = {rows}, format('%s rows arrived', arrived);
            END $$""")
        psql(self.admin, "DROP DATABASE target WITH (FORCE)")

    def migrate(self, source: str, rows: int) -> Migration:
        with self.fresh_target(rows) as workspace:
            whole, peak_mb = landfall(self.program, "migrate", "--source", source, "--target", self.target,
                                      "--workspace", workspace)
            report = json.loads(latest_report(workspace).read_text())
        return Migration(whole, whole - report["verification_seconds"], report["load"]["seconds"], peak_mb)

    def peer(self, command: Callable[[Path], list[str]]) -> float:
        with self.fresh_target(self.rows) as scratch:
            start = time.perf_counter()
            done = subprocess.run(command(scratch), cwd=scratch, capture_output=True, text=True)
            seconds = time.perf_counter() - start
            if done.returncode != 0:
                raise SystemExit(done.stdout + done.stderr)
        return seconds

    def race(self, source: str, peers: dict[str, Callable[[Path], list[str]]]) -> tuple[Migration, float]:
        """Prints each median, and returns landfall's and the fastest peer's."""
        ours: list[Migration] = []
        theirs: dict[str, list[float]] = {name: [] for name in peers}
        for _ in range(self.rounds):
            for name, command in peers.items():
                theirs[name].append(self.peer(command))
            ours.append(self.migrate(source, self.rows))
        for name, times in theirs.items():
            print(f"  {name:26}{statistics.median(times):6.1f} s")
        middle = median_of(ours)
        print(f"  {'landfall, verified':26}{middle.whole:6.1f} s   {middle.peak_mb:.0f} MB at the peak")
        print(f"  {'less the verification':26}{middle.copy:6.1f} s   of which the rows take {middle.load:.1f} s")
        return middle, min(statistics.median(times) for times in theirs.values())


def median_of(migrations: list[Migration]) -> Migration:
    return sorted(migrations, key=lambda one: one.whole)[len(migrations) // 2]


def fill(url: str, script: str, rows: int) -> None:
    subprocess.run(["psql", "-Xq", "--set=ON_ERROR_STOP=1", f"--set=rows={rows}", f"--file={HERE / script}", url],
                   check=True)


def from_postgres(bench: Bench) -> None:
    with stock_server() as source:
        fill(source.url, "postgres.sql", bench.rows)
        print(f"PostgreSQL to PostgreSQL, {bench.rows:,} rows with three indexes")
        jobs = str(os.cpu_count())
        ours, best = bench.race(source.url, {
            "pg_dump | psql": lambda _: ["bash", "-o", "pipefail", "-c",
                                         'pg_dump "$0" | psql -Xq --set=ON_ERROR_STOP=1 "$1"', source.url,
                                         bench.target],
            "pgcopydb": lambda scratch: ["pgcopydb", "clone", "--source", source.url, "--target", bench.target,
                                         "--dir", str(scratch / "work"), "--table-jobs", jobs, "--index-jobs", jobs,
                                         "--split-tables-larger-than", "64MB"],
        })
    print(f"  the copy is {best / ours.copy:.2f}x as fast as the faster peer (goal: 1.5 or more)")
    print(f"  verified, it is {best / ours.whole:.2f}x as fast (goal: 1 or more)", flush=True)


@contextmanager
def mariadb_server(*more: str) -> Iterator[str]:
    """As it is installed, but for a buffer pool that holds the table. Gives its socket."""
    with tempfile.TemporaryDirectory() as folder:
        options = ["--no-defaults", f"--datadir={folder}/data", *(["--user=root"] if os.geteuid() == 0 else [])]
        subprocess.run(["mariadb-install-db", *options, "--auth-root-authentication-method=normal"],
                       check=True, capture_output=True)
        socket = f"{folder}/socket"
        with subprocess.Popen(["/usr/sbin/mariadbd", *options, f"--socket={socket}", "--skip-networking",
                               "--innodb-buffer-pool-size=2G", *more], stderr=subprocess.DEVNULL) as server:
            try:
                while server.poll() is None and not Path(socket).exists():
                    time.sleep(0.1)
                yield socket
            finally:
                server.kill()


def from_mariadb(bench: Bench) -> None:
    with mariadb_server() as socket:
        subprocess.run(["mariadb", "--no-defaults", f"--socket={socket}", "--user=root"], check=True, text=True,
                       input=(HERE / "mariadb.sql").read_text().replace(":rows", str(bench.rows)),
                       stdout=subprocess.DEVNULL)
        print(f"MariaDB to PostgreSQL, {bench.rows:,} rows with three indexes")
        ours, best = bench.race(f"mysql://root@/shop?socket={socket}", {
            "pgloader": lambda scratch: ["pgloader", "--root-dir", f"{scratch}/", f"mysql://root@unix:{socket}:/shop",
                                         f"postgresql://bench@unix:{bench.socket_folder}:5432/target"],
        })
    print(f"  verified, it is {best / ours.whole:.2f}x as fast (goal: 5 or more)", flush=True)


def with_lobs(bench: Bench) -> None:
    print("PostgreSQL to PostgreSQL with a key alone, in bytes of binary COPY")
    rates: list[tuple[float, float]] = []
    for name, script, rows in (("plain rows", "plain.sql", bench.rows), ("rows with 2 kB LOBs", "lobs.sql", LOB_ROWS)):
        with stock_server() as source, tempfile.NamedTemporaryFile() as sample:
            fill(source.url, script, rows)
            psql(source.url, f"\\copy orders TO '{sample.name}' (FORMAT binary)")
            megabytes = Path(sample.name).stat().st_size / 1e6
            ours = median_of([bench.migrate(source.url, rows) for _ in range(bench.rounds)])
        rates.append((megabytes / ours.load, megabytes / ours.whole))
        print(f"  {rows:9,} {name:20}{megabytes:5.0f} MB: loaded at {rates[-1][0]:.0f} MB/s, "
              f"migrated and verified at {rates[-1][1]:.0f} MB/s")
    print(f"  LOBs load at {rates[1][0] / rates[0][0]:.2f}x and migrate at {rates[1][1] / rates[0][1]:.2f}x "
          "the rate of plain rows (goal: 0.5 or more)", flush=True)


def main() -> None:
    cases = {"postgres": from_postgres, "mariadb": from_mariadb, "lobs": with_lobs}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--case", action="append", choices=cases, help="the default is all of them")
    parser.add_argument("--program", type=Path, default=HERE.parents[1] / "build/landfall")
    parser.add_argument("--rows", type=int, default=3_000_000)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with stock_server() as server:
        bench = Bench(options.program.resolve(), options.rows, options.rounds, server.url)
        for name in options.case or cases:
            cases[name](bench)


if __name__ == "__main__":
    main()

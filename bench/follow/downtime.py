#!/usr/bin/env python3
"""Times `landfall follow`: changed rows a second, and the downtime from the last write to a finished cutover."""

import argparse
import json
import os
import pty
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

sys.path[:0] = [str(Path(__file__).parents[1] / folder) for folder in ("load", "live")]
from compare import mariadb_server  # noqa: E402
from run import landfall, stock_server  # noqa: E402

ROWS_IN_TRANSACTION = 1000
TRAFFIC_SECONDS = 5
CHECKSUM = "SELECT count(*), sum(abalance), sum(abalance * (aid % 1009)) FROM {}pgbench_accounts"

MARIADB_TABLES = """
CREATE DATABASE bench; USE bench;
CREATE TABLE pgbench_accounts (aid int PRIMARY KEY, bid int, abalance int, filler char(84));
CREATE TABLE pgbench_history (aid int, delta int);
INSERT INTO pgbench_accounts SELECT seq, 1, 0, '' FROM seq_1_to_{rows};
"""

MARIADB_TRAFFIC = """DELIMITER //
BEGIN NOT ATOMIC
  DECLARE ending datetime(6) DEFAULT SYSDATE(6) + INTERVAL {seconds} SECOND;
  WHILE SYSDATE(6) < ending DO
    SET @aid = 1 + FLOOR(RAND() * {rows});
    START TRANSACTION;
    UPDATE bench.pgbench_accounts SET abalance = abalance + 7 WHERE aid = @aid;
    INSERT INTO bench.pgbench_history VALUES (@aid, 7);
    COMMIT;
  END WHILE;
END//
"""


@dataclass(frozen=True)
class Source:
    url: str
    prefix: str  # of a table's name, at both ends
    run: Callable[[str], str]
    traffic: Callable[[], object]


def output_of(command: list[str | Path], script: str = "") -> str:
    return subprocess.run(command, input=script, check=True, text=True, stdout=subprocess.PIPE).stdout


def ask_postgres(url: str, script: str) -> str:
    return output_of(["psql", "-XqAt", "--field-separator=\t", "--set=ON_ERROR_STOP=1", url], script)


@contextmanager
def postgres_source(rows: int) -> Iterator[Source]:
    with stock_server("-c wal_level=logical") as server:
        url = server.url.replace("bench@", "postgres@")
        subprocess.run(["pgbench", "-i", "-q", f"--scale={rows // 100_000}", url], check=True, capture_output=True)
        yield Source(url, "", lambda script: ask_postgres(url, script),
                     lambda: output_of(["pgbench", "-n", "--client=2", f"--time={TRAFFIC_SECONDS}", url]))


@contextmanager
def mariadb_source(rows: int) -> Iterator[Source]:
    with mariadb_server("--log-bin=log", "--server-id=1", "--binlog-format=ROW") as socket:
        def run(script: str) -> str:
            return output_of(["mariadb", "--no-defaults", f"--socket={socket}", "--user=root", "-N"], script)

        run(MARIADB_TABLES.format(rows=rows))
        yield Source(f"mysql://root@/bench?socket={socket}", "bench.", run,
                     lambda: run(MARIADB_TRAFFIC.format(rows=rows, seconds=TRAFFIC_SECONDS)))


def scattered_updates(prefix: str, rows: int, changed: int) -> str:
    """Each row is changed once, and each transaction is spread over the whole table."""
    keys = range(1, rows + 1, rows // changed)[:changed]
    count = -(-changed // ROWS_IN_TRANSACTION)
    lists = (",".join(map(str, keys[first::count])) for first in range(count))
    return "".join(f"UPDATE {prefix}pgbench_accounts SET abalance = abalance + 1 WHERE aid IN ({part});\n"
                   for part in lists)


def approve(program: Path, workspace: str, run: str) -> None:
    ours, theirs = pty.openpty()
    with subprocess.Popen([program, "approve", "--workspace", workspace],
                          stdin=theirs, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        try:
            while b"Type the run's id" not in shown:
                shown += os.read(ours, 65536)
            os.write(ours, run.encode() + b"\n")
            while True:
                shown += os.read(ours, 65536)
        except OSError:  # it has ended
            os.close(ours)
    if process.returncode != 0:
        raise SystemExit(shown.decode())


def measure(program: Path, source: Source, rows: int, changed: int) -> None:
    with stock_server() as target, tempfile.TemporaryDirectory() as workspace:
        place = ("--workspace", workspace)
        source.run(output_of([program, "follow", "--script", "--source", source.url, *place]))
        landfall(program, "migrate", "--follow", "--skip-checks", "--source", source.url, *target.flags, *place)
        run = json.loads(output_of([program, "status", "--json", *place]))["run"]
        for item in json.loads(output_of([program, "accept", "--json", *place]))["items"]:
            landfall(program, "accept", item["name"], *place)

        source.run(scattered_updates(source.prefix, rows, changed))
        seconds, peak_mb = landfall(program, "follow", "--until-quiet", *place)
        print(f"  {changed:,} changed rows in {seconds:.1f} s: {changed / seconds:,.0f} a second "
              f"(goal: 20,000 or more), {peak_mb:.0f} MB at the peak", flush=True)

        with subprocess.Popen([program, "follow", *place], stdout=subprocess.DEVNULL) as follower:
            try:
                source.traffic()
                last_write = time.perf_counter()
                approve(program, workspace, run)
                approved = time.perf_counter()
                landfall(program, "cutover", *place)
                live = time.perf_counter()
            finally:
                follower.terminate()
        print(f"  {live - last_write:.1f} s from the last write to a finished cutover (goal: under 5), "
              f"of which {approved - last_write:.1f} s until the approval")
        query = CHECKSUM.format(source.prefix)
        if source.run(query) != ask_postgres(target.url, query):
            raise SystemExit("the target differs from the source")


def main() -> None:
    sources = {"postgres": postgres_source, "mariadb": mariadb_source}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--source", choices=sources, default="postgres")
    parser.add_argument("--program", type=Path, default=Path(__file__).parents[2] / "build/landfall")
    parser.add_argument("--rows", type=int, default=1_000_000, help="a multiple of 100,000")
    parser.add_argument("--changed", type=int, default=200_000)
    options = parser.parse_args()
    with sources[options.source](options.rows) as source:
        print(f"From {options.source}, with {options.rows:,} rows")
        measure(options.program.resolve(), source, options.rows, min(options.changed, options.rows))


if __name__ == "__main__":
    main()

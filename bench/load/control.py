#!/usr/bin/env python3
"""Times the control plane: its share of a large migration, and `status` among many stored runs."""

import argparse
import sqlite3
import statistics
import tempfile
from contextlib import closing
from pathlib import Path

import generate
from run import landfall, private_server


def store_more_runs(workspace: Path, count: int) -> None:
    """Adds earlier runs, each with the events and evidence of the latest."""
    with closing(sqlite3.connect(workspace / "state.db")) as store, store:
        (latest,) = store.execute("SELECT id FROM runs ORDER BY number DESC").fetchone()
        for number in range(1, count + 1):
            names = {"number": -number, "id": f"old{number}", "latest": latest}
            store.execute("INSERT INTO runs (number, id, state, requester, started, source, target) "
                          "SELECT :number, :id, 'DISCARDED', requester, started, source, target "
                          "FROM runs WHERE id = :latest", names)
            store.execute("INSERT INTO events (run, time, state, actor) "
                          "SELECT :id, time, state, actor FROM events WHERE run = :latest", names)
            store.execute("INSERT INTO evidence SELECT :id, name, body FROM evidence WHERE run = :latest", names)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path(__file__).parents[2] / "build/landfall")
    parser.add_argument("--rows", type=int, default=3_000_000)
    parser.add_argument("--runs", type=int, default=10_000)
    parser.add_argument("--keep-data", type=Path, help="a folder that keeps the generated export between runs")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryDirectory() as folder:
        workspace = Path(folder)

        def migrate(rows: int) -> float:
            export = generate.write_export((options.keep_data or Path(scratch)) / str(rows), rows).parent
            seconds, _ = landfall(options.program, "migrate", "--source", export, "--workspace", workspace)
            landfall(options.program, "discard", "--workspace", workspace)
            return seconds

        with private_server(options.program, workspace):
            # The control plane does the same for one row as for millions, so that whole migration bounds its cost.
            bound = statistics.median(migrate(1) for _ in range(5))
            whole = migrate(options.rows)
        print(f"migrate, {options.rows:,} rows  {whole:6.2f} s")
        print(f"migrate, 1 row  {bound:6.3f} s, so the control plane is at most {bound / whole:.1%} (goal: under 2%)")
        store_more_runs(workspace, options.runs)
        times = [landfall(options.program, "status", "--workspace", workspace)[0] for _ in range(21)]
        print(f"status among {options.runs:,} runs  {statistics.median(times) * 1000:.0f} ms (goal: under 50)")


if __name__ == "__main__":
    main()

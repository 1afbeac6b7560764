#!/usr/bin/env python3
"""Times a verified `landfall migrate` beside psql's \\copy and the same indexes, on one server."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import generate

TABLE = "landfall_bench_baseline"


@dataclass(frozen=True)
class Server:
    name: str
    url: str
    flags: list[str]  # that make landfall use it


@dataclass(frozen=True)
class Round:
    copy: float
    indexes: float
    load: float
    migrate: float
    peak_mb: float


def psql(url: str, *commands: str) -> float:
    """Returns the seconds that the commands took."""
    start = time.perf_counter()
    subprocess.run(["psql", "-Xq", "--set=ON_ERROR_STOP=1", url, *(f"--command={c}" for c in commands)], check=True)
    return time.perf_counter() - start


def landfall(program: Path, *arguments: str | Path) -> tuple[float, float]:
    """Returns the seconds and the peak megabytes of one command."""
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        process = subprocess.Popen([program, *arguments], stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status != 0:
            output.seek(0)
            raise SystemExit(output.read())
    return seconds, usage.ru_maxrss / 1024


def latest_report(workspace: Path) -> Path:
    return max(workspace.glob("runs/*/report.json"), key=lambda path: path.stat().st_mtime)


@contextmanager
def stock_server(options: str = "") -> Iterator[Server]:
    """PostgreSQL as initdb leaves it, used by an ordinary owner."""
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
    user = "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        def run(program: str, *arguments: str) -> None:
            subprocess.run([programs / program, "-D", f"{folder}/data", *arguments],
                           user=user, cwd="/", check=True, stdout=subprocess.DEVNULL)

        if user:
            shutil.chown(folder, user)
        run("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C.UTF-8", "--no-sync")
        run("pg_ctl", "start", f"--log={folder}/log", f"--options=-k {folder} -h '' -p 5432 {options}")
        try:
            place = f"host={folder}&port=5432"
            psql(f"postgresql://postgres@/postgres?{place}",
                 "CREATE ROLE bench LOGIN", "CREATE DATABASE bench OWNER bench")
            url = f"postgresql://bench@/bench?{place}"
            yield Server("stock server", url, ["--target", url])
        finally:
            run("pg_ctl", "stop", "--mode=immediate")


@contextmanager
def private_server(program: Path, workspace: Path) -> Iterator[Server]:
    """Started by a tiny migration, so that psql and landfall both find it running."""
    try:
        with tempfile.TemporaryDirectory() as export:
            generate.write_export(Path(export), 1)
            landfall(program, "migrate", "--source", export, "--workspace", workspace)
            url = json.loads(latest_report(workspace).read_text())["target"]
            landfall(program, "discard", "--workspace", workspace)
        yield Server("private server", url, [])
    finally:
        landfall(program, "stop", "--workspace", workspace)


def measure(program: Path, server: Server, data: Path, workspace: Path) -> Round:
    psql(server.url, generate.POSTGRES_TABLE.format(table=TABLE))
    try:
        os.sync()
        file = str(data).replace("'", "''")
        copy = psql(server.url, f"\\copy {TABLE} FROM '{file}' (FORMAT csv, HEADER)")
        indexes = psql(server.url, *(index.format(table=TABLE) for index in generate.POSTGRES_INDEXES))
    finally:
        psql(server.url, f"DROP TABLE {TABLE}")
    os.sync()
    migrate, peak_mb = landfall(program, "migrate", "--source", data.parent, "--workspace", workspace, *server.flags)
    load = json.loads(latest_report(workspace).read_text())["load"]["seconds"]
    landfall(program, "discard", "--workspace", workspace)
    return Round(copy, indexes, load, migrate, peak_mb)


def show(server: Server, rounds: list[Round]) -> None:
    def median(field: str) -> float:
        return float(statistics.median(getattr(one, field) for one in rounds))

    copy, indexes, load, migrate = map(median, ("copy", "indexes", "load", "migrate"))
    print(f"{server.name}, median of {len(rounds)}")
    print(f"  psql \\copy            {copy:6.2f} s")
    print(f"  psql indexes          {indexes:6.2f} s")
    print(f"  landfall load         {load:6.2f} s   {copy / load:.2f}x as fast as \\copy (goal: 2 or more)")
    print(f"  landfall migrate      {migrate:6.2f} s   {migrate / (copy + indexes):.2f}x psql's (goal: 0.7 or less)")
    print(f"  landfall peak memory  {max(one.peak_mb for one in rounds):6.0f} MB  (goal: under 256)", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path(__file__).parents[2] / "build/landfall")
    parser.add_argument("--rows", type=int, default=3_000_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--keep-data", type=Path, help="a folder that keeps the generated export between runs")
    parser.add_argument("--server", action="append", help="private, stock or a URL; the default is the first two")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        data = generate.write_export((options.keep_data or Path(scratch)) / str(options.rows), options.rows)
        print(f"{options.rows:,} rows, {data.stat().st_size / 1e6:.0f} MB of CSV, {os.cpu_count()} cores")
        for choice in options.server or ["private", "stock"]:
            with ExitStack() as stack:
                workspace = Path(stack.enter_context(tempfile.TemporaryDirectory()))
                if choice == "private":
                    server = stack.enter_context(private_server(options.program, workspace))
                elif choice == "stock":
                    server = stack.enter_context(stock_server())
                else:
                    server = Server("your server", choice, ["--target", choice])
                show(server, [measure(options.program, server, data, workspace) for _ in range(options.rounds)])


if __name__ == "__main__":
    main()

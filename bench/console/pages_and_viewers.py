#!/usr/bin/env python3
"""Times the console: every page of a large estate, or a load with and without viewers."""

import argparse
import http.client
import json
import re
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

sys.path.insert(0, str(Path(__file__).parents[1] / "load"))
import generate  # noqa: E402

ESTATE = "/estates/default/"
API = "/api/v1" + ESTATE
OBJECTS_A_TABLE = 20


def landfall(program: Path, folder: Path, *words: str) -> Any:
    ended = subprocess.run([program, *words, "--json"], cwd=folder, capture_output=True, text=True)
    if ended.returncode != 0:
        raise SystemExit(ended.stdout)
    return json.loads(ended.stdout)


class Browser:
    """One signed-in person."""

    def __init__(self, program: Path, folder: Path) -> None:
        link = urlsplit(landfall(program, folder, "token", "link")["sign_in"])
        self.host = link.netloc
        self.headers = {"Origin": f"http://{self.host}"}
        self.headers["Cookie"] = self.open(f"{link.path}?{link.query}").headers["Set-Cookie"].split(";")[0]
        self.headers["Landfall-CSRF"] = re.findall(r'name="csrf" value="(\w+)"', self.page("/"))[0]

    def open(self, path: str, method: str = "GET") -> http.client.HTTPResponse:
        connection = http.client.HTTPConnection(self.host)
        connection.request(method, path, headers=self.headers)
        response = connection.getresponse()
        if response.status >= 400:
            raise SystemExit(f"{path}: {response.status} {response.read().decode()}")
        return response

    def page(self, path: str) -> str:
        return self.open(path).read().decode()

    def call(self, operation: str) -> Any:
        response = self.open(API + operation, "POST")
        while response.status == 202:
            response = self.open(response.headers["Location"])
        return json.load(response)

    def watch(self, leave: threading.Event, views: list[int]) -> None:
        """Does on the Run page what its script does."""
        while not leave.is_set():
            events = re.findall(r'data-events="([^"]+)"', self.page(ESTATE + "run"))[0]
            with self.open(events) as stream:
                for line in stream:
                    if line == b"event: view\n":
                        views.append(1)
                    if leave.is_set() or line == b"event: moved\n":
                        break


@contextmanager
def console(program: Path, folder: Path) -> Iterator[None]:
    with subprocess.Popen([program, "serve", "--port", "0"], cwd=folder, stderr=subprocess.PIPE) as server:
        try:
            assert server.stderr is not None
            server.stderr.readline()
            yield
        finally:
            server.send_signal(signal.SIGINT)
            server.wait()
            landfall(program, folder, "stop")


def write_large_estate(export: Path, objects: int) -> None:
    """Each table has 20 rows, 9 views and 10 functions, and one function in 50 is refused."""
    export.mkdir()
    script = []
    for table in range(max(1, objects // OBJECTS_A_TABLE)):
        script.append(f"CREATE TABLE t{table} (id NUMBER(9) PRIMARY KEY, email VARCHAR2(60), amount NUMBER(9,2));")
        rows = "".join(f"{row},person{row}@example.com,{row}.5\n" for row in range(20))
        (export / f"T{table}.csv").write_text("ID,EMAIL,AMOUNT\n" + rows)
        for view in range(9):
            script.append(f"CREATE VIEW v{table}_{view} AS SELECT a.id, b.amount FROM t{table} a "
                          f"JOIN t{table // 2} b ON a.id = b.id WHERE a.amount > {view};")
        for function in range(10):
            pragma = "PRAGMA AUTONOMOUS_TRANSACTION;" if function == 0 and table % 5 == 0 else ""
            script.append(f"CREATE FUNCTION f{table}_{function}(p NUMBER) RETURN NUMBER IS n NUMBER; {pragma}\nBEGIN\n"
                          f"  SELECT NVL(SUM(amount), 0) INTO n FROM v{table}_{function % 9} WHERE id > p;\n"
                          "  RETURN n;\nEND;\n/")
    (export / "schema.sql").write_text("\n".join(script) + "\n")


def time_pages(program: Path, folder: Path, options: argparse.Namespace) -> None:
    write_large_estate(folder / "export", options.objects)
    with console(program, folder):
        browser = Browser(program, folder)
        print(f"{browser.call('assess')['summary']['objects']:,} objects")
        browser.call("migrate")
        browser.call("console/convert")
        first_object = json.loads(browser.page(API + "console/code"))["items"][0]["id"]
        pages = ["assessment", "assessment/objects", "assessment/objects?search=9&page=7", "assessment/risk",
                 "assessment/lineage", "assessment/lineage?focus=1&depth=3", "assessment/lineage?search=v1",
                 "assessment/plan", "run", "review", f"review/object?id={first_object}", "review/drafts",
                 "review/application", "verification", "verification/table?name=T0", "verification/types",
                 "approvals", "governance", "governance/audit", "governance/registry", "governance/incidents",
                 "governance/letters", "governance/evaluations", "governance/assistant"]
        print(f"{'ms':56}{'first':>7}{'median':>8}{'worst':>7}")
        medians = []
        for path in ["/", "/onboarding", *(ESTATE + page for page in pages)]:
            times = []
            for _ in range(options.rounds + 1):
                start = time.perf_counter()
                if not browser.page(path).endswith("</html>\n"):
                    raise SystemExit(f"{path} gave no page")
                times.append(1000 * (time.perf_counter() - start))
            medians.append(statistics.median(times[1:]))
            print(f"{path:56}{times[0]:7.0f}{medians[-1]:8.0f}{max(times[1:]):7.0f}")
        print(f"slowest median: {max(medians):.0f} ms (goal: under 100)")


def watched_migration(operator: Browser, viewers: list[Browser]) -> tuple[float, float, int]:
    """Returns the seconds of the load and of the whole run, and the updates that were received."""
    leave = threading.Event()
    views: list[int] = []
    threads = [threading.Thread(target=viewer.watch, args=(leave, views)) for viewer in viewers]
    for thread in threads:
        thread.start()
    time.sleep(1)
    start = time.perf_counter()
    operator.call("migrate")
    whole = time.perf_counter() - start
    leave.set()
    for thread in threads:
        thread.join()
    load = json.loads(operator.page(API + "report"))["load"]["seconds"]
    operator.call("discard")
    return load, whole, len(views)


def time_viewers(program: Path, folder: Path, options: argparse.Namespace) -> None:
    generate.write_export(folder / "export", options.rows)
    with console(program, folder):
        operator = Browser(program, folder)
        viewers = [Browser(program, folder) for _ in range(options.viewers)]
        watched_migration(operator, [])  # starts the private server
        pairs = [(watched_migration(operator, []), watched_migration(operator, viewers)) for _ in range(options.rounds)]
    print(f"{options.rows:,} rows, median of {options.rounds}; {sum(pair[1][2] for pair in pairs)} updates received")
    for index, name in enumerate(["load", "whole run"]):
        alone, watched = (statistics.median(pair[side][index] for pair in pairs) for side in (0, 1))
        print(f"  {name:10} {alone:6.2f} s alone, {watched:6.2f} s with {options.viewers} viewers: "
              f"{watched / alone - 1:+.1%}")
    print("goal: a load under 5% slower")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["pages", "viewers"])
    parser.add_argument("--program", type=Path, default=Path(__file__).parents[2] / "build/landfall")
    parser.add_argument("--objects", type=int, default=20_000)
    parser.add_argument("--rows", type=int, default=1_500_000)
    parser.add_argument("--viewers", type=int, default=50)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        folder.chmod(0o755)  # under root, the private server runs as another user
        (folder / "landfall.yaml").write_text("source: export\n")
        (time_pages if options.what == "pages" else time_viewers)(options.program.resolve(), folder, options)


if __name__ == "__main__":
    main()

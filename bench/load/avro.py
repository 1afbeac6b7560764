#!/usr/bin/env python3
"""Times CSV to Avro on one core, with the table of the load benchmark."""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
from pathlib import Path

import generate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="avro_bench, such as build/bench/avro/avro_bench")
    parser.add_argument("--rows", type=int, default=2_000_000)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as folder:
        megabytes = generate.write_export(Path(folder), options.rows).stat().st_size / 1e6
        rounds = [json.loads(subprocess.check_output([options.program, folder])) for _ in range(options.rounds)]
    if any(each["rows"] != options.rows for each in rounds):
        raise SystemExit("not every row was written")
    rates = [megabytes / each["seconds"] for each in rounds]
    print(f"{megabytes:.0f} MB of CSV to {rounds[0]['avro_bytes'] / 1e6:.0f} MB of Avro on one core: "
          f"{statistics.median(rates):.0f} MB/s (from {min(rates):.0f} to {max(rates):.0f}), "
          f"peak memory {max(each['peak_kb'] for each in rounds) * 1024 / 1e6:.0f} MB")


if __name__ == "__main__":
    main()

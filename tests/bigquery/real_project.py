# mypy: ignore-errors
"""For the owner of a Google Cloud project: takes the demo estate through the real BigQuery and removes it again."""

import argparse
import os
import tempfile
from pathlib import Path

from program import ROOT, Program


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url", help="bigquery://PROJECT/DATASET, of an empty dataset")
    parser.add_argument("credentials", help="as for --target-credentials")
    options = parser.parse_args()
    kind, _, subject = options.credentials.partition(":")
    credentials = f"file:{Path(subject).resolve()}" if kind == "file" else options.credentials
    program = Program(tempfile.mkdtemp(prefix="landfall-bigquery-"), dict(os.environ))
    print(f"If a step fails, `landfall rollback` or `landfall discard` in {program.folder} clears up.", flush=True)
    print(program.expect(0, "migrate", "--source", ROOT / "examples", "--target", options.url, "--target-credentials",
                         credentials, "--max-bytes-billed", "1GB"), flush=True)
    refused = [finding for finding in program.report()["findings"] if "the target refuses it" in finding["message"]]
    program.approve()
    cutover = program.expect(0, "cutover")
    print(cutover, program.expect(0, "rollback"), program.expect(0, "discard"), sep="\n")
    assert not refused and "not declared" not in cutover, f"BigQuery refused a view or a foreign key: {refused}"
    print("Passed.")


if __name__ == "__main__":
    main()

# mypy: ignore-errors
"""Runs the real program in a folder."""

import json
import os
import pty
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LANDFALL = os.environ.get("LANDFALL", str(ROOT / "build/landfall"))


class Program:
    def __init__(self, folder, environment):
        self.folder = Path(folder)
        self.environment = environment
        self.process = None  # the latest

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content, encoding="utf-8", newline="")
        return path

    def start(self, arguments, stream=subprocess.PIPE):
        self.process = subprocess.Popen([LANDFALL, *map(str, arguments)], cwd=self.folder, env=self.environment,
                                        stdin=subprocess.DEVNULL if stream == subprocess.PIPE else stream,
                                        stdout=stream, stderr=stream, text=True)
        return self.process

    def run(self, *arguments):
        """Returns the exit status and all that it said."""
        process = self.start(arguments)
        output, errors = process.communicate()
        return process.returncode, output + errors

    def expect(self, status, *arguments):
        actual, said = self.run(*arguments)
        assert actual == status, f"{arguments} ended with {actual}:\n{said}"
        return said

    def status(self):
        return json.loads(self.start(["status", "--json"]).communicate()[0])

    def report(self):
        return json.loads((self.folder / ".landfall/runs" / self.status()["run"] / "report.json").read_text())

    def approve(self):
        """Accepts whatever is left for review first."""
        items = json.loads(self.start(["accept", "--json"]).communicate()[0])["items"]
        if items:
            self.expect(0, "accept", *(item["name"] for item in items))
        run = self.status()["run"]
        keyboard, terminal = pty.openpty()
        process = self.start(["approve"], terminal)
        os.close(terminal)
        shown, answered = b"", False
        with os.fdopen(keyboard, "r+b", 0) as stream:
            try:
                while block := stream.read(4096):
                    shown += block
                    if not answered and b"Type the run's id" in shown:
                        answered = stream.write(f"{run}\n".encode())
            except OSError:
                pass  # the program has closed the terminal
        assert process.wait() == 0, shown.decode()

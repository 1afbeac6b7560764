#!/usr/bin/env python3
"""Times tool calls on the demo estate, and prints what each adds as rows of a Markdown table."""
import argparse
import http.client
import json
import re
import shlex
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any, Callable

DEMO = Path(__file__).resolve().parents[2] / "examples"
QUERY = "SELECT filing_number FROM filings WHERE filing_id = 7"
Send = Callable[[bytes], bytes]


def request(tool: str, arguments: dict[str, str]) -> bytes:
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
    return json.dumps(message).encode() + b"\n"


def call(send: Send, tool: str, arguments: dict[str, str], fails: bool = False) -> Any:
    result = json.loads(send(request(tool, arguments)))["result"]
    if result["isError"] != fails:
        raise SystemExit(f"{tool}: {result['content'][0]['text']}")
    return result["structuredContent"]


def milliseconds(send: Send, tool: str, arguments: dict[str, str], fails: bool, calls: int) -> list[float]:
    call(send, tool, arguments, fails)
    message = request(tool, arguments)
    times = []
    for _ in range(calls):
        start = time.perf_counter()
        send(message)
        times.append((time.perf_counter() - start) * 1000)
    return times


def over_stdio(server: "subprocess.Popen[bytes]") -> Send:
    def send(message: bytes) -> bytes:
        assert server.stdin and server.stdout
        server.stdin.write(message)
        server.stdin.flush()
        return server.stdout.readline()

    return send


def over_http(server: "subprocess.Popen[bytes]") -> Send:
    assert server.stderr
    port = int(re.findall(rb"127\.0\.0\.1:(\d+)", server.stderr.readline())[0])

    def send(message: bytes) -> bytes:
        connection = http.client.HTTPConnection("127.0.0.1", port)
        connection.request("POST", "/mcp", message, {"Content-Type": "application/json"})
        answer = connection.getresponse().read()
        connection.close()
        return answer

    return send


def query_alone(run: Any, calls: int) -> float:
    """The median that psql reports, on one connection."""
    path = ", ".join(schema["staging"] for schema in run["schemas"])
    script = f"SET search_path = {path};\n\\timing on\n" + f"{QUERY};\n" * calls
    output = subprocess.run([*shlex.split(run["client"]), "-X", "-v", "ON_ERROR_STOP=1"], input=script, text=True,
                            capture_output=True, check=True).stdout
    return statistics.median(float(taken) for taken in re.findall(r"Time: ([\d.]+) ms", output))


def report(send: Send, transport: str, calls: int) -> None:
    alone = query_alone(call(send, "migrate", {}), calls)
    kinds: list[tuple[str, str, dict[str, str], bool, float]] = [
        ("`status`, all of it", "status", {}, False, 0.0),
        ("A statement that the guard denies", "target_query", {"sql": "SELECT lo_create(0)"}, True, 0.0),
        ("`target_query` of one row by its key", "target_query", {"sql": QUERY}, False, alone),
    ]
    for label, tool, arguments, fails, own in kinds:
        added = statistics.median(milliseconds(send, tool, arguments, fails, calls)) - own
        print(f"| {label} | {transport} | {added:.2f} ms |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--calls", type=int, default=500)
    options = parser.parse_args()
    program = str(options.program.resolve())
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)  # under root, the private PostgreSQL runs as another user
        try:
            for transport in ("stdio", "HTTP"):
                flags = ["--port", "0", "--no-token"] if transport == "HTTP" else []
                with subprocess.Popen([program, "mcp", "--source", str(DEMO), *flags], cwd=folder,
                                      stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as server:
                    try:
                        report(over_http(server) if flags else over_stdio(server), transport, options.calls)
                    finally:
                        server.terminate()
        finally:
            subprocess.run([program, "stop"], cwd=folder, capture_output=True, check=False)


if __name__ == "__main__":
    main()

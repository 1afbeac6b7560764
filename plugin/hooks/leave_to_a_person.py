"""A PreToolUse hook. Exit status 2 blocks the call, and standard error tells the model why.

The server enforces policy on its own tools. This covers Claude Code's shell and file tools, which run with the user's
rights. It catches a model's mistake, and is no sandbox: a shell has too many ways to spell a command.
"""

import json
import re
import sys
from pathlib import Path

PERSONS_STEP = re.compile(r"\blandfall\b[^;&|\n]*\s['\"]?(approve|accept|reject|cutover|rollback|discard)(?![\w./-])")
WORKSPACE_IN_COMMAND = re.compile(r"\.landfall/(?!artifacts\b)")


def is_workspace(folder: Path) -> bool:
    return folder.name == ".landfall" or (folder / "audit.jsonl").exists() and (folder / "runs").is_dir()


def path_objection(path: Path, writes: bool) -> str | None:
    for folder in (path, *path.parents):
        if is_workspace(folder) and not path.is_relative_to(folder / "artifacts"):
            return "The workspace holds evidence and unmasked rows. Use landfall's tools."
        if writes and folder.name == "overrides":
            return "A person accepts an override. Use propose_rewrite."
    if writes and path.name == "landfall.yaml":
        return "The settings hold the estate's policy. Ask the user to change them."
    return None


def objection(tool: str, arguments: dict[str, object], folder: Path) -> str | None:
    if tool == "Bash":
        command = str(arguments["command"]).replace("\\\n", " ")
        if PERSONS_STEP.search(command):
            return "Only a person takes this step. Give the user the command."
        return path_objection(Path(".landfall"), False) if WORKSPACE_IN_COMMAND.search(command) else None
    named = arguments.get("file_path") or arguments.get("notebook_path") or arguments.get("path") or "."
    return path_objection((folder / str(named)).resolve(), tool not in ("Read", "Grep"))


def main() -> int:
    event = json.load(sys.stdin)
    reason = objection(event["tool_name"], event["tool_input"], Path(event.get("cwd", ".")))
    if reason is None:
        return 0
    print(reason, file=sys.stderr)
    return 2


if __name__ == "__main__":
    sys.exit(main())

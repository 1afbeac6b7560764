#!/usr/bin/env bash
# show-conversion.sh SCRIPT...: the PostgreSQL that landfall makes of Oracle scripts, with its handling of '' and NULL.
set -euo pipefail
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT
landfall convert "$@" --out "$out" >/dev/null || [[ $? == 3 ]]
cat "$out/install.sql" "$out/findings.txt"

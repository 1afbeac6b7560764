#!/usr/bin/env bash
# doubtful-columns.sh SCRIPT...: a line of JSON for each column whose type is not certain, with landfall's reason.
set -euo pipefail
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT
landfall convert "$@" --out "$out" >/dev/null || [[ $? == 3 ]]
grep -E '"confidence":"(check_data|manual)"' "$out/report.json" || echo "Every type is certain."

#!/usr/bin/env bash
# scan.sh APP SCHEMA: what landfall leaves in an application's code, and then the patch for all that it rewrites.
set -euo pipefail
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT
landfall scan "${1:?the application}" --schema "${2:?the Oracle scripts}" --out "$out" >/dev/null || [[ $? == 3 ]]
cat "$out/findings.txt" "$out/changes.patch"

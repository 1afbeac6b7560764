#!/usr/bin/env bash
# check.sh SCRIPT... [--overrides DIR]: converts, installs the result in a throwaway PostgreSQL, and prints the findings.
# Status 3 means that something is refused or needs review.
set -euo pipefail
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT
landfall convert "$@" --check --out "$out"

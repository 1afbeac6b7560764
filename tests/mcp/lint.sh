#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"

node_modules/.bin/oxlint --deny-warnings ./*.ts

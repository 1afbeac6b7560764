#!/usr/bin/env bash
# The console's script and its tests.
set -euo pipefail
cd "$(dirname "$0")/../.."

tests/console/node_modules/.bin/oxlint --deny-warnings src/frontends/http/static tests/console
tests/console/node_modules/.bin/tsc --project tests/console

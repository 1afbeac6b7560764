#!/usr/bin/env bash
# verify.sh [FLAG...]: reads both ends again, which voids any approval. Status 1 means that they differ.
# Only the first line is printed, since findings quote rows; the tool `status` gives them masked.
set -euo pipefail
landfall verify "$@" | sed -n 1p

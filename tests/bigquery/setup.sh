#!/usr/bin/env bash
# The stand-in's libraries, none of which shares any code with landfall.
set -euo pipefail

readonly FOLDER=${TOOLCHAIN:?run ./dev test}/bigquery
[[ -x $FOLDER/bin/python ]] && exit
command -v micromamba >/dev/null || die "the BigQuery tests need micromamba, which takes their libraries from conda-forge."
micromamba create --yes --quiet --prefix "$FOLDER" --override-channels --channel conda-forge \
  'python>=3.13' 'sqlglot>=28.10' 'fastavro>=1.12' 'python-duckdb>=1.5' cryptography

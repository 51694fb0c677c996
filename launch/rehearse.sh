#!/usr/bin/env bash
# Rehearses launch/offline.sh on the CPU, with the Python and the libraries of an offline GPU host,
# a small config and small benchmarks. HOST_PYTHON names Python 3.12.
#
#   launch/rehearse.sh CORPUS OUT
set -euo pipefail
[ $# = 2 ] || { echo "usage: $0 CORPUS OUT" >&2; exit 2; }
corpus=$(realpath "$1") out=$(realpath -m "$2")
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

launch/offline.sh pack "$corpus"
"${HOST_PYTHON:-python3.12}" -m venv "$scratch/host"
"${PYTHON:-python3}" -m pip --python "$scratch/host" install --quiet --group host

mkdir "$scratch/copy"
git ls-files -z --cached --others --exclude-standard | xargs -0 cp --parents -t "$scratch/copy"
cp -r .offline "$scratch/copy"
PYTHON=$scratch/host/bin/python CONFIG=quickstart SIZES="--plans 1024 --batches 2 --runs 1" \
  "$scratch/copy/launch/offline.sh" run "$out"

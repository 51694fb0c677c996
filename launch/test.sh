#!/usr/bin/env bash
# Installs into .venv if need be, then runs the tests. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
source launch/install.sh "[dev]"
pytest --numprocesses 2 "$@" # compiling takes most of the time, and uses one core

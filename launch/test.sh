#!/usr/bin/env bash
# Installs into .venv if need be, then runs the tests. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
source launch/install.sh "[dev]"
pytest "$@"

#!/usr/bin/env bash
# Installs into .venv if need be, then runs the whole loop on the synthetic corpus.
set -euo pipefail
cd "$(dirname "$0")/.."
source launch/install.sh ""
mrctl train --config quickstart --workdir runs/quickstart "$@"

#!/usr/bin/env bash
# Runs train, augment or evaluate in one process, on all the GPUs, TPU chips or cores of this machine.
#
#   launch/devices.sh train --config compact --workdir runs/compact
set -euo pipefail
unset MRCTL_CLUSTER
exec "${PYTHON:-python3}" -m mrctl_jax "$@"

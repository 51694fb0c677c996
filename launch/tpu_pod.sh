#!/usr/bin/env bash
# Runs train, augment or evaluate on every host of a Cloud TPU pod. Each needs mrctl_jax with
# its extra tpu, and the workdir on a shared file system.
#
#   launch/tpu_pod.sh NAME ZONE train --config compact --workdir /shared/runs/compact
set -euo pipefail
[ $# -ge 3 ] || { echo "usage: $0 NAME ZONE COMMAND [OPTION...]" >&2; exit 2; }
exec gcloud compute tpus tpu-vm ssh "$1" --zone="$2" --worker=all \
  --command="MRCTL_CLUSTER=gcetpu $(printf '%q ' "${PYTHON:-python3}" -m mrctl_jax "${@:3}")"

#!/usr/bin/env bash
# Runs train, augment or evaluate in N processes on this machine, which talk over loopback.
# Each has one GPU, or its share of the cores.
#
#   launch/processes.sh 2 train --config compact --workdir runs/compact
set -euo pipefail
[[ ${1:-} =~ ^[1-9][0-9]*$ ]] || { echo "usage: $0 N COMMAND [OPTION...]" >&2; exit 2; }
python=${PYTHON:-python3}
free_port='import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
export MRCTL_CLUSTER=local MRCTL_PROCESSES=$1 MRCTL_PORT=${MRCTL_PORT:-$("$python" -c "$free_port")}
shift

pids=()
for ((i = 0; i < MRCTL_PROCESSES; i++)); do
  MRCTL_PROCESS=$i "$python" -m mrctl_jax "$@" &
  pids+=($!)
done
trap 'kill "${pids[@]}" 2>/dev/null; wait; exit 143' INT TERM
status=0
for pid in "${pids[@]}"; do wait "$pid" || status=$?; done
exit $status

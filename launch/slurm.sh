#!/usr/bin/env bash
# Runs train, augment or evaluate under Slurm, with one task for each GPU and a shared file system.
# A job that is stopped saves first, and goes on when it is requeued or submitted again.
#
#   sbatch --nodes=2 --ntasks-per-node=8 --gpus-per-node=8 launch/slurm.sh train --config ...
#
#SBATCH --job-name=mrctl --requeue --open-mode=append --signal=TERM@60
set -euo pipefail
export MRCTL_CLUSTER=slurm
exec srun "${PYTHON:-python3}" -m mrctl_jax "$@"

#!/usr/bin/env bash
# Tests, trains and benchmarks on a machine that has JAX and an accelerator, but no network.
#
#   launch/offline.sh pack CORPUS HAS   here, with that machine's Python version as $PYTHON.
#                                       HAS is its `pip freeze`: those packages are left out.
#   launch/offline.sh run OUT           there, in a copy of the checkout with its .offline folder.
set -euo pipefail
cd "$(dirname "$0")/.."
python=${PYTHON:-python3}

case ${1:-} in
pack)
  rm -rf .offline && mkdir -p .offline/data
  cp -r "$2" .offline/data/e2e_refined
  "$python" -m pip wheel --quiet --wheel-dir .offline/wheels . pytest hypothesis ctranslate2
  for name in $(sed 's/[ =@].*//; s/[-.]/_/g' "$3"); do
    find .offline/wheels -iname "$name-*.whl" -delete
  done
  du -sh .offline
  ;;
run)
  "$python" -m pip install --quiet --no-index --no-deps --upgrade --target .offline/site .offline/wheels/*
  export PYTHONPATH=$PWD/.offline/site PYTHONSAFEPATH=1 TFDS_DATA_DIR=$PWD/.offline/tfds
  mkdir -p "$2"
  "$python" -m mrctl_jax prepare --source .offline/data/e2e_refined
  "$python" -m mrctl_jax train --config "${CONFIG:-paper}" --workdir .offline/model \
    --config.stages=verifier,generator 2>&1 | tee "$2/train.log"
  PYTHONPATH=$PYTHONPATH:$PWD "$python" -m benchmarks --model .offline/model | tee "$2/benchmarks.md"
  "$python" -m mrctl_jax augment --model .offline/model --output .offline/pairs | tee "$2/augment.log"
  cp .offline/pairs/report.json "$2"
  "$python" -m pytest tests -q -m "not java and not corpus and not pretrained" \
    --ignore tests/test_pretrained.py | tee "$2/tests.log"
  ;;
*)
  sed -n '2,6s/^# \?//p' "$0" >&2
  exit 2
  ;;
esac

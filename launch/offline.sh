#!/usr/bin/env bash
# Tests and benchmarks the kernel and the trainer on a GPU host that has no network.
#
#   launch/offline.sh pack CORPUS         here: puts E2E refined and some wheels into .offline
#   launch/offline.sh run OUT [STEP...]   there, in a copy of the checkout with that folder
#
# The steps are tests, train and benchmarks, and by default all run. OUT gets a log of each, and
# figures.md. The host needs Python 3.12 and the group `host` of pyproject.toml.
set -euo pipefail
cd "$(dirname "$0")/.."
python=${PYTHON:-python3}
most_mib=64

pack() {
  rm -rf .offline && mkdir -p .offline/data
  cp -rL "$1" .offline/data/e2e_refined
  "$python" -m pip download --quiet --no-deps --dest .offline/wheels --group carried \
    --only-binary=:all: --python-version 3.12 --platform=manylinux{2014,_2_17,_2_27,_2_28}_x86_64
  "$python" -m pip wheel --quiet --no-deps --wheel-dir .offline/wheels promise # it has no wheel
  mib=$({ git ls-files -z --cached --others --exclude-standard && printf '.offline\0'; } |
    xargs -0 du -cm | tail -1 | cut -f1)
  echo "The checkout and .offline take $mib MiB, of at most $most_mib"
  [ "$mib" -le $most_mib ]
}

unpack() {
  site=$PWD/.offline/site
  rm -rf "$site"
  "$python" -m pip install --quiet --no-index --no-deps --no-compile --target "$site" \
    --no-build-isolation --ignore-requires-python . .offline/wheels/*
  cp -r benchmarks "$site"
  export PYTHONPATH=$site PYTHONSAFEPATH=1 PYTHONUNBUFFERED=1 XLA_PYTHON_CLIENT_PREALLOCATE=false
  export MRCTL_DATA=$PWD/.offline/data TFDS_DATA_DIR=$PWD/.offline/tfds
  "$python" -m mrctl_jax prepare --source "$MRCTL_DATA/e2e_refined" &>"$out/prepare.log" ||
    { tail "$out/prepare.log" >&2 && exit 1; }
}

# Tests compare float32 results, and runs bit for bit. A GPU does neither unless it is told to.
tests() {
  JAX_DEFAULT_MATMUL_PRECISION=highest XLA_FLAGS=--xla_gpu_deterministic_ops=true \
    "$python" -m pytest -q --numprocesses auto --maxprocesses 6 \
    tests/test_{accelerators,decoding,devices,shipped,training}.py
}

train() {
  "$python" -m mrctl_jax train --config "${CONFIG:-paper}" --workdir .offline/model \
    --config.stages=verifier,generator
}

benchmarks() {
  for model in mrctl_jax/shipped .offline/model; do
    printf '\n## %s\n\n' $model
    # shellcheck disable=SC2086
    "$python" -m benchmarks --model $model --peers pytorch --pytorch bfloat16 \
      ${SIZES:---plans 524288 --batches 256}
  done | tee "$out/figures.md"
}

case ${1:-}:${2:+given} in
pack:given) pack "$2" ;;
run:given)
  out=$2 status=0 && shift 2
  mkdir -p "$out"
  unpack
  [ $# -gt 0 ] || set -- tests train benchmarks
  for step; do
    set +e
    (set -e && "$step") 2>&1 | tee "$out/$step.log"
    [ $? = 0 ] || status=1
  done
  exit $status
  ;;
*)
  sed -n '2,8s/^# \?//p' "$0" >&2
  exit 2
  ;;
esac

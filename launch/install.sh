# Sourced by the other scripts, with the extras to install. It needs the network only when
# pyproject.toml has changed since the last time.
venv=${MRCTL_VENV:-.venv}
wanted=$(cat .python-version) # the least that serves, and the one that TFDS has a build for

suits() {
  "$1" -c "import sys; sys.exit(sys.version_info < (${wanted/./, }))" 2>/dev/null
}

if [ ! -x "$venv/bin/python" ]; then
  if [ -n "${PYTHON:-}" ]; then
    candidates=("$PYTHON")
  else
    candidates=("python$wanted" python3 python3.15 python)
  fi
  for python in "${candidates[@]}" ""; do suits "$python" && break; done
  if [ -z "$python" ]; then
    echo "No Python $wanted or later among ${candidates[*]}:" \
      "install Python $wanted from python.org, or name it in PYTHON" >&2
    exit 2
  fi
  "$python" -m venv "$venv"
elif ! suits "$venv/bin/python"; then
  echo "$venv has a Python older than $wanted: remove that folder, and run this again" >&2
  exit 2
fi
source "$venv/bin/activate"
if ! cmp -s pyproject.toml "$venv/installed$1"; then
  echo "Installing into $venv" >&2
  pip install --quiet --editable ".$1" >&2
  cp pyproject.toml "$venv/installed$1"
fi

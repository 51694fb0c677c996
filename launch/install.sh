# Sourced by the other scripts, with the extras to install. It needs the network only when
# pyproject.toml has changed since the last time.
venv=${MRCTL_VENV:-.venv}
[ -x "$venv/bin/python" ] || "${PYTHON:-python3}" -m venv "$venv"
source "$venv/bin/activate"
if ! cmp -s pyproject.toml "$venv/installed$1"; then
  echo "Installing into $venv" >&2
  pip install --quiet --editable ".$1" >&2
  cp pyproject.toml "$venv/installed$1"
fi

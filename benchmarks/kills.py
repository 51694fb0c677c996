"""Kills `mrctl train` at random moments, and checks that it ends as an unbroken run does."""

import argparse
import collections
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# Every stage, every control, dropout and made texts, as small as they will go.
_SETTINGS = {
    "controls": "sentences,length",
    "example": "",
    "orders": 48,
    "data.size": 600,
    "data.max_words": 62,
    "data.composed": 20,
    "data.wrong": 200,
} | {
    f"{role}.{key}": value
    for role in ("verifier", "generator")
    for key, value in {
        "model.width": 32,
        "model.hidden": 32,
        "model.decoder_layers": 1,
        "model.dropout": 0.05,
        "train.learning_rate": 0.01,
    }.items()
}
_TRAIN = [sys.executable, "-m", "mrctl_jax", "train", "--config=quickstart"]
_TRAIN += [f"--config.{key}={value}" for key, value in _SETTINGS.items()]
_SAVING = ("checkpoints/*/*.orbax-checkpoint-tmp*", "*.partial", "*/*.json.partial")


def _is_saving(workdir: Path) -> bool:
    return any(any(workdir.glob(pattern)) for pattern in _SAVING)


def _run(workdir: Path, seconds: float | None = None, in_a_save: bool = False) -> str | None:
    """Runs to the end, or is killed after `seconds`, or at the next save, and says where."""
    with tempfile.TemporaryFile("w+") as log:
        without_java = os.environ | {"PATH": ""}
        process = subprocess.Popen([*_TRAIN, f"--workdir={workdir}"], stderr=log, env=without_java)
        try:
            process.wait(seconds)
        except subprocess.TimeoutExpired:
            left_over = _is_saving(workdir)
            while in_a_save and process.poll() is None:
                if (saving := _is_saving(workdir)) and not left_over:
                    break
                left_over = saving
                time.sleep(0.001)
            process.kill()
        status = process.wait()
        log.seek(0)
        lines = log.read().splitlines()
    if status > 0:
        raise SystemExit("\n".join(lines))
    stages = ["start-up", *(line.split()[1] for line in lines if line.startswith("Stage:"))]
    return stages[-1] + ", in a save" * in_a_save if status else None


def _results(workdir: Path) -> dict[str, object]:
    """All that a run leaves, but for its logs, and the seconds and the path in its reports."""
    found: dict[str, object] = {}
    for path in workdir.rglob("*"):
        name = path.relative_to(workdir)
        if path.name == "report.json":
            found[str(name)] = json.loads(path.read_bytes()) | {"seconds": 0, "model": ""}
        elif path.is_file() and name.parts[0] not in ("checkpoints", "tensorboard"):
            found[str(name)] = path.read_bytes().replace(bytes(workdir), b"")
    return found


def main() -> None:
    """Prints where the kills fell. The exit status is 1 if any run ended differently."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.kills", description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rng, kills, runs = random.Random(arguments.seed), collections.Counter[str](), 0
    with tempfile.TemporaryDirectory() as name:
        folder, began = Path(name).resolve(), time.monotonic()
        _run(folder / "unbroken")
        expected, longest = _results(folder / "unbroken"), (time.monotonic() - began) / 3
        while kills.total() < arguments.kills:
            workdir, runs = folder / str(runs), runs + 1
            while kills.total() < arguments.kills and (
                place := _run(workdir, rng.uniform(1, longest), kills.total() % 3 == 1)
            ):
                kills[place] += 1
            _run(workdir)
            found = _results(workdir)
            if differing := [
                key for key in expected | found if expected.get(key) != found.get(key)
            ]:
                raise SystemExit(f"After the kills {dict(kills)}, these differ: {differing}")
    print(*(f"{count:3} in {place}" for place, count in sorted(kills.items())), sep="\n")
    print(f"{kills.total()} kills in {runs} runs, which all ended as the unbroken one did.")


if __name__ == "__main__":
    main()

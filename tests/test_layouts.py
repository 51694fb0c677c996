"""Real processes with other numbers of devices, and what happens when they are killed."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
from pathlib import Path

import jax
import numpy as np
import pytest

import mrctl_jax
from mrctl_jax import cli

ROOT = Path(__file__).parents[1]
LAYOUTS = {"1 device": (1, 1), "8 devices": (1, 8), "2 processes": (2, 1)}
TRAIN = [
    *("train", "--config=quickstart", "--config.stages=verifier", "--config.data.size=200"),
    *("--config.verifier.train.batch_size=19", "--config.verifier.train.learning_rate=1e-3"),
    *("--config.verifier.model.decoder_layers=1", "--config.verifier.train.patience=9999"),
]
AUGMENT = ["augment", "--range=1000:2003"]


def launch(layout, *arguments, cwd=None):
    processes, devices = LAYOUTS[layout]
    script = ["processes.sh", str(processes)] if processes > 1 else ["devices.sh"]
    command = [ROOT / "launch" / script[0], *script[1:], *arguments]
    env = os.environ | {"PYTHON": sys.executable, "JAX_NUM_CPU_DEVICES": str(devices)}
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done


def epochs(count):
    return f"--config.verifier.train.epochs={count}"


def losses(log):
    return [float(loss) for loss in re.findall(r"validation loss ([\d.]+)", log)]


def test_a_run_that_moves_from_layout_to_layout_ends_as_one_that_stays(mrctl, tmp_path):
    stayed = mrctl(*TRAIN, epochs(4), "--workdir", tmp_path / "stayed")
    log, path = mrctl(*TRAIN, epochs(1), "--workdir", tmp_path / "run").err, tmp_path / "run"
    for count, layout in enumerate(reversed(LAYOUTS), 2):
        path = path.rename(tmp_path / layout)
        log += launch(layout, *TRAIN, epochs(count), "--workdir", layout, cwd=tmp_path).stderr
    assert losses(log) == pytest.approx(losses(stayed.err), abs=2e-4)
    weights = (mrctl_jax.load(p).network("verifier").params for p in (path, tmp_path / "stayed"))
    jax.tree.map(lambda a, b: np.testing.assert_allclose(a, b, atol=1e-4), *weights)


@pytest.fixture(scope="module")
def pairs(tmp_path_factory):
    path = tmp_path_factory.mktemp("pairs")
    assert cli.main([*AUGMENT, f"--output={path}"]) == 0
    return path


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_pass_is_the_same_on_any_layout(pairs, layout, tmp_path):
    assert launch(layout, *AUGMENT, "--output", tmp_path).stdout.startswith("Facts")
    lines = [(path / "accepted.jsonl").read_text().splitlines() for path in (pairs, tmp_path)]
    assert len(set(lines[1])) == len(lines[1]) > 950
    assert len(set(lines[0]) ^ set(lines[1])) <= 2
    reports = [json.loads((path / "report.json").read_text()) for path in (pairs, tmp_path)]
    tried = [{fact: n["tried"] for fact, n in report["by_value"].items()} for report in reports]
    assert tried[0] == tried[1]


def start_two(workdir):
    """Two processes of a long run, which have finished an epoch."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        job = {"MRCTL_CLUSTER": "local", "MRCTL_PORT": str(free.getsockname()[1])}
    first, second = (
        subprocess.Popen(
            [sys.executable, "-m", "mrctl_jax", *TRAIN, epochs(9999), "--workdir", workdir],
            env=os.environ | job | {"MRCTL_PROCESSES": "2", "MRCTL_PROCESS": number},
            stderr=subprocess.PIPE,
            text=True,
        )
        for number in "01"
    )
    lines = (line for line in first.stderr if "validation loss" in line)
    epoch = int(re.search(r"epoch (\d+)", next(lines))[1])
    next(lines)
    return first, second, epoch


def test_a_job_stops_when_one_process_does_and_goes_on_when_restarted(tmp_path):
    first, second, _ = start_two(tmp_path)
    second.kill()
    assert "another process of this job has died" in first.communicate(timeout=120)[1]
    assert first.returncode != 0

    first, second, epoch = start_two(tmp_path)
    second.terminate()
    for process in (first, second):
        process.communicate(timeout=120)
    assert epoch > 1
    assert first.returncode == second.returncode == 128 + signal.SIGTERM


def test_a_run_that_is_killed_again_and_again_ends_as_an_unbroken_one():
    command = [sys.executable, "-m", "benchmarks.kills", "--kills=3"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "3 kills" in done.stdout

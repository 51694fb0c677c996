import re

import jax
import pytest
from conftest import TRAINING

from mrctl_jax import devices

MR = "name[Juniper], eatType[pub]"
RUNNING = re.compile(r"^Running on \d+ .+, in (float32|bfloat16)", re.MULTILINE)


@pytest.fixture(autouse=True)
def as_in_a_new_process():
    devices.announce.cache_clear()


@pytest.fixture
def many(write):
    return write("plans.txt", f"{MR}\n" * 300)


@pytest.fixture
def unseen_gpu(monkeypatch, write):
    if not devices.on_cpu() or jax.config.values["jax_platforms"]:
        pytest.skip("JAX sees an accelerator, or has been told not to look")
    monkeypatch.setattr(devices, "_SIGNS_OF_NVIDIA", [write("nvidiactl", "")])


def test_only_a_long_job_says_what_it_runs_on(mrctl, many):
    assert mrctl("generate", MR).err == ""
    assert len(RUNNING.findall(mrctl("generate", "--input", many).err)) == 1


def test_training_says_so_before_its_first_stage(mrctl, tmp_path):
    # A learning rate that diverges makes the run a short one.
    diverging = "--config.verifier.train.learning_rate=1e38"
    assert RUNNING.match(mrctl("train", *TRAINING, diverging, "--workdir", tmp_path).err)


def test_a_gpu_that_jax_does_not_see_gets_one_warning(mrctl, many, unseen_gpu, tmp_path):
    assert mrctl("generate", MR).err == ""
    passed = mrctl("augment", "--range=0:5000", "--output", tmp_path / "pairs")
    assert passed.status == 0 and passed.err.count('pip install ".[cuda]"') == 1


def test_whoever_chose_the_cpu_is_not_warned(mrctl, many, unseen_gpu):
    jax.config.update("jax_platforms", "cpu")
    try:
        said = mrctl("generate", "--input", many).err
    finally:
        jax.config.update("jax_platforms", None)
    assert RUNNING.match(said) and "NVIDIA" not in said

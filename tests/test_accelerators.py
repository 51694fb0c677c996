"""What can be shown of GPUs and TPUs without one: the programs that they would be given."""

import functools

import jax
import numpy as np
import pytest

import mrctl_jax
from mrctl_jax import devices
from mrctl_jax.data.batches import Pairs
from mrctl_jax.generation.kernel import synthesize_and_verify
from mrctl_jax.pipeline import load_settings
from mrctl_jax.training.step import initial_state, shard, train_step


@pytest.fixture
def accelerator(monkeypatch):
    monkeypatch.setattr(devices, "on_cpu", lambda: False)
    return mrctl_jax.load()


def assert_stays_on_the_device_in_bfloat16(lowered):
    program = lowered.as_text()
    products = [line for line in program.splitlines() if "dot_general" in line]
    assert sum("xbf16>" in line for line in products) > 0.8 * len(products)
    assert not any(word in program for word in ("callback", "infeed", "outfeed", "stablehlo.send"))


@pytest.mark.parametrize("platform", ["cuda", "tpu"])
def test_the_kernel_lowers(accelerator, platform):
    generator, verifier = (accelerator.network(role) for role in ("generator", "verifier"))
    models, params = zip(generator, verifier, strict=True)
    kernel = functools.partial(synthesize_and_verify, accelerator.codec, models, tile=4096)
    plans = np.zeros((65536, accelerator.codec.plan_widths[0]), np.int32)
    traced = jax.jit(kernel).trace(devices.for_compute(params), plans, np.int32(1))
    assert_stays_on_the_device_in_bfloat16(traced.lower(lowering_platforms=(platform,)))


@pytest.mark.parametrize("platform", ["cuda", "tpu"])
def test_the_training_step_lowers(accelerator, platform):
    model, params = accelerator.network("generator")
    recipe = load_settings("paper").generator.train
    batch = shard(Pairs(np.ones((128, 9), np.int32), np.ones((128, 30), np.int32)))
    state = jax.eval_shape(functools.partial(initial_state, recipe), params)
    step = jax.jit(train_step.__wrapped__(model, recipe))
    traced = step.trace(state, {}, batch, np.uint32(0))
    assert_stays_on_the_device_in_bfloat16(traced.lower(lowering_platforms=(platform,)))

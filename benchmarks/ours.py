"""The product's side: its kernel, its training step, their inputs, and the hardware's ceiling."""

import itertools

import jax
import jax.numpy as jnp
import numpy as np

from benchmarks.timing import Timing, measure
from mrctl_jax import devices
from mrctl_jax.data.batches import Batches, Pairs
from mrctl_jax.data.codec import Rows
from mrctl_jax.data.corpus import load_corpus
from mrctl_jax.data.lessons import Lesson, generator_pairs
from mrctl_jax.generation.model import Model
from mrctl_jax.pipeline import Settings, data_of
from mrctl_jax.special_tokens import PAD
from mrctl_jax.storage import ModelDirectory, Network
from mrctl_jax.synthesis import PlanSpace
from mrctl_jax.training.step import initial_state, shard, train_step


def platform() -> str:
    """The devices that JAX finds."""
    return f"JAX {jax.__version__} on {devices.describe()}"


def ceiling() -> float:
    """The best FLOP/s of a matrix product on all devices at once, over a few sizes and types."""
    count, best = devices.start(), 0.0

    @jax.pmap
    def chain(x: jax.Array, w: jax.Array) -> jax.Array:
        def once(_: int, x: jax.Array) -> jax.Array:
            return jnp.dot(x.astype(w.dtype), w, preferred_element_type=jnp.float32)

        return jax.lax.fori_loop(0, 32, once, x)

    sizes = (256, 512) if devices.on_cpu() else (4096,)
    for n, dtype in itertools.product(sizes, (jnp.float32, jnp.bfloat16)):
        x, w = np.ones((count, n, n), np.float32), np.full((count, n, n), 1 / n, dtype)

        x, w = jax.pmap(lambda *both: both)(x, w)  # so that no copy is timed

        def work(x: np.ndarray = x, w: np.ndarray = w) -> None:
            chain(x, w).block_until_ready()

        best = max(best, measure(work, work, count * 64 * n**3, runs=9).rate)
    return best


def _flops(network: Network, source: Rows, target: Rows) -> float:
    """Of the weight products that the mean example needs, with no padding and no attention."""
    read, written = (source != PAD).sum(axis=1).mean(), (target != PAD).sum(axis=1).mean() - 1
    total = 0.0
    for path, weight in jax.tree.leaves_with_path(network.params):
        name = jax.tree_util.keystr(path, simple=True, separator="/")
        of_source = any(
            s in name for s in ("encoder", "cross_attention/key", "cross_attention/value")
        )
        total += 2 * weight.size * (read if of_source else written) * name.endswith("kernel")
    return total


def sample_plans(directory: str, count: int) -> Rows:
    """The first plans of a pass, all different."""
    blocks = PlanSpace(ModelDirectory(directory).codec).sample(orders=16, seed=1)
    return np.concatenate(list(itertools.islice(blocks, count // 4096 + 1)))[:count]


def synthesize(directory: str, plans: Rows, runs: int) -> tuple[Timing, float]:
    """The kernel's timing, and the FLOP that a plan needs."""
    model = Model(directory)
    few = plans[:256] if devices.on_cpu() else plans
    timing = measure(lambda: model.kernel(few), lambda: model.kernel(plans), len(plans), runs)
    texts, accepted = map(np.asarray, timing.output)
    some, said = plans[:4096], texts[:4096]
    flops = _flops(model.network("generator"), some[:, 1:], model.codec.phrasebook.contract(said))
    flops += _flops(model.network("verifier"), said[:, 1:], some)
    return timing._replace(output=(texts, accepted)), flops


def sample_batches(directory: str, count: int) -> tuple[list[Pairs], tuple[int, int]]:
    """The first batches of an epoch of the generator's training, and its vocabularies' sizes."""
    model = Model(directory)
    recipe = Settings.from_config(model.directory.config).generator.train
    lessons = [Lesson.of(model.codec, example) for example in load_corpus(data_of(model))["train"]]
    pairs = generator_pairs(model.codec, lessons, seed=0)
    epoch = Batches.of(pairs, recipe.batch_size, recipe.shapes).epoch([1])
    sizes = len(model.codec.plan_tokens), len(model.codec.phrasebook.spellings)
    return list(itertools.islice(epoch, count)), sizes


def train(directory: str, batches: list[Pairs], runs: int) -> tuple[Timing, float]:
    """The training step's timing, and the FLOP that an example needs."""
    model = Model(directory)
    network = model.network("generator")
    recipe = Settings.from_config(model.directory.config).generator.train
    step = train_step(network.model, recipe)
    state, key = devices.replicate((initial_state(recipe, network.params), np.uint32(0)))

    def work() -> None:
        nonlocal state
        for batch in batches:
            state, _ = step(state, {}, shard(batch), key)
        jax.block_until_ready(state)

    real = [Pairs(*(side[batch.target[:, 0] != PAD] for side in batch)) for batch in batches]
    sizes = [len(batch.source) for batch in real]
    flops = 3 * np.average([_flops(network, *batch) for batch in real], weights=sizes)
    return measure(work, work, sum(sizes), runs), flops

import dataclasses
import resource
import shutil
import signal

import jax
import numpy as np
import optax
import portalocker
import pytest
from conftest import TRAINING

from mrctl_jax import InputError, devices
from mrctl_jax.data.batches import Batches, Pairs
from mrctl_jax.models.sizes import Side, Sizes
from mrctl_jax.models.transformer import Transformer
from mrctl_jax.pipeline import load_settings
from mrctl_jax.storage import Network
from mrctl_jax.training import DivergedError, Recipe, fit
from mrctl_jax.training.step import initial_state, shard, train_step

MODEL = Transformer(Sizes(16, 16, 2, 2, 1, 1, 0.1), Side(9, 4), Side(9, 5))
RECIPE = Recipe(0.01, 1.0, batch_size=19, average=0.5, epochs=3, patience=9, shapes=1)

devices.start()


def copying(seed, count=200):
    """The target is the source again."""
    random = np.random.default_rng(seed)
    source = random.integers(4, 9, (count, 4)) * (np.arange(4) < random.integers(1, 5, (count, 1)))
    return Pairs(source, np.pad(source, ((0, 0), (1, 0)), constant_values=1))


@pytest.fixture(scope="module")
def start():
    return Network(MODEL, jax.device_get(jax.jit(MODEL.initial_params)(jax.random.key(0))))


@pytest.fixture
def train(start, tmp_path):
    def run(name, validation=None, begin=start, **changes):
        recipe, data = (
            dataclasses.replace(RECIPE, **changes),
            (copying(0), validation or copying(1)),
        )
        return fit(begin, recipe, *data, workdir=tmp_path, name=name, seed=0).params

    return run


def same(a, b):
    return jax.tree.all(jax.tree.map(np.array_equal, a, b))


def test_a_step_over_devices_and_slices_is_the_plain_step_weighted_by_tokens(start):
    model = MODEL.clone(sizes=dataclasses.replace(MODEL.sizes, dropout=0.0))
    batch = copying(0, count=37)

    def loss(params):
        logits = jax.vmap(model.apply, (None, 0, 0))(params, batch.source, batch.target[:, :-1])
        labels = batch.target[:, 1:]
        return optax.softmax_cross_entropy_with_integer_labels(logits, labels).mean(
            where=labels > 0
        )

    expected, grads = jax.jit(jax.value_and_grad(loss))(start.params)
    recipe = dataclasses.replace(RECIPE, clip_norm=1e9)
    state = devices.replicate(initial_state(recipe, start.params))
    state, found = train_step(model, recipe)(state, {}, shard(batch), np.uint32(0))
    rounding = 1e-5 if devices.on_cpu() else 2e-2  # an accelerator computes in bfloat16
    assert float(found.total / found.tokens) == pytest.approx(float(expected), rel=rounding)
    momentum = optax.tree.get(state.optimizer, "mu")
    jax.tree.map(lambda a, b: np.testing.assert_allclose(10 * a, b, atol=rounding), momentum, grads)


def test_an_interrupted_run_ends_with_the_weights_of_an_unbroken_one(train, tmp_path, monkeypatch):
    unbroken, epoch = train("unbroken"), Batches.epoch

    def interrupting(self, seed):
        if tuple(seed) == (0, 1):
            yield next(batches := epoch(self, seed))
            signal.raise_signal(signal.SIGINT)
            yield from batches
        else:
            yield from epoch(self, seed)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Batches, "epoch", interrupting)
        train("broken")
    newest = max(int(path.name) for path in (tmp_path / "checkpoints" / "broken").iterdir())
    assert 11 < newest < 22  # inside the second epoch
    assert same(train("broken"), unbroken)
    assert list((tmp_path / "tensorboard" / "broken").glob("events.*"))


def test_a_damaged_newest_checkpoint_gives_way_to_the_one_before(train, tmp_path):
    whole = train("run")
    for path in (tmp_path / "checkpoints" / "run" / "33").rglob("d/*"):
        path.write_bytes(b"damaged")
    assert same(train("run"), whole)


def test_training_stops_early_and_keeps_the_best_epoch(train, tmp_path):
    source, target = copying(1)
    contrary = Pairs(source, np.where(target > 1, 3, target))  # which training makes less likely
    best = train("long", contrary, epochs=50, patience=2)
    assert {path.name for path in (tmp_path / "checkpoints" / "long").iterdir()} == {"22", "33"}
    assert same(best, train("short", contrary, epochs=1))


def test_a_loss_that_is_not_a_number_stops_the_run(train, start):
    with pytest.raises(InputError, match="the loss is not a number"):
        train("run", begin=start._replace(params=jax.tree.map(lambda x: x * np.nan, start.params)))


def test_a_run_that_diverges_keeps_its_last_good_state(train, tmp_path):
    good = train("run", epochs=1)
    with pytest.raises(DivergedError, match="11 is the last good state") as caught:
        train("run", learning_rate=1e38)
    assert same(caught.value.best.params, good)
    assert same(train("run"), train("unbroken"))


def test_a_disk_that_takes_no_checkpoint_loses_none(train, tmp_path):
    train("run", epochs=1)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (5000, limits[1]))
    try:
        with pytest.raises(InputError, match="if the disk is full"):
            train("run")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    folder = tmp_path / "checkpoints" / "run"
    assert (folder / "11").exists() and not (folder / "22").exists()
    assert same(train("run"), train("unbroken"))
    assert sorted(path.name for path in folder.iterdir()) == ["22", "33"]


def test_gradients_in_bfloat16_are_close_to_those_in_float32(start):
    batch = copying(0, count=16)

    @jax.jit
    @jax.grad
    def gradient(params):
        def loss(source, target):
            logits = MODEL.apply(params, source, target[:-1], rngs={"dropout": jax.random.key(0)})
            return optax.softmax_cross_entropy_with_integer_labels(logits, target[1:])

        return jax.vmap(loss)(*batch).mean()

    def narrow(path, weight):
        return weight.astype(jax.numpy.bfloat16) if path[-1].key == "kernel" else weight

    exact, rounded = gradient(start.params), gradient(jax.tree.map_with_path(narrow, start.params))
    assert 0 < optax.tree.norm(optax.tree.sub(exact, rounded)) < 0.1 * optax.tree.norm(exact)


def test_the_paper_config_has_the_sizes_of_the_dissertation():
    settings = load_settings("paper")
    for role in (settings.generator, settings.verifier):
        assert role.model == Sizes(256, 512, 8, 8, 3, 3, 0.1)
        assert (role.train.learning_rate, role.train.batch_size) == (0.0005, 128)
    assert not settings.data.development


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("--config.generator.train.epoch=3", "did you mean 'generator.train.epochs'"),
        ("--config.beams=many", "must be of type int"),
        ("--config.stages=generater", "did you mean 'generator'"),
        ("--config.stages=augment", "needs the stage"),
        ("--config.verifier.model.heads=12", "multiple of heads"),
        ("--config=papr", "did you mean 'paper'"),
        ("--epochs=3", "unrecognized argument"),
    ],
)
def test_a_bad_config_is_refused(mrctl, tmp_path, argument, message):
    assert mrctl("train", "--config=quickstart", "--workdir", tmp_path, argument).refused(message)


@pytest.mark.parametrize("lock", ["", ".unlock()"])
def test_an_unknown_key_in_a_config_file_is_refused(mrctl, write, tmp_path, lock):
    source = f"""from mrctl_jax.configs import paper
def get_config():
    config = paper.get_config(){lock}
    config.generator.model.widht = 8
    return config"""
    outcome = mrctl("train", "--config", write("mine.py", source), "--workdir", tmp_path)
    assert outcome.refused("widht", "width")


def test_a_workdir_goes_on_only_with_its_own_config(mrctl, workdir, tmp_path):
    moved = shutil.copytree(workdir, tmp_path / "moved")
    again = ("train", *TRAINING, "--config.example=", "--workdir", moved)
    before = (moved / "manifest.json").read_bytes()
    assert mrctl(*again, "--config.seed=7").refused("seed is 7, not 0")
    assert mrctl(*again, "--config.generator.train.epochs=99").refused("once augment")
    with portalocker.Lock(moved / "lock"):
        assert mrctl(*again).refused("another run")
    assert (moved / "manifest.json").read_bytes() == before

    assert mrctl(*again) == (0, "", "")
    longer = mrctl(*again, "--config.generator.retrain_epochs=3", "--config.stages=retrain")
    assert "generator_retrained, epoch 3" in longer.err
    assert "epoch 2" not in longer.err

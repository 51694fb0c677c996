import functools
import itertools

import jax
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mrctl_jax import devices
from mrctl_jax.decoding import Decoder, Drafts, Spread, argmax, beam_search, greedy_search
from mrctl_jax.models.dropout import Dropout
from mrctl_jax.models.sizes import Side, Sizes
from mrctl_jax.models.transformer import Transformer
from mrctl_jax.special_tokens import END, PAD, START

WORDS, LENGTH, ROWS = (4, 5, 6), 5, 12
MODEL = Transformer(Sizes(16, 32, 4, 2, 1, 2, 0.1), Side(9, 6), Side(7, LENGTH))
SEEDS = st.integers(0, 2**31)
few = settings(max_examples=15)

devices.start()
forward = jax.jit(jax.vmap(MODEL.apply, (None, 0, 0)))


@functools.partial(jax.jit, static_argnums=3)
def greedy(params, sources, count, slots):
    starts = np.full((len(sources), 1), START)
    return greedy_search(Decoder(MODEL, params), sources, starts, count, length=LENGTH, slots=slots)


@functools.partial(jax.jit, static_argnums=3)
def guessing(params, sources, drafts, guesses):
    options = {"length": LENGTH, "slots": 4, "drafts": Drafts(drafts, guesses), "read_at_once": 2}
    starts = np.full((ROWS, 1), START)
    return greedy_search(Decoder(MODEL, params), sources, starts, np.int32(ROWS), **options)


@functools.partial(jax.jit, static_argnums=2)
def beam(params, sources, beams):
    starts = np.full((len(sources), 1), START)
    return beam_search(Decoder(MODEL, params), sources, starts, length=LENGTH, beams=beams)


@functools.cache
def shapes():
    return MODEL.param_shapes()


def draw(seed):
    random = np.random.default_rng(seed)
    params = jax.tree.map(lambda s: random.normal(0, 0.6, s.shape).astype("f"), shapes())
    sources = random.integers(4, 9, (ROWS, 6))
    return params, sources * (np.arange(6) < random.integers(1, 7, (ROWS, 1)))


def log_probabilities(params, sources, targets):
    """Of each allowed next token, by a full forward pass with no cache."""
    logits = np.array(forward(params, sources, targets[:, :-1]))
    logits[..., np.setdiff1d(range(7), (END, *WORDS))] = -np.inf
    return np.asarray(jax.nn.log_softmax(logits))


@few
@given(SEEDS, st.integers(1, ROWS), st.sampled_from([1, 4]))
def test_cached_greedy_search_equals_a_full_forward_pass(seed, count, slots):
    params, sources = draw(seed)
    expected = np.full((ROWS, LENGTH), PAD)
    expected[:, 0] = START
    for position in range(1, LENGTH):
        best = log_probabilities(params, sources, expected)[:, position - 1].argmax(axis=1)
        expected[:, position] = np.where((expected == END).any(axis=1), PAD, best)
    np.testing.assert_array_equal(greedy(params, sources, count, slots)[:count], expected[:count])


@few
@given(SEEDS, st.integers(1, 10 * ROWS))
def test_many_slots_that_are_filled_together_write_what_one_does(seed, count):
    params, sources = draw(seed)[0], np.vstack([draw(seed + i)[1] for i in range(10)])
    together, alone = (greedy(params, sources, count, slots)[:count] for slots in (40, 1))
    np.testing.assert_array_equal(together, alone)


@few
@given(SEEDS, st.sampled_from([1, 3]), st.sampled_from([0, 0.3, 1]))
def test_no_draft_changes_a_greedy_result(seed, guesses, wrong):
    (params, sources), random = draw(seed), np.random.default_rng(seed)
    expected = greedy(params, sources, ROWS, 4)
    noise = random.integers(0, 7, (ROWS, LENGTH - 1))
    drafts = np.where(random.random(noise.shape) < wrong, noise, expected[:, 1:])
    np.testing.assert_array_equal(guessing(params, sources, drafts, guesses), expected)


@few
@given(SEEDS)
def test_a_beam_of_one_is_greedy_search(seed):
    params, sources = draw(seed)
    np.testing.assert_array_equal(
        beam(params, sources, 1)[0][:, 0], greedy(params, sources, ROWS, 4)
    )


@few
@given(SEEDS)
def test_a_wide_beam_equals_exhaustive_search(seed):
    params, sources = draw(seed)
    every = np.array(
        [
            (START, *words, END, *[PAD] * LENGTH)[:LENGTH]
            for count in range(LENGTH)
            for words in itertools.product(WORDS, repeat=count)
        ]
    )
    steps = log_probabilities(params, np.repeat(sources[:1], len(every), axis=0), every)
    chosen = np.take_along_axis(steps, every[:, 1:, None], axis=2)[..., 0]
    exact = dict(zip(map(tuple, every), chosen.sum(axis=1, where=every[:, 1:] != PAD), strict=True))

    [tokens], [scores] = map(np.asarray, beam(params, sources[:1], len(every) + 2))
    assert np.isneginf(scores[-2:]).all()
    assert set(map(tuple, tokens[:-2])) == exact.keys()
    np.testing.assert_allclose(scores[:-2], [exact[tuple(row)] for row in tokens[:-2]], atol=1e-3)
    assert (np.diff(scores[:-2]) <= 0).all()


def test_padding_a_source_changes_nothing():
    params, sources = draw(0)
    sources[:, 3:], targets = PAD, np.full((ROWS, 3), 4)
    padded, bare = (forward(params, s, targets) for s in (sources, sources[:, :3]))
    np.testing.assert_allclose(padded, bare, atol=1e-4)


@few
@given(SEEDS)
def test_argmax_takes_the_first_of_equals(seed):
    logits = np.random.default_rng(seed).integers(0, 3, (5, 9)).astype("f")
    np.testing.assert_array_equal(argmax(logits), logits.argmax(axis=-1))


def test_spread_keeps_every_row_in_place_with_two_compilations():
    traces = []

    def add(offset, rows, count, tile):
        traces.append(tile)
        return (rows[:, 0] + offset) * (jax.numpy.arange(len(rows)) < count)

    spread = Spread(add, np.int32(10), tile=4, tiles=2)
    for size in (0, 1, 8, 9, 17, 101):
        rows = np.random.default_rng(size).integers(0, 50, (size, 2))
        np.testing.assert_array_equal(spread(rows), rows[:, 0] + 10)
    assert len(traces) == 2


@pytest.mark.parametrize("rate", [0.1, 0.5])
def test_dropout_has_its_rate_and_independent_masks(rate):
    ones = np.ones((200, 256), "f")
    a, b = (Dropout(rate).apply({}, ones, rngs={"dropout": jax.random.key(i)}) for i in range(2))
    assert a.mean() == pytest.approx(1, abs=0.02)
    assert ((a == 0) & (b == 0)).mean() == pytest.approx(rate**2, abs=0.01)
    assert ((a[1:] == 0) & (a[:-1] == 0)).mean() == pytest.approx(rate**2, abs=0.01)
    np.testing.assert_array_equal(Dropout(rate).apply({}, ones), ones)

"""The augmentation of Toyama's section 4.3: sample, generate, verify, balance."""

import itertools
import json
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import tqdm

from mrctl_jax import devices, processes
from mrctl_jax.data.codec import Codec, Rows
from mrctl_jax.data.ordering import NONE
from mrctl_jax.errors import InputError
from mrctl_jax.generation.model import Model
from mrctl_jax.interrupts import deferred_signals
from mrctl_jax.locking import exclusive
from mrctl_jax.plan import Example, Verifier
from mrctl_jax.synthesis.journal import Journal
from mrctl_jax.synthesis.observed import space_of
from mrctl_jax.synthesis.space import PlanSet, Walk
from mrctl_jax.synthesis.tally import Quotas, Tally

ACCEPTED, BALANCED, FAILURES = "accepted.jsonl", "balanced.jsonl", "failures.jsonl"

_CALLS_PER_BLOCK = 8
_LEAST_BLOCK = 4096


def augment(
    model: Model,
    output: str | Path,
    *,
    orders: int | None = None,
    span: slice | None = None,
    seed: int | None = None,
    failures_only: bool = False,
    until_balanced: bool = False,
    gate: Verifier | None = None,
) -> dict[str, Any]:
    """Writes verified pairs for plans that the corpus does not have, and returns the report.

    A pass that was stopped goes on from its last block of plans.

    Args:
        model: The generator and the verifier.
        output: A folder for the pairs and `report.json`.
        orders: The most orders to try for one combination of values. By default the config's.
        span: In place of `orders`, these indices of all the plans that there are.
        seed: Picks the orders and shuffles the plans. By default the config's.
        failures_only: Whether to write the rejected texts in place of the pairs. The corpus's
            plans are then tried too.
        until_balanced: Whether to skip a plan once its number of facts has filled its quota.
        gate: A second verifier, which must also accept each pair.
    """
    output, codec, directory = Path(output), model.codec, model.directory
    if codec.order == NONE:
        raise InputError("this model was not trained to control order, which a pair needs")
    if span and orders is not None:
        raise InputError("a range has all orders of its plans: give a range or orders, not both")
    orders = directory.config["orders"] if orders is None else orders
    seed = directory.config["seed"] if seed is None else seed
    if orders < 1 or seed < 0:
        raise InputError("orders must be positive, and seed not negative")
    space = space_of(codec, directory.plans("training_plans"))
    walk = space.walk_all(span, seed) if span else space.walk(orders, seed)
    settings = {"range": [walk.indices.start, walk.indices.stop]} if span else {"orders": orders}
    settings |= {"seed": seed, "failures_only": failures_only, "until_balanced": until_balanced}
    settings |= {"weights": model.checksum, "gate": getattr(gate, "name", "own") if gate else None}
    with exclusive(output):
        journal = Journal(output, [FAILURES] if failures_only else [ACCEPTED, BALANCED], settings)
        devices.announce()
        report = settings | _Pass(model, walk, failures_only, until_balanced, gate).run(journal)
        journal.finish(report)
    return report


class _Pass:
    def __init__(
        self,
        model: Model,
        walk: Walk,
        failures_only: bool,
        until_balanced: bool,
        gate: Verifier | None,
    ) -> None:
        self.model, self.walk, self.gate = model, walk, gate
        self.failures_only, self.until_balanced = failures_only, until_balanced
        training, held_out = map(model.directory.plans, ("training_plans", "held_out_plans"))
        self.known = PlanSet(training, held_out)
        self.quotas, self.tally = Quotas(training, model.codec.most_facts), Tally(model.codec)

    def run(self, journal: Journal) -> dict[str, Any]:
        """Works through the blocks that the journal lacks, and returns the counts of all."""
        quotas, tally, state = self.quotas, self.tally, journal.state
        counts = {"left": quotas.left, "by_facts": tally.by_facts, "by_token": tally.by_token}
        for name, array in counts.items():
            array[:] = state.get(name, array)
        done, began = state.get("done", 0), time.monotonic() - state.get("seconds", 0)
        # The block decides which plans balancing skips, so there it must not vary with the devices.
        calls = 0 if self.until_balanced else _CALLS_PER_BLOCK
        size = max(_LEAST_BLOCK, calls * self.model.kernel.rows_per_call)
        indices, quiet = self.walk.indices, None if processes.is_first() else True
        with (
            deferred_signals() as interrupted,
            tqdm.tqdm(None, "augment", len(indices), initial=done, disable=quiet) as bar,
        ):
            while (block := indices[done : done + size]) and not interrupted():
                lines = self._synthesize(block)
                done += len(block)
                state = {name: array.tolist() for name, array in counts.items()}
                journal.append(lines, state | {"done": done, "seconds": time.monotonic() - began})
                bar.update(len(block))
        return {"seconds": round(time.monotonic() - began, 1)} | tally.report(quotas)

    def _synthesize(self, block: range) -> list[Iterable[str]]:
        """The lines that a block adds to each file."""
        if not len(plans := self._sample(block)):
            return []
        texts, accepted = map(np.asarray, self.model.kernel(plans))  # generates, then verifies
        if self.gate:
            pairs = _examples(self.model.codec, plans[accepted], texts[accepted])
            verdicts = self.gate.verify([e.plan for e in pairs], [e.text for e in pairs])
            accepted[accepted.copy()] = [verdict.ok for verdict in verdicts]
        self.tally.add(plans, accepted)
        if self.failures_only:
            return [_as_json_lines(self.model.codec, plans[~accepted], texts[~accepted])]
        balanced = self.quotas.take(plans, accepted)
        lines = _as_json_lines(self.model.codec, plans[accepted], texts[accepted])
        return [lines, itertools.compress(lines, balanced[accepted])]

    def _sample(self, block: range) -> Rows:
        plans = self.walk.plans(block)
        plans = plans if self.failures_only else plans[self.known.lacks(plans)]
        return plans[self.quotas.wanted(plans)] if self.until_balanced else plans


def _examples(codec: Codec, plans: Rows, texts: Rows) -> list[Example]:
    pairs = zip(map(codec.decode_plan, plans.tolist()), texts.tolist(), strict=True)
    return [Example(plan, codec.join(plan, codec.decode_words(row))) for plan, row in pairs]


def _as_json_lines(codec: Codec, plans: Rows, texts: Rows) -> list[str]:
    pairs = ({"mr": str(plan), "text": text} for plan, text in _examples(codec, plans, texts))
    return [json.dumps(pair, ensure_ascii=False) + "\n" for pair in pairs]

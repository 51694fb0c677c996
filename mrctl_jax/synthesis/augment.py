"""The augmentation of Toyama's section 4.3: sample, generate, verify, balance."""

import itertools
import json
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np
import tqdm

from mrctl_jax.data.codec import Codec, Rows
from mrctl_jax.errors import InputError
from mrctl_jax.files import replacing, write_json
from mrctl_jax.generation.model import Model
from mrctl_jax.synthesis.space import PlanSet, PlanSpace, count_facts
from mrctl_jax.synthesis.tally import Quotas, Tally

ACCEPTED, BALANCED, REPORT = "accepted.jsonl", "balanced.jsonl", "report.json"


def augment(
    model: Model,
    output: str | Path,
    *,
    orders: int | None = None,
    seed: int | None = None,
    until_balanced: bool = False,
) -> dict[str, Any]:
    """Writes verified pairs for plans that the corpus does not have, and returns the report.

    Args:
        model: The generator and the verifier.
        output: A folder for `accepted.jsonl`, `balanced.jsonl` and `report.json`.
        orders: The most orders to try for one combination of values. By default the config's.
        seed: Picks the orders and shuffles the plans. By default the config's.
        until_balanced: Whether to skip a plan once its number of facts has filled its quota.
    """
    output, codec, config = Path(output), model.codec, model.directory.config
    orders, seed = (
        config["orders"] if orders is None else orders,
        config["seed"] if seed is None else seed,
    )
    if orders < 1 or seed < 0:
        raise InputError("orders must be positive, and seed not negative")
    if (output / REPORT).exists():
        raise InputError(f"{output} already holds a finished pass: name another folder")
    space, tally, began = PlanSpace(codec), Tally(codec), time.monotonic()
    training = model.directory.plans("training_plans")
    known = PlanSet(training, model.directory.plans("held_out_plans"))
    quotas = Quotas(np.bincount(count_facts(training), minlength=len(codec.schema.attributes) + 1))

    def unseen(blocks: Iterable[Rows]) -> Iterator[Rows]:
        for block in _with_progress(blocks, space.size(orders)):
            yield block[known.lacks(block) & (quotas.wanted(block) | (not until_balanced))]

    with replacing(output / ACCEPTED) as everything, replacing(output / BALANCED) as balanced:
        for plans in _batches(unseen(space.sample(orders, seed)), model.kernel.rows_per_call):
            texts, accepted = map(np.asarray, model.kernel(plans))
            taken = quotas.take(plans, accepted)
            tally.add(plans, accepted)
            _write(everything, balanced, codec, plans[accepted], texts[accepted], taken[accepted])

    settings = {"orders": orders, "seed": seed, "seconds": round(time.monotonic() - began, 1)}
    report = settings | tally.report(quotas)
    write_json(output / REPORT, report)
    return report


def _with_progress(blocks: Iterable[Rows], total: int) -> Iterator[Rows]:
    """The same rows in small blocks, under a progress bar."""
    with tqdm.tqdm(desc="augment", total=total, unit=" plans", disable=None) as bar:
        for block in blocks:
            for first in range(0, len(block), 1024):
                yield (some := block[first : first + 1024])
                bar.update(len(some))


def _batches(blocks: Iterator[Rows], size: int) -> Iterator[Rows]:
    """The rows of `blocks`, `size` at a time."""
    waiting: list[Rows] = []
    for block in blocks:
        waiting.append(block)
        if sum(map(len, waiting)) >= size:
            rows = np.concatenate(waiting)
            whole = len(rows) - len(rows) % size
            yield rows[:whole]
            waiting = [rows[whole:]]
    if any(map(len, waiting)):
        yield np.concatenate(waiting)


def _write(
    everything: IO[str],
    balanced: IO[str],
    codec: Codec,
    plans: Rows,
    texts: Rows,
    taken: np.ndarray,
) -> None:
    lines = []
    for plan_row, text_row in zip(plans.tolist(), texts.tolist(), strict=True):
        plan = codec.decode_plan(plan_row)
        pair = {"mr": str(plan), "text": codec.join(plan, codec.decode_words(text_row))}
        lines.append(json.dumps(pair, ensure_ascii=False) + "\n")
    everything.writelines(lines)
    balanced.writelines(itertools.compress(lines, taken))

"""The augmentation of Toyama's section 4.3: sample, generate, verify, balance."""

import itertools
import json
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import tqdm

from mrctl_jax.data.codec import Codec, Rows
from mrctl_jax.errors import InputError
from mrctl_jax.files import replacing, write_json
from mrctl_jax.generation.model import Model
from mrctl_jax.synthesis.space import PlanSet, PlanSpace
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
    orders = config["orders"] if orders is None else orders
    seed = config["seed"] if seed is None else seed
    if orders < 1 or seed < 0:
        raise InputError("orders must be positive, and seed not negative")
    if (output / REPORT).exists():
        raise InputError(f"{output} already holds a finished pass: name another folder")
    tally, began = Tally(codec), time.monotonic()
    quotas = Quotas(model.directory.plans("training_plans"), len(codec.schema.attributes))

    sampled = _sample_new_plans(model, orders, seed)
    if until_balanced:
        sampled = (plans[quotas.wanted(plans)] for plans in sampled)
    with replacing(output / ACCEPTED) as everything, replacing(output / BALANCED) as balanced:
        for plans in _batches(sampled, model.kernel.rows_per_call):
            texts, accepted = map(np.asarray, model.kernel(plans))  # generates, then verifies
            taken = quotas.take(plans, accepted)
            tally.add(plans, accepted)
            lines = _as_json_lines(codec, plans[accepted], texts[accepted])
            everything.writelines(lines)
            balanced.writelines(itertools.compress(lines, taken[accepted]))

    settings = {"orders": orders, "seed": seed, "seconds": round(time.monotonic() - began, 1)}
    report = settings | tally.report(quotas)
    write_json(output / REPORT, report)
    return report


def _sample_new_plans(model: Model, orders: int, seed: int) -> Iterator[Rows]:
    """The plans of a pass that the corpus lacks, a few at a time, under a progress bar."""
    space = PlanSpace(model.codec)
    known = PlanSet(*map(model.directory.plans, ("training_plans", "held_out_plans")))
    with tqdm.tqdm(desc="augment", total=space.size(orders), unit=" plans", disable=None) as bar:
        for block in space.sample(orders, seed):
            for plans in np.array_split(block, 16):
                yield plans[known.lacks(plans)]
                bar.update(len(plans))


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


def _as_json_lines(codec: Codec, plans: Rows, texts: Rows) -> list[str]:
    lines = []
    for plan_row, text_row in zip(plans.tolist(), texts.tolist(), strict=True):
        plan = codec.decode_plan(plan_row)
        pair = {"mr": str(plan), "text": codec.join(plan, codec.decode_words(text_row))}
        lines.append(json.dumps(pair, ensure_ascii=False) + "\n")
    return lines

"""Times synthesis beside CTranslate2 and training beside PyTorch, in turn, on the same inputs."""

import argparse
import collections
import importlib
import json
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.timing import Timing, isolated
from mrctl_jax import SHIPPED

_HEADER = "| | Rate/s | Ratio | Of ceiling | Warm-up, s | Peak MB |\n|---|--:|--:|--:|--:|--:|"


def _call(name: str, *arguments: Any) -> Any:
    module, _, function = name.partition(".")
    return getattr(importlib.import_module(f"benchmarks.{module}"), function)(*arguments)


def _apart(name: str, *arguments: Any) -> Any:
    """Calls `module.function` in its own process: this one imports no engine."""
    return isolated(_call, name, *arguments)


def _table(title: str, timings: dict[str, Timing], flops: float, ceiling: float) -> None:
    best_peer = max(timing.rate for name, timing in timings.items() if name != "mrctl_jax")
    print(f"\n{title}, {flops / 1e6:.0f} MFLOP each\n\n{_HEADER}")
    for name, (rate, warm_up, megabytes, _) in timings.items():
        shares = f"{rate / best_peer:.2f} | {rate * flops / ceiling:.0%}"
        print(f"| {name} | {rate:,.0f} | {shares} | {warm_up:.1f} | {megabytes:,.0f} |", flush=True)


def _synthesis(model: str, count: int, runs: int, ceiling: float) -> None:
    from benchmarks.peer_ctranslate2 import setups

    plans = _apart("ours.sample_plans", model, count)
    with tempfile.TemporaryDirectory() as name:
        codec, context = _apart("peer_ctranslate2.convert", model, Path(name))

        def peer(setup: Any, some: Any, runs: int) -> Timing:
            return _apart(
                "peer_ctranslate2.synthesize", Path(name), codec, context, setup, some, runs
            )

        best = {}
        for setup in setups(len(os.sched_getaffinity(0))):
            rate = peer(setup, plans[: count // 4], 1).rate
            print(f"{setup}: {rate:,.0f}/s", file=sys.stderr)
            best[setup.compute_type] = max(best.get(setup.compute_type, (0,)), (rate, setup))
        # Turn and turn about, since a shared machine's speed drifts from minute to minute.
        rounds: dict[str, list[Timing]] = collections.defaultdict(list)
        for _ in range(runs):
            ours, flops = _apart("ours.synthesize", model, plans, 1)
            rounds["mrctl_jax"].append(ours)
            for kind, (_, setup) in best.items():
                label = f"CTranslate2, {kind}, batch {setup.batch}, {setup.workers} workers"
                rounds[label].append(peer(setup, plans, 1))
    timings = {
        label: sorted(some, key=lambda t: t.rate)[runs // 2] for label, some in rounds.items()
    }

    _table(f"Synthesize and verify, {len(plans):,} plans", timings, flops, ceiling)
    print(f"\nmrctl_jax accepts {ours.output[1].mean():.2%}.")
    for label, timing in list(timings.items())[1:]:
        texts, verdicts = (a == b for a, b in zip(timing.output, ours.output, strict=True))
        same = f"{texts.all(axis=1).mean():.2%} same texts, {verdicts.mean():.2%} same verdicts"
        print(f"{label}: {same}.")


def _training(model: str, count: int, runs: int, ceiling: float, setups: list[str]) -> None:
    batches, vocabularies = _apart("ours.sample_batches", model, count)
    sizes = json.loads(Path(model, "manifest.json").read_bytes())["parts"]["generator"]["sizes"]
    ours, flops = _apart("ours.train", model, batches, runs)
    timings = {"mrctl_jax": ours}
    for setup in setups:
        timing = _apart("peer_pytorch.train", sizes, vocabularies, setup, batches, runs)
        timings[f"PyTorch, {setup}"] = timing
    _table(f"Training the generator, {count} batches, examples", timings, flops, ceiling)


def main() -> None:
    """Prints the two tables as Markdown."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add, modes = parser.add_argument, ["float32", "bfloat16", "float32+compile", "bfloat16+compile"]
    add("--model", default=str(SHIPPED), metavar="DIR")
    add("--plans", type=int, default=4096, help="0 skips synthesis")
    add("--batches", type=int, default=12, help="0 skips training")
    add("--runs", type=int, default=3, help="the median of these is reported")
    add("--pytorch", nargs="+", choices=modes, default=modes, help="which ways to run it")
    arguments = parser.parse_args()
    ceiling = _apart("ours.ceiling")
    print(f"{_apart('ours.platform')}; matrix products reach {ceiling / 1e9:,.0f} GFLOP/s.")
    if arguments.plans:
        _synthesis(arguments.model, arguments.plans, arguments.runs, ceiling)
    if arguments.batches:
        _training(arguments.model, arguments.batches, arguments.runs, ceiling, arguments.pytorch)

"""Times synthesis and training beside CTranslate2 and PyTorch, in turn, on the same inputs."""

import argparse
import collections
import functools
import importlib
import json
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.timing import Timing, isolated
from mrctl_jax import SHIPPED

_PEERS = {"ctranslate2": "peer_ctranslate2", "pytorch": "peer_pytorch_kernel"}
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


def _contestants(peer: str, model: str, folder: Path, trial: Any) -> dict[str, Callable]:
    """A peer's fastest setup for each number type, as a function from plans to a timing."""
    folder.mkdir()
    codec, context = _apart(f"{peer}.convert", model, folder)
    run = functools.partial(_apart, f"{peer}.synthesize", folder, codec, context)
    best: dict[str, tuple[float, Any]] = {}
    for setup in _call(f"{peer}.setups"):
        rate = run(setup, trial, 1).rate
        print(f"{setup}: {rate:,.0f}/s", file=sys.stderr)
        best[setup.compute_type] = max(best.get(setup.compute_type, (0, None)), (rate, setup))
    return {str(setup): functools.partial(run, setup) for _, setup in best.values()}


def _synthesis(model: str, count: int, runs: int, ceiling: float, peers: list[str]) -> None:
    plans = _apart("ours.sample_plans", model, count)
    with tempfile.TemporaryDirectory() as name:
        others: dict[str, Callable] = {}
        for peer in peers:
            others |= _contestants(_PEERS[peer], model, Path(name, peer), plans[: count // 4])
        # Turn and turn about, since a shared machine's speed drifts from minute to minute.
        rounds: dict[str, list[Timing]] = collections.defaultdict(list)
        for _ in range(runs):
            ours, flops = _apart("ours.synthesize", model, plans, 1)
            rounds["mrctl_jax"].append(ours)
            for label, run in others.items():
                rounds[label].append(run(plans, 1))
    # Later rounds find their code compiled, so the warm-up is that of the first.
    timings = {
        label: sorted(some, key=lambda t: t.rate)[runs // 2]._replace(warm_up=some[0].warm_up)
        for label, some in rounds.items()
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
    add("--pytorch", nargs="+", choices=modes, default=modes, help="ways to train")
    add("--peers", nargs="+", choices=_PEERS, default=["ctranslate2"], help="in synthesis")
    arguments = parser.parse_args()
    model, runs = arguments.model, arguments.runs
    with tempfile.TemporaryDirectory() as cache:
        os.environ["JAX_COMPILATION_CACHE_DIR"] = cache  # so that warm-up shows compiling
        ceiling = _apart("ours.ceiling")
        print(f"{_apart('ours.platform')}; matrix products reach {ceiling / 1e9:,.0f} GFLOP/s.")
        if arguments.plans:
            _synthesis(model, arguments.plans, runs, ceiling, arguments.peers)
        if arguments.batches:
            _training(model, arguments.batches, runs, ceiling, arguments.pytorch)

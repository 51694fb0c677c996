"""The Transformer experiments of Toyama's sections 3.6, 4.5 and 5.2.1, trained and scored."""

import dataclasses
import json
import logging
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from mrctl_jax.data.corpus import load_corpus
from mrctl_jax.data.ordering import NONE
from mrctl_jax.evaluation.accuracy import accepted, mrcheck, share
from mrctl_jax.evaluation.references import score_against
from mrctl_jax.evaluation.suite import reorder, with_own_labels
from mrctl_jax.files import write_json
from mrctl_jax.generation.model import Model
from mrctl_jax.generation.realizers import BEAM, GREEDY
from mrctl_jax.locking import exclusive
from mrctl_jax.pipeline.evaluating import judge_of
from mrctl_jax.pipeline.settings import Settings, load_settings
from mrctl_jax.pipeline.stages import run
from mrctl_jax.plan import Example, Plan, Result, Verdict, Verifier

# Each is a config. `paper` goes on from `order`, and its verifier does every MRcheck.
EXPERIMENTS = ("order", "paper", "no_order", "decoder_order", "length", "sentences", "original")
RESULTS = "reproduction.json"

_SMALL: dict[str, dict[str, Any]] = {
    "model": {"width": 128, "hidden": 320, "heads": 4, "kv_heads": 1}
    | {"encoder_layers": 2, "decoder_layers": 2},
    "train": {"muon": True, "learning_rate": 4e-3, "batch_size": 256, "average": 0.99}
    | {"shapes": 3, "epochs": 6},
}
SMALL = {
    f"{role}.{section}.{key}": str(value)
    for role in ("generator", "verifier")
    for section, values in _SMALL.items()
    for key, value in values.items()
} | {
    "verifier.model.context": "3",
    "verifier.train.epochs": "4",
    "verifier.retrain_epochs": "2",
    "generator.retrain_epochs": "2",
}
_log = logging.getLogger(__name__)


def reproduce(
    workdir: Path, overrides: Mapping[str, str], original: str = "", *, with_meteor: bool = True
) -> dict[str, dict[str, Any]]:
    """Trains and scores the experiments that `workdir` lacks, and returns the figures of all.

    Args:
        workdir: Gets a model directory for each experiment, and `reproduction.json`.
        overrides: Settings to change in every config.
        original: A copy of the original E2E corpus. Without it, that experiment is left out.
        with_meteor: Whether to try METEOR.
    """
    configs = {
        name: load_settings(name, {**overrides, "data.source": original})
        if name == "original"
        else load_settings(name, overrides)
        for name in EXPERIMENTS
        if original or name != "original"
    }
    if original:
        load_corpus(configs["original"].data)  # a wrong path shows now, not hours later
    with exclusive(workdir):
        for name, settings in configs.items():
            _train(name, settings, workdir)
        data, results = configs["paper"].data, {}
        test = load_corpus(data)["development" if data.development else "test"]
        bench = _Bench(test, Model(workdir / "paper"), judge_of(data.judge_name), with_meteor)
        for name in configs:
            model, path = Model(workdir / name), workdir / name / RESULTS
            stamp = [model.checksum, bench.checker.checksum, with_meteor]
            if not path.exists() or json.loads(path.read_bytes())["stamp"] != stamp:
                _log.info("Scoring: %s", name)
                write_json(path, bench.figures(model) | {"stamp": stamp})
            results[name] = json.loads(path.read_bytes())
        write_json(workdir / RESULTS, results)
    return results


def _train(name: str, settings: Settings, workdir: Path) -> None:
    _log.info("Experiment: %s", name)
    if name == "paper" and not (workdir / name).exists():
        shutil.copytree(workdir / "order", workdir / "paper.partial", dirs_exist_ok=True)
        (workdir / "paper.partial").rename(workdir / name)
    stages = tuple(stage for stage in settings.stages if stage != "evaluate")
    run(dataclasses.replace(settings, stages=stages), workdir / name)


class _Bench(NamedTuple):
    test: Sequence[Example]
    checker: Model
    judge: Verifier | None
    with_meteor: bool

    def figures(self, model: Model) -> dict[str, Any]:
        """A model's scores and accuracies, when it is given each item's own labels."""
        codec = model.codec
        plans = [Plan(example.plan.facts) for example in self.test]
        # The original corpus lacks a few of the refined one's values.
        asked = [
            with_own_labels(codec, example, codec.controls)
            if codec.knows(example.plan)
            else Plan(tuple(f for f in example.plan.facts if codec.knows(Plan((f,)))))
            for example in self.test
        ]
        results = model.generate_many(asked, realizer=(GREEDY, BEAM))
        outputs = [Example(plan, r.text) for plan, r in zip(plans, results, strict=True)]
        figures = {
            "scores": score_against(outputs, self.test, self.with_meteor),
            "test": self._accuracy(plans, results),
            "reordered": None,
            "sentences": share(result.verdict.sentences_ok for result in results),
            "length": share(result.verdict.length_ok for result in results),
            "verifier": mrcheck(self._read_back(model)),
        }
        if codec.order != NONE and not codec.controls:
            others = reorder(model, plans, seed=0)
            results = model.generate_many(others, realizer=(GREEDY, BEAM))
            figures["reordered"] = self._accuracy(others, results)
        return figures

    def _read_back(self, model: Model) -> list[Verdict]:
        known = [example for example in self.test if model.codec.knows(example.plan)]
        return model.check_many([Plan(e.plan.facts) for e in known], [e.text for e in known])

    def _accuracy(self, plans: Sequence[Plan], results: Sequence[Result]) -> dict[str, Any]:
        texts = [result.text for result in results]
        return {
            "count": len(plans),
            "first_try": share(r.verified and r.method == GREEDY for r in results),
            "mrcheck": accepted(self.checker.check_many(plans, texts)),
            "judged": accepted(self.judge.verify(plans, texts)) if self.judge else None,
        }

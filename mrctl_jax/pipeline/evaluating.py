"""Setting up an evaluation: the weights, the corpus that they were trained on, and its judge."""

import dataclasses
from collections.abc import Callable, Sequence
from pathlib import Path

from mrctl_jax.data.corpus import Corpus, DataSettings
from mrctl_jax.errors import InputError
from mrctl_jax.evaluation.suite import Suite
from mrctl_jax.generation.model import Model
from mrctl_jax.pipeline.corpora import prepare
from mrctl_jax.pipeline.settings import Settings, load_settings
from mrctl_jax.plan import Verifier
from mrctl_jax.storage import ModelDirectory, Network, architecture
from mrctl_jax.training import checkpoints
from mrctl_jax.verification.e2e_judge import RuleVerifier
from mrctl_jax.verification.entailment import NliVerifier
from mrctl_jax.verification.listings_judge import ListingsJudge
from mrctl_jax.verification.viggo_judge import ViggoJudge


def load_at(directory: str | Path, paths: Sequence[str | Path]) -> Model:
    """The model in `directory`, with the weights of checkpoints in place of its best ones.

    A checkpoint is a folder such as `checkpoints/generator/1280`, whose parent names its role.
    """
    stored, networks = ModelDirectory(directory), {}
    settings = Settings.from_config(stored.config)
    for path in (Path(path).resolve() for path in paths):
        role = path.parent.name.removesuffix("_retrained")
        if role not in ("generator", "verifier") or not path.is_dir():
            raise InputError(f"{path} is not a checkpoint, such as DIR/checkpoints/generator/STEP")
        if role in networks:
            raise InputError(f"two checkpoints are named for the {role}")
        model = architecture(role, getattr(settings, role).model, stored.codec)
        networks[role] = Network(model, checkpoints.weights(path, model))
    return Model(directory, **networks)


def data_of(model: Model | None, source: str = "", data_dir: str = "") -> DataSettings:
    """The data settings of a model, or without one the paper's, at their present location."""
    data = (Settings.from_config(model.directory.config) if model else load_settings("paper")).data
    trained_from = data.source if Path(data.source).exists() else ""
    return dataclasses.replace(
        data, source=source or trained_from, data_dir=data_dir or data.data_dir
    )


def judge_of(name: str, model: Model | None = None) -> Verifier | None:
    """One of the `JUDGES`. NLI takes the templates of the model, if there is one."""
    if name == "nli":
        return NliVerifier(statements=model.statements if model else None, pointing=False)
    rules: dict[str, Callable[[], Verifier]] = {
        "e2e": RuleVerifier,
        "viggo": ViggoJudge,
        "listings": ListingsJudge,
    }
    return rules[name]() if name else None


def suite_for(
    model: Model | None,
    data: DataSettings,
    split: str | None = None,
    *,
    corpus: Corpus | None = None,
    with_meteor: bool = True,
) -> Suite:
    """The suite on `split`: by default the development set if there is one, else the test set."""
    split = split or ("development" if data.development else "test")
    corpus = corpus or prepare(data).corpus
    return Suite(model, corpus, split, judge_of(data.judge_name, model), with_meteor)

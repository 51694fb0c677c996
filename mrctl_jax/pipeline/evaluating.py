"""Setting up an evaluation: the weights, the corpus that they were trained on, and its judge."""

import dataclasses
import functools
from collections.abc import Sequence
from pathlib import Path

from mrctl_jax import processes
from mrctl_jax.data.corpus import Corpus, DataSettings, load_corpus
from mrctl_jax.errors import InputError
from mrctl_jax.evaluation.suite import JUDGES, Suite
from mrctl_jax.generation.model import Model
from mrctl_jax.pipeline.settings import Settings, load_settings
from mrctl_jax.storage import ModelDirectory, Network, architecture
from mrctl_jax.training import checkpoints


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


def corpus_of(data: DataSettings) -> Corpus:
    """The corpus. The first process reads it before the others, since that may build it."""
    load = functools.cache(lambda: load_corpus(data))
    processes.on_first(load)
    return load()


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
    return Suite(model, corpus or corpus_of(data), split, JUDGES.get(data.domain), with_meteor)

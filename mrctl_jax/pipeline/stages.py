"""The stages of `mrctl train`."""

import dataclasses
import functools
import logging
from collections.abc import Callable, Sequence
from pathlib import Path

import jax
import numpy as np

from mrctl_jax import devices, processes
from mrctl_jax.data.codec import Codec
from mrctl_jax.data.lessons import Lesson
from mrctl_jax.data.lexicon import Lexicon
from mrctl_jax.data.tables import read_examples
from mrctl_jax.data.vocabulary import learn_codec
from mrctl_jax.errors import InputError
from mrctl_jax.evaluation import report
from mrctl_jax.generation.model import Model
from mrctl_jax.locking import exclusive
from mrctl_jax.pipeline.corpora import prepare
from mrctl_jax.pipeline.evaluating import suite_for
from mrctl_jax.pipeline.settings import STAGES, Role, Settings
from mrctl_jax.pipeline.workdir import Record, adopt
from mrctl_jax.plan import Example
from mrctl_jax.storage import ModelDirectory, Network, architecture
from mrctl_jax.storage.parts import MANIFEST
from mrctl_jax.synthesis import (
    BALANCED,
    PROGRESS,
    REPORT,
    Curriculum,
    augment,
    development_plans,
    plan_rows,
    plans_to_compose,
    summary,
)
from mrctl_jax.training import DivergedError, Recipe, fit
from mrctl_jax.training.transfer import transfer

_ROLES = ("verifier", "generator")
_NEEDS = {"augment": _ROLES, "retrain": ("augment",), "evaluate": _ROLES}
_log = logging.getLogger(__name__)


def run(settings: Settings, workdir: str | Path) -> None:
    """Runs those of the config's stages that `workdir` has not finished."""
    workdir = Path(workdir).expanduser()
    devices.start()
    with exclusive(workdir):
        job = _Run(settings, workdir)
        stages: dict[str, Callable[[], None]] = {
            "verifier": functools.partial(job.train, "verifier"),
            "generator": functools.partial(job.train, "generator"),
            "augment": job.augment,
            "retrain": job.retrain,
            "evaluate": job.evaluate,
        }
        for stage in STAGES:
            if stage in settings.stages and stage not in job.record.finished:
                devices.announce()
                _log.info("Stage: %s", stage)
                stages[stage]()
                job.record.finish(stage)


class _Run:
    def __init__(self, settings: Settings, workdir: Path) -> None:
        self.settings, self.workdir = settings, workdir
        if settings.start and not (workdir / MANIFEST).exists():
            ModelDirectory(settings.start)  # a wrong path shows now, before anything is written
        self._prepared = prepare(settings.data)
        self.corpus = self._prepared.corpus
        self.record = Record(workdir, self.corpus)
        for stage in settings.stages:
            for need in set(_NEEDS.get(stage, ())) - {*settings.stages, *self.record.finished}:
                raise InputError(f"the stage {stage} needs the stage {need} before it")
        if (workdir / MANIFEST).exists():
            adopt(self.directory, settings, self.record)
        processes.on_first(self._prepare)

    @property
    def directory(self) -> ModelDirectory:
        """The workdir as it stands, whichever process wrote to it."""
        return ModelDirectory(self.workdir)

    @functools.cached_property
    def codec(self) -> Codec:
        return self.directory.codec

    def _prepare(self) -> None:
        """Adds whichever of the parts that need no training the workdir lacks."""
        settings, train, templates = self.settings, self.corpus["train"], self._prepared.templates
        if not (self.workdir / MANIFEST).exists():
            self._prepared.write_changes(self.workdir / "refinement.jsonl")
            learned = learn_codec(
                train, settings.data, settings.controls, settings.order, templates
            )
            ModelDirectory.create(self.workdir, dataclasses.asdict(settings), learned)
        directory, codec = self.directory, self.codec
        if "held_out_plans" not in directory:
            others = [
                e.plan for name, split in self.corpus.items() if name != "train" for e in split
            ]
            directory.save_plans("training_plans", plan_rows(codec, (e.plan for e in train)))
            held_out = plan_rows(codec, [*others, *development_plans(codec, self.corpus)])
            directory.save_plans("held_out_plans", held_out)
        if "lexicon" not in directory:
            texts = [lesson.text for lesson in self._corpus_lessons]
            directory.save_templates(templates)
            directory.save_lexicon(Lexicon.learn(codec.schema, texts))

    def train(self, name: str) -> None:
        role: Role = getattr(self.settings, name)
        model = architecture(name, role.model, self.codec)
        params = jax.jit(model.initial_params)(jax.random.key(self.settings.seed))
        start = Network(model, params)
        if self.settings.start:
            start = transfer(ModelDirectory(self.settings.start), name, start, self.codec)
        self._fit(name, name, start, role.train, self._training)

    def augment(self) -> None:
        folder = self.workdir / "augment"
        if not (folder / REPORT).exists():
            _log.info("%s", summary(augment(Model(self.workdir), folder, until_balanced=True)))
        # A kill just after the report was written leaves this behind.
        processes.on_first(lambda: (folder / PROGRESS).unlink(missing_ok=True))

    def retrain(self) -> None:
        """Goes on from the trained weights, with the corpus and the synthesized pairs together."""
        synthesized = read_examples(self.workdir / "augment" / BALANCED)
        plans = plan_rows(self.codec, (example.plan for example in synthesized))
        processes.on_first(lambda: self.directory.save_plans("synthesized_plans", plans))
        data = self._curriculum(synthesized)
        for name in _ROLES:
            role: Role = getattr(self.settings, name)
            if role.retrain_epochs:
                recipe = dataclasses.replace(role.train, epochs=role.retrain_epochs)
                self._fit(name, f"{name}_retrained", self.directory.network(name), recipe, data)

    def evaluate(self) -> None:
        evaluation = suite_for(
            Model(self.workdir), self.settings.data, corpus=self.corpus
        ).of_model()
        processes.on_first(lambda: report.write(evaluation, self.workdir / "evaluation"))
        _log.info("%s", report.summary(evaluation.report))

    def _lessons(self, examples: Sequence[Example]) -> list[Lesson]:
        return [Lesson.of(self.codec, example) for example in examples]

    def _curriculum(self, synthesized: Sequence[Example] = ()) -> Curriculum:
        data, directory, plans = self.settings.data, self.directory, []
        if data.composed:
            plans = plans_to_compose(directory, data.composed, self.settings.seed)
            rows = np.unique(plan_rows(self.codec, plans), axis=0)
            processes.on_first(lambda: directory.save_plans("composed_plans", rows))
        lessons = [*self._corpus_lessons, *self._lessons(synthesized)]
        return Curriculum(
            self.codec,
            directory.lexicon,
            directory.templates,
            data,
            lessons,
            plans,
            self.settings.seed,
        )

    @functools.cached_property
    def _corpus_lessons(self) -> list[Lesson]:
        return self._lessons(self.corpus["train"])

    @functools.cached_property
    def _training(self) -> Curriculum:
        return self._curriculum()

    @functools.cached_property
    def _validation(self) -> Curriculum:
        """The examples that choose the best epoch, less any with a value that training lacks."""
        examples = self.corpus.get("development") or self.corpus["validation"]
        lessons = self._lessons([e for e in examples if self.codec.knows(e.plan)])
        data, seed = self.settings.data, self.settings.seed
        data = dataclasses.replace(data, swapped=0, wrong=min(data.wrong, len(lessons)))
        return Curriculum(
            self.codec, self.directory.lexicon, self.directory.templates, data, lessons, (), seed
        )

    def _fit(self, role: str, name: str, start: Network, recipe: Recipe, data: Curriculum) -> None:
        pairs = getattr(data, role)(), getattr(self._validation, role)()

        def keep(best: Network) -> None:
            processes.on_first(lambda: self.directory.save_network(role, best))

        try:
            keep(
                fit(start, recipe, *pairs, workdir=self.workdir, name=name, seed=self.settings.seed)
            )
        except DivergedError as error:
            if error.best:
                keep(error.best)
            raise

"""`mrctl train` for the realizers that start from a pretrained model."""

import dataclasses
import itertools
import json
import logging
import random
from pathlib import Path

import numpy as np

from mrctl_jax import devices, processes
from mrctl_jax.data import wikisplit
from mrctl_jax.data.batches import Pairs
from mrctl_jax.data.pieces import Pieces, Rewrite, as_pairs, learn_shortlist
from mrctl_jax.data.sources import Corpus, read_corpus
from mrctl_jax.data.tables import read_templates
from mrctl_jax.errors import InputError
from mrctl_jax.generation.editing import EDITING
from mrctl_jax.generation.fusion import FUSION
from mrctl_jax.locking import exclusive
from mrctl_jax.models.encoder import TAGS
from mrctl_jax.pipeline.settings import WIKISPLIT, Tuning
from mrctl_jax.pipeline.workdir import Record, adopt
from mrctl_jax.plan import Example
from mrctl_jax.plan.anchors import Anchors
from mrctl_jax.plan.arranger import Arranger
from mrctl_jax.plan.induction import learn_templates
from mrctl_jax.plan.statements import Statements
from mrctl_jax.special_tokens import SPECIAL_TOKENS
from mrctl_jax.storage import Network
from mrctl_jax.storage.hub import Published
from mrctl_jax.storage.parts import MANIFEST
from mrctl_jax.storage.pretrained import load_encoder, load_t5, with_shortlist
from mrctl_jax.storage.realizers import RealizerDirectory
from mrctl_jax.synthesis.renaming import as_said, renamed
from mrctl_jax.synthesis.rewrites import fusions, learn_tags, mine_edits, tagger_pairs
from mrctl_jax.training import fit
from mrctl_jax.verification.aligning import labelled

_COMMON_TOKENS = 2000  # that are on every shortlist
_MOST_VALIDATED = 300
_log = logging.getLogger(__name__)


def tune(settings: Tuning, workdir: str | Path) -> None:
    """Makes `workdir` the model directory of the config's realizer, or goes on with that."""
    workdir = Path(workdir).expanduser()
    devices.start()
    with exclusive(workdir):
        job = _Tuner(settings)
        record = Record(workdir, job.corpus or job.pretraining)
        if (workdir / MANIFEST).exists():
            adopt(RealizerDirectory(workdir), settings, record)
        if "tune" in record.finished:
            return
        devices.announce()
        start, train, validation = job.editing() if settings.realizer == EDITING else job.fusion()
        _log.info("Training on %s pairs", f"{len(train.source):,}")
        processes.on_first(lambda: job.save(workdir))
        start = Network(_with_dropout(start, settings.dropout), start.params)
        name, seed = settings.realizer, settings.seed
        best = fit(start, settings.train, train, validation, workdir=workdir, name=name, seed=seed)
        processes.on_first(lambda: RealizerDirectory(workdir).save_network(best))
        record.finish("tune")


def _with_dropout(network: Network, rate: float) -> object:
    return network.model.clone(sizes=dataclasses.replace(network.model.sizes, dropout=rate))


class _Tuner:
    """The data of a run, what is counted from it, and the pairs that its model trains on."""

    def __init__(self, settings: Tuning) -> None:
        self.settings, self._rng, data = settings, random.Random(settings.seed), settings.data
        self.corpus: Corpus = {}
        self.pretraining: list[Rewrite] = []
        self._parts: dict[str, str] = {}
        if data.corpus == WIKISPLIT:
            self.pretraining = wikisplit.read(data.source, settings.seed)
        else:
            corpus = read_corpus(data.source, ["validation"])
            validated = min(_MOST_VALIDATED, max(10, data.examples // 4) if data.examples else 999)
            for split, most in (("train", data.examples), ("validation", validated)):
                self.corpus[split] = self._some(corpus[split], most)

    def _some(self, examples: list[Example], most: int) -> list[Example]:
        return self._rng.sample(examples, most) if 0 < most < len(examples) else examples

    def _examples(self) -> tuple[list[Example], list[Example], Statements]:
        """Learns templates and a planner. Only texts that keep every name are worth imitating."""
        held = {example.text for example in self.corpus["validation"]}
        both = [*self.corpus["train"], *self.corpus["validation"]]
        # Editing pairs examples by their facts, whose names must therefore stay as they are.
        both = labelled(both if self.settings.realizer == EDITING else list(map(as_said, both)))
        train, validation = (
            [e for e in both if (e.text in held) == side] for side in (False, True)
        )
        self._templates = learn_templates(train)
        if path := self.settings.data.templates:
            self._templates = read_templates(path).over(self._templates)
        self._parts["planner"] = json.dumps(Arranger.learn([e.plan for e in train]).weights)
        anchors = Anchors(Statements(self._templates))
        train, validation = (
            [e for e in some if anchors.verdict(*e)] for some in (train, validation)
        )
        _log.info("%d of %d texts keep every name", len(train), len(self.corpus["train"]))
        if not (train and validation):
            raise InputError("too few texts have every name and number of their facts as it is")
        return train, validation, anchors.statements

    def _rewrites(self) -> tuple[list[Rewrite], list[Rewrite]]:
        if self.pretraining:
            held = min(_MOST_VALIDATED, max(1, len(self.pretraining) // 20))
            return self.pretraining[held:], self.pretraining[:held]
        train, validation, statements = self._examples()
        lacking = max(0, self.settings.data.epoch - len(train))
        train = [*train, *itertools.islice(renamed(train, self._rng), lacking)]
        linearised = self.settings.linearised
        return (
            fusions(train, statements, linearised, self._rng),
            fusions(validation, statements, linearised, self._rng),
        )

    def fusion(self) -> tuple[Network, Pairs, Pairs]:
        """T5, with a shortlist that has what the lessons need, and the lessons."""
        if (Path(start := self.settings.start).expanduser() / MANIFEST).is_file():
            directory = RealizerDirectory(start, FUSION)
            t5, tokenizer = directory.network(), directory.tokenizer()
            always = t5.params["frozen"]["shortlist"].tolist()
        elif start.startswith((".", "/", "~")) and not Path(start).expanduser().exists():
            raise InputError(
                f"there is no {start} to start from: build it with `mrctl train --config fusion "
                f"--workdir {start}`, or set --config.start"
            )
        else:
            t5, tokenizer = load_t5(Published(start)), Published(start).tokenizer()
            always = range(min(_COMMON_TOKENS, t5.model.source.vocabulary))
        self._parts["tokenizer"] = tokenizer.json
        train, validation = map(Pieces(tokenizer).encode_lessons, self._rewrites())
        shortlist = learn_shortlist(train, always, t5.model.source.vocabulary)
        return (
            with_shortlist(t5, shortlist),
            as_pairs(train, shortlist),
            as_pairs(validation, shortlist),
        )

    def editing(self) -> tuple[Network, Pairs, Pairs]:
        """The encoder with a new tagging head, and the edits that are mined from the examples."""
        published, (*splits, statements) = Published(self.settings.start), self._examples()
        train, validation = (list(mine_edits(some, statements, self._rng)) for some in splits)
        tags = learn_tags(published.tokenizer(), train, self.settings.phrases)
        self._parts |= {"tokenizer": tags.tokenizer.json, "phrases": json.dumps(tags.phrases)}
        pairs = tagger_pairs(tags, train), tagger_pairs(tags, validation)
        if not all(len(some.source) for some in pairs):
            raise InputError("too few examples differ from another by one fact: use fusion")
        # Left to learn how common each tag is, the encoder can stop telling its words apart.
        tagger = load_encoder(published, TAGS, len(tags.edits))
        counts = np.bincount(pairs[0].target.ravel(), minlength=len(tags.edits))
        counts[: len(SPECIAL_TOKENS)] = 0
        tagger.params["params"]["logits"]["bias"] = np.log(counts + 0.1, dtype=np.float32)
        return tagger, *pairs

    def save(self, workdir: Path) -> None:
        """Writes every part but the weights."""
        if not (workdir / MANIFEST).exists():
            RealizerDirectory.create(workdir, dataclasses.asdict(self.settings))
        directory = RealizerDirectory(workdir)
        for name, content in ({"planner": json.dumps(Arranger().weights)} | self._parts).items():
            directory.save_json(name, content)
        if self.corpus:
            directory.save_templates(self._templates)

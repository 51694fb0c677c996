"""A trained model, as `mrctl_jax.load` returns it."""

import dataclasses
import functools
import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mrctl_jax import devices
from mrctl_jax.data.codec import Codec
from mrctl_jax.data.licences import with_licences, with_numbers
from mrctl_jax.data.ordering import NONE
from mrctl_jax.decoding import Spread
from mrctl_jax.errors import InputError, unknown
from mrctl_jax.generation.kernel import Synthesized, make_kernel
from mrctl_jax.generation.ladder import Rung, rung
from mrctl_jax.generation.planner import Planner
from mrctl_jax.generation.realizers import BEAM, CONSENSUS, GREEDY, SAMPLE, Searches
from mrctl_jax.generation.splitting import Splitter
from mrctl_jax.generation.writer import Asked, Writer
from mrctl_jax.plan import Plan, Realizer, Result, Schema, Verdict
from mrctl_jax.plan.composer import Composer
from mrctl_jax.plan.statements import Statements
from mrctl_jax.storage import ModelDirectory, Network
from mrctl_jax.verification.trained import TrainedVerifier

_LEAST_DRAWS, _DRAWS_PER_WORDING, _VOTERS = 24, 8, 64


def _as_planned(codec: Codec, plan: Plan, words: Sequence[str]) -> Verdict:
    """The verdict on a text that is known to have its plan's facts, order and sentence breaks."""
    return Verdict(
        order_ok=None if codec.order == NONE else True,
        sentences_ok=True if plan.breaks else None,
        length_ok=plan.length == codec.length_class(plan, len(words)) if plan.length else None,
    )


@dataclasses.dataclass(frozen=True)
class _Vouching:
    """The `Verifier` of the templates' own texts, which can miss nothing but the length."""

    codec: Codec

    def verify(self, plans: Sequence[Plan], texts: Sequence[str]) -> list[Verdict]:
        pairs = zip(plans, texts, strict=True)
        return [_as_planned(self.codec, plan, self.codec.split(plan, text)) for plan, text in pairs]


@dataclasses.dataclass(frozen=True)
class _Brief:
    """A `Realizer` that asks another for short texts, where the plan leaves the length open."""

    realizer: Realizer
    name = SAMPLE

    def realize(self, plans: Sequence[Plan]) -> Sequence[Sequence[str]]:
        return self.realizer.realize(
            [dataclasses.replace(p, length=p.length or "short") for p in plans]
        )


class Model(Writer):
    """A generator under a verifier.

    Args:
        directory: A model directory, or the workdir of a run.
        networks: Weights to use in place of the directory's `generator` or `verifier`.
    """

    def __init__(self, directory: str | Path, **networks: Network) -> None:
        devices.start()
        self.directory = ModelDirectory(directory)
        self.codec = self.directory.codec
        if self.codec.joins:  # it was trained on curated texts
            self.codec = with_licences(self.codec, self.directory.lexicon, self.directory.templates)
        if self.codec.room:  # it was trained on a user's corpus
            self.codec = with_numbers(self.codec, self.directory.templates)
        self._networks = networks | {
            role: self.directory.network(role)
            for role in ("generator", "verifier")
            if role in self.directory and role not in networks
        }

    @property
    def schema(self) -> Schema:
        """The attributes and values that plans may have."""
        return self.codec.schema

    @functools.cached_property
    def statements(self) -> Statements:
        """Each fact as a sentence."""
        return Statements(self.directory.templates)

    @property
    def checksum(self) -> str:
        """Tells these weights from any others."""
        weights = (self.network(role).to_bytes() for role in ("generator", "verifier"))
        return hashlib.sha256(b"".join(weights)).hexdigest()[:16]

    def network(self, role: str) -> Network:
        """The `generator` or the `verifier`."""
        return self._networks.get(role) or self.directory.network(role)

    @functools.cached_property
    def verifier(self) -> TrainedVerifier:
        """The trained text-to-MR model."""
        return TrainedVerifier(self.codec, self.network("verifier"), self.directory.lexicon)

    @property
    def realizers(self) -> dict[str, Realizer]:
        """The rungs of the ladder, by name."""
        return self._realizers(Asked(wanted=1))

    @property
    def voters(self) -> int:
        """How many samples vote on each text. With none, the ladder starts at greedy search."""
        return self.directory.config.get("consensus", 0)

    @functools.cached_property
    def kernel(self) -> Spread[Synthesized]:
        """Rows of plans to greedy texts and verdicts, with no strings in between."""
        return make_kernel(self.codec, self.network("generator"), self.network("verifier"))

    def warm_up(self) -> None:
        """Compiles all that `generate` and `check` can need, so that no later call waits for it."""
        plan = self.directory.plans("training_plans")[0]
        self.kernel.warm_up(plan)
        self._searches.warm_up(plan, consensus=self.voters > 0)
        self.verifier.warm_up()

    def _plan(self, plan: Plan, length: str | None, focus: str | None, natural: bool) -> Plan:
        plan = self.codec.resolve(dataclasses.replace(plan, length=length) if length else plan)
        if natural and self.codec.order == NONE:
            raise InputError("this model was not trained to control order")
        return self._planner.arrange(plan, focus) if natural else plan

    def _rungs(self, steps: Sequence[str | Realizer], asked: Asked) -> list[Rung]:
        own = self._realizers(asked)
        # Samples differ from each other by more than beams do.
        first = [] if asked.wanted == 1 else [CONSENSUS, GREEDY, SAMPLE]
        default = [
            name for name in dict.fromkeys([*first, *own]) if name != CONSENSUS or self.voters
        ]
        rungs = [self._rung(step, own, asked) for step in steps or default]
        if asked.max_chars and not steps and "length" in self.codec.controls:
            rungs.insert(-2, self._rung(_Brief(own[SAMPLE]), own, asked))
        return rungs

    @functools.cached_property
    def _planner(self) -> Planner:
        return Planner.learn(self.codec, self.directory.plans("training_plans"))

    @functools.cached_property
    def _searches(self) -> Searches:
        return Searches(self.codec, self.network("generator"), self.directory.config["beams"])

    def _realizers(self, asked: Asked) -> dict[str, Realizer]:
        wanted, verifier, seed, max_chars = asked
        templates, draws = self.directory.templates, max(_LEAST_DRAWS, _DRAWS_PER_WORDING * wanted)
        parts = functools.partial(self.generate_many, realizer=(GREEDY, BEAM), verifier=verifier)
        choosy = wanted > 1 or verifier or max_chars
        realizers: list[Realizer] = [
            self._searches.consensus(self.voters or _VOTERS, seed),
            *self._searches.realizers(draws, seed),
            Splitter(self.codec, templates.nouns[0], parts),
            Composer(self.schema, templates, draws if choosy else 1, seed),
        ]
        return {realizer.name: realizer for realizer in realizers}

    def _rung(self, step: str | Realizer, own: dict[str, Realizer], asked: Asked) -> Rung:
        if isinstance(step, str) and step not in own:
            raise unknown("realizer", step, own)
        if (verifier := asked.verifier) is None:
            if step == GREEDY and not asked.max_chars:
                return self._kernel_rung
            verifier = _Vouching(self.codec) if step == Composer.name else self.verifier
        realizer = own[step] if isinstance(step, str) else step
        return rung(realizer, verifier, asked.wanted, asked.max_chars)

    def _kernel_rung(self, plans: Sequence[Plan]) -> list[list[Result]]:
        """Greedy search under the trained verifier, which decodes only to explain a rejection."""
        codec, rows = self.codec, self.codec.encode_plans(plans)
        texts, accepted = self.kernel(rows)
        words = [codec.decode_words(row) for row in texts.tolist()]
        rejected = np.flatnonzero(~accepted)
        rejected = rejected[codec.is_usable(rows[rejected], texts[rejected])].tolist()
        reasons = self.verifier.verify_words(
            [plans[i] for i in rejected], [words[i] for i in rejected]
        )
        # The kernel also rejects a text that repeats itself, for which there is no verdict.
        verdicts = {i: verdict for i, verdict in zip(rejected, reasons, strict=True) if not verdict}
        for i in np.flatnonzero(accepted).tolist():
            verdicts[i] = _as_planned(codec, plans[i], words[i])
        return [
            [Result(plan, codec.join(plan, words[i]), verdicts[i], GREEDY)] if i in verdicts else []
            for i, plan in enumerate(plans)
        ]

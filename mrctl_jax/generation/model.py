"""A trained model, as `mrctl_jax.load` returns it."""

import dataclasses
import functools
import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mrctl_jax import devices
from mrctl_jax.data.codec import Codec
from mrctl_jax.data.licences import with_licences
from mrctl_jax.data.ordering import NONE
from mrctl_jax.decoding import Spread
from mrctl_jax.errors import InputError, unknown
from mrctl_jax.generation.kernel import Synthesized, make_kernel
from mrctl_jax.generation.ladder import Rung, climb, rung
from mrctl_jax.generation.planner import Planner
from mrctl_jax.generation.realizers import BEAM, CONSENSUS, GREEDY, SAMPLE, Searches
from mrctl_jax.generation.splitting import Splitter
from mrctl_jax.plan import ORDERS, Plan, Realizer, Result, Schema, Verdict, Verifier
from mrctl_jax.plan.composer import Composer
from mrctl_jax.storage import ModelDirectory, Network
from mrctl_jax.verification import check
from mrctl_jax.verification.trained import TrainedVerifier

MAX_WORDINGS = 100
_TEXTS_AT_ONCE = 1 << 15  # bounds the memory that samples take
_LEAST_DRAWS, _DRAWS_PER_WORDING, _VOTERS = 24, 8, 64

Realizers = str | Realizer | Sequence[str | Realizer]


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


class Model:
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
        self._networks = networks | {
            role: self.directory.network(role)
            for role in ("generator", "verifier")
            if role in self.directory and role not in networks
        }

    @property
    def schema(self) -> Schema:
        """The attributes and values that plans may have."""
        return self.codec.schema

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
        return self._realizers(wanted=1, seed=0, verifier=None)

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

    def plan(
        self,
        plan: str | Plan,
        *,
        length: str | None = None,
        focus: str | None = None,
        order: str = "given",
    ) -> Plan:
        """Parses and checks a plan. Raises `InputError` if this model cannot take it.

        Args:
            plan: A plan, or an MR.
            length: `short`, `middle` or `long`, in place of the plan's own.
            focus: An attribute to say first. The planner orders the rest.
            order: `given`, or `natural` to leave the order to the planner.
        """
        if order not in ORDERS:
            raise unknown("order", order, ORDERS)
        plan = Plan.parse(plan) if isinstance(plan, str) else plan
        plan = self.codec.resolve(dataclasses.replace(plan, length=length) if length else plan)
        if focus is None and order == "given":
            return plan
        if self.codec.order == NONE:
            raise InputError("this model was not trained to control order")
        return self._planner.arrange(plan, focus)

    def generate(self, plan: str | Plan, **options: Any) -> Result:
        """A text for one plan. `options` are those of `wordings_many`."""
        return self.wordings(plan, 1, **options)[0]

    def generate_many(self, plans: Iterable[str | Plan], **options: Any) -> list[Result]:
        """A text for each plan. `options` are those of `wordings_many`."""
        return [results[0] for results in self.wordings_many(plans, 1, **options)]

    def wordings(self, plan: str | Plan, count: int, **options: Any) -> list[Result]:
        """Up to `count` different texts for one plan. `options` are those of `wordings_many`."""
        return self.wordings_many([plan], count, **options)[0]

    def wordings_many(
        self,
        plans: Iterable[str | Plan],
        count: int,
        *,
        realizer: Realizers = (),
        verifier: Verifier | None = None,
        seed: int = 0,
        **controls: Any,
    ) -> list[list[Result]]:
        """Up to `count` different verified texts for each plan, or else one that is not verified.

        Args:
            plans: Plans, or MRs.
            count: How many texts each plan should get.
            realizer: What to try, in turn: names from `realizers`, or your own.
            verifier: Your own, in place of the trained one.
            seed: With the plan, it fixes every random choice.
            controls: `length`, `focus` and `order`, as for `plan`.
        """
        if isinstance(plans, str):
            raise InputError("this method takes a list of plans, not one MR")
        if not 1 <= count <= MAX_WORDINGS:
            raise InputError(f"the number of wordings must be from 1 to {MAX_WORDINGS}")
        if isinstance(realizer, str) or not isinstance(realizer, Sequence):
            realizer = [realizer]
        own = self._realizers(count, seed, verifier)
        # Samples differ from each other by more than beams do.
        default = [*own] if count == 1 else [*dict.fromkeys([CONSENSUS, GREEDY, SAMPLE, *own])]
        default = [name for name in default if name != CONSENSUS or self.voters]
        rungs = [self._rung(step, own, verifier, count) for step in realizer or default]
        resolved, size = [self.plan(plan, **controls) for plan in plans], _TEXTS_AT_ONCE // count
        slices = (resolved[first : first + size] for first in range(0, len(resolved), size))
        return [results for some in slices for results in climb(some, rungs, count)]

    def check(self, plan: str | Plan, text: str, *, ignore_order: bool = False) -> Verdict:
        """Whether a text says exactly its plan."""
        return self.check_many([plan], [text], ignore_order=ignore_order)[0]

    def check_many(
        self, plans: Iterable[str | Plan], texts: Iterable[str], *, ignore_order: bool = False
    ) -> list[Verdict]:
        """A verdict for each plan and its text."""
        return check(self.verifier, plans, texts, ignore_order=ignore_order)

    @functools.cached_property
    def _planner(self) -> Planner:
        return Planner.learn(self.codec, self.directory.plans("training_plans"))

    @functools.cached_property
    def _searches(self) -> Searches:
        return Searches(self.codec, self.network("generator"), self.directory.config["beams"])

    def _realizers(self, wanted: int, seed: int, verifier: Verifier | None) -> dict[str, Realizer]:
        templates, draws = self.directory.templates, max(_LEAST_DRAWS, _DRAWS_PER_WORDING * wanted)
        parts = functools.partial(self.generate_many, realizer=(GREEDY, BEAM), verifier=verifier)
        realizers: list[Realizer] = [
            self._searches.consensus(self.voters or _VOTERS, seed),
            *self._searches.realizers(draws, seed),
            Splitter(self.codec, templates.nouns[0], parts),
            Composer(self.schema, templates, draws if wanted > 1 or verifier else 1, seed),
        ]
        return {realizer.name: realizer for realizer in realizers}

    def _rung(
        self, step: str | Realizer, own: dict[str, Realizer], verifier: Verifier | None, wanted: int
    ) -> Rung:
        if isinstance(step, str) and step not in own:
            raise unknown("realizer", step, own)
        if verifier is None:
            if step == GREEDY:
                return self._kernel_rung
            verifier = _Vouching(self.codec) if step == Composer.name else self.verifier
        return rung(own[step] if isinstance(step, str) else step, verifier, wanted)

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

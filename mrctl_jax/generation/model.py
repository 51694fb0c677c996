"""A trained model, as `mrctl_jax.load` returns it."""

import functools
from collections.abc import Iterable, Sequence
from pathlib import Path

from mrctl_jax import devices
from mrctl_jax.decoding import Spread
from mrctl_jax.errors import InputError, unknown
from mrctl_jax.generation.kernel import Synthesized, make_kernel
from mrctl_jax.generation.ladder import Rung, climb, rung
from mrctl_jax.generation.realizers import GREEDY, search_realizers
from mrctl_jax.plan import Plan, Realizer, Result, Schema, Verdict, Verifier
from mrctl_jax.special_tokens import END
from mrctl_jax.storage import ModelDirectory, Network
from mrctl_jax.verification import check
from mrctl_jax.verification.trained import TrainedVerifier

Realizers = str | Realizer | Sequence[str | Realizer]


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
        self._networks = networks | {
            role: self.directory.network(role)
            for role in ("generator", "verifier")
            if role in self.directory and role not in networks
        }

    @property
    def schema(self) -> Schema:
        """The attributes and values that plans may have."""
        return self.codec.schema

    def network(self, role: str) -> Network:
        """The `generator` or the `verifier`."""
        return self._networks.get(role) or self.directory.network(role)

    @functools.cached_property
    def verifier(self) -> TrainedVerifier:
        """The trained text-to-MR model."""
        return TrainedVerifier(self.codec, self.network("verifier"))

    @functools.cached_property
    def realizers(self) -> dict[str, Realizer]:
        """The rungs of the default ladder, by name."""
        generator, beams = self.network("generator"), self.directory.config["beams"]
        return {
            realizer.name: realizer for realizer in search_realizers(self.codec, generator, beams)
        }

    @functools.cached_property
    def kernel(self) -> Spread[Synthesized]:
        """Rows of plans to greedy texts and verdicts, with no strings in between."""
        return make_kernel(self.codec, self.network("generator"), self.network("verifier"))

    def plan(self, plan: str | Plan) -> Plan:
        """Parses and checks a plan. Raises `InputError` if this model cannot take it."""
        return self.codec.resolve(Plan.parse(plan) if isinstance(plan, str) else plan)

    def generate(
        self, plan: str | Plan, *, realizer: Realizers = (), verifier: Verifier | None = None
    ) -> Result:
        """A text for one plan. See `generate_many`."""
        return self.generate_many([plan], realizer=realizer, verifier=verifier)[0]

    def generate_many(
        self,
        plans: Iterable[str | Plan],
        *,
        realizer: Realizers = (),
        verifier: Verifier | None = None,
    ) -> list[Result]:
        """A text for each plan. Look at `Result.verified` before you use one.

        Args:
            plans: Plans, or MRs.
            realizer: What to try, in turn: names from `realizers`, or your own. By default greedy
                search, then beam search.
            verifier: Your own, in place of the trained one.
        """
        if isinstance(plans, str):
            raise InputError("generate_many takes a list of plans; generate takes one")
        if isinstance(realizer, str) or not isinstance(realizer, Sequence):
            realizer = [realizer]
        rungs = [self._rung(step, verifier) for step in realizer or self.realizers]
        return climb([self.plan(plan) for plan in plans], rungs)

    def check(self, plan: str | Plan, text: str, *, ignore_order: bool = False) -> Verdict:
        """Whether a text says exactly its plan."""
        return self.check_many([plan], [text], ignore_order=ignore_order)[0]

    def check_many(
        self, plans: Iterable[str | Plan], texts: Iterable[str], *, ignore_order: bool = False
    ) -> list[Verdict]:
        """A verdict for each plan and its text."""
        return check(self.verifier, plans, texts, ignore_order=ignore_order)

    def _rung(self, realizer: str | Realizer, verifier: Verifier | None) -> Rung:
        if realizer == GREEDY and verifier is None:
            return self._kernel_rung
        if isinstance(realizer, str):
            if realizer not in self.realizers:
                raise unknown("realizer", realizer, self.realizers)
            realizer = self.realizers[realizer]
        return rung(realizer, verifier or self.verifier)

    def _kernel_rung(self, plans: Sequence[Plan]) -> list[Result]:
        """Greedy search under the trained verifier, which decodes only to explain a rejection."""
        codec = self.codec
        texts, accepted = self.kernel(codec.encode_plans(plans))
        words = [codec.decode_words(row) if END in row else [] for row in texts.tolist()]
        rejected = [i for i, ok in enumerate(accepted.tolist()) if not ok]
        reasons = self.verifier.verify_words(
            [plans[i] for i in rejected], [words[i] for i in rejected]
        )
        verdicts = dict(zip(rejected, reasons, strict=True))
        results = []
        for i, (plan, text) in enumerate(zip(plans, words, strict=True)):
            read = Plan(plan.facts, plan.breaks, codec.length_class(len(text)))
            verdict = verdicts[i] if i in verdicts else Verdict.compare(plan, read)
            results.append(Result(plan, codec.join(plan, text), verdict, GREEDY))
        return results

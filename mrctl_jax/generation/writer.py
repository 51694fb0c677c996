"""What every loaded model offers, whichever realizers it has."""

import abc
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from mrctl_jax.errors import InputError, unknown
from mrctl_jax.generation.ladder import Rung, climb
from mrctl_jax.plan import ORDERS, Plan, Realizer, Result, Verdict, Verifier
from mrctl_jax.plan.statements import Statements
from mrctl_jax.verification import check

MAX_WORDINGS = 100
_TEXTS_AT_ONCE = 1 << 15  # bounds the memory that samples take

type Realizers = str | Realizer | Sequence[str | Realizer]


class Asked(NamedTuple):
    """The options of `wordings_many` that each rung needs."""

    wanted: int
    verifier: Verifier | None = None
    seed: int = 0
    max_chars: int | None = None


class Writer(abc.ABC):
    """Realizers under a verifier."""

    @property
    @abc.abstractmethod
    def verifier(self) -> Verifier:
        """The one that `check` uses."""

    @property
    @abc.abstractmethod
    def statements(self) -> Statements:
        """Each fact as a sentence, by this model's templates, as `NliVerifier` takes them."""

    @abc.abstractmethod
    def _plan(self, plan: Plan, length: str | None, focus: str | None, natural: bool) -> Plan: ...

    @abc.abstractmethod
    def _rungs(self, steps: Sequence[str | Realizer], asked: Asked) -> list[Rung]: ...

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
        return self._plan(plan, length, focus, natural=focus is not None or order != "given")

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
        max_chars: int | None = None,
        **controls: Any,
    ) -> list[list[Result]]:
        """Up to `count` different verified texts for each plan, or else one that is not verified.

        Args:
            plans: Plans, or MRs.
            count: How many texts each plan should get.
            realizer: What to try, in turn: names from `realizers`, or your own.
            verifier: Your own, in place of the model's.
            seed: With the plan, it fixes every random choice.
            max_chars: A longer text fails, with `length_ok` false.
            controls: `length`, `focus` and `order`, as for `plan`.
        """
        if isinstance(plans, str):
            raise InputError("this method takes a list of plans, not one MR")
        if not 1 <= count <= MAX_WORDINGS:
            raise InputError(f"the number of wordings must be from 1 to {MAX_WORDINGS}")
        if max_chars is not None and max_chars < 1:
            raise InputError("the most characters must be 1 or more")
        if isinstance(realizer, str) or not isinstance(realizer, Sequence):
            realizer = [realizer]
        rungs = self._rungs(realizer, Asked(count, verifier, seed, max_chars))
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

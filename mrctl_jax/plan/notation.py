"""Plans, and the MR notation that they are written in."""

import dataclasses
import re
from typing import NamedTuple

from mrctl_jax.errors import InputError, unknown

LENGTHS = ("short", "middle", "long")
ORDERS = ("given", "natural")
MAX_MR_CHARACTERS = 10_000

# A value may hold one level of brackets of its own, as in name[The [Old] Mill].
_FACT = re.compile(r"\s*+([^\[\],.]++)\[((?:[^\[\]]++|\[[^\[\]]*+\])*+)\]\s*+([,.]|$)\s*+")


class Fact(NamedTuple):
    """One thing to say."""

    attribute: str
    value: str

    def __str__(self) -> str:
        return f"{self.attribute}[{self.value}]"


@dataclasses.dataclass(frozen=True)
class Plan:
    """What to say, in the order to say it.

    Attributes:
        facts: The facts, in spoken order.
        breaks: How many facts have been said at the end of each sentence, the last included.
            Empty leaves the sentences to the realizer.
        length: One of `LENGTHS`. None leaves it to the realizer.
    """

    facts: tuple[Fact, ...]
    breaks: tuple[int, ...] = ()
    length: str | None = None

    def __post_init__(self) -> None:
        if self.length is not None and self.length not in LENGTHS:
            raise unknown("length", self.length, LENGTHS)
        ends = list(self.breaks)
        if ends and (ends != sorted(set(ends)) or ends[0] < 1 or ends[-1] != len(self.facts)):
            raise InputError(f"breaks {self.breaks} must rise from 1 or more to {len(self.facts)}")

    @classmethod
    def parse(cls, mr: str) -> "Plan":
        """Reads MR notation. A full stop between facts asks for a sentence break.

        >>> plan = Plan.parse("name[Juniper], food[Thai]. area[riverside]")
        >>> [fact.value for fact in plan.facts], plan.breaks
        (['Juniper', 'Thai', 'riverside'], (2, 3))
        """
        if not mr.strip():
            raise InputError("the MR is empty")
        if len(mr) > MAX_MR_CHARACTERS:
            raise InputError(f"the MR is longer than {MAX_MR_CHARACTERS:,} characters")
        facts: list[Fact] = []
        breaks = []
        position = 0
        while position < len(mr):
            match = _FACT.match(mr, position)
            if match is None:
                raise InputError(
                    f"malformed MR at {mr[position:][:40]!r}: "
                    "write attribute[value], with a comma between facts"
                )
            facts.append(Fact(match[1].strip(), match[2].strip()))
            position = match.end()
            if match[3] == "." and position < len(mr):
                breaks.append(len(facts))
        return cls(tuple(facts), (*breaks, len(facts)) if breaks else ())

    def __str__(self) -> str:
        marks = [". " if said in self.breaks else ", " for said in range(1, len(self.facts) + 1)]
        return "".join(f"{fact}{mark}" for fact, mark in zip(self.facts, marks, strict=True))[:-2]


class Example(NamedTuple):
    """A plan, and a text that says it."""

    plan: Plan
    text: str

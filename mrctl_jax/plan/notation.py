"""Plans, and the MR notation that they are written in."""

import dataclasses
import itertools
import random
import re
from typing import NamedTuple

from mrctl_jax.errors import InputError, unknown

LENGTHS = ("short", "middle", "long")
ORDERS = ("given", "natural")
MAX_MR_CHARACTERS = 10_000

ACT = "(act)"  # the attribute of a dialogue act, which is a plan's first fact

# A value may hold one level of brackets of its own, as in name[The [Old] Mill].
_VALUE = r"\[((?:[^\[\]]++|\[[^\[\]]*+\])*+)\]"
_FACT = re.compile(rf"\s*+(?:{_VALUE})?+([^\[\],.]++){_VALUE}\s*+([,.]|$)\s*+")
_IN_ACT = re.compile(r"\s*+([\w?]++)\s*+\((.*\]\s*+\.?|)\s*+\)\s*+", re.DOTALL)
_NOT_IN_ATTRIBUTE = re.compile(r"[\[\],.\s]+")


class Fact(NamedTuple):
    """One thing to say."""

    attribute: str
    value: str

    def __str__(self) -> str:
        return f"{self.attribute}[{self.value}]"


class Triple(Fact):
    """A fact with a subject of its own, as in RDF. It unpacks to its attribute and value."""

    subject: str

    def __new__(cls, subject: str, attribute: str, value: str) -> "Triple":
        triple = super().__new__(cls, attribute, value)
        triple.subject = subject
        return triple

    def __getnewargs__(self) -> tuple[str, ...]:
        return self.subject, *self

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Triple) and self.__getnewargs__() == other.__getnewargs__()

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self.__getnewargs__())

    def __repr__(self) -> str:
        return f"Triple{self.__getnewargs__()}"

    def __str__(self) -> str:
        return f"[{self.subject}] {super().__str__()}"


def as_attribute(name: str) -> str:
    """A column's or a predicate's name, less the marks that the notation needs for itself."""
    return _NOT_IN_ATTRIBUTE.sub(" ", name).strip()


@dataclasses.dataclass(frozen=True)
class Plan:
    """What to say, in the order to say it.

    Attributes:
        facts: The facts, in spoken order, after the dialogue act if there is one.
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
        >>> Plan.parse("[Io] orbits[Jupiter]").facts, Plan.parse("confirm(name[Io])").act
        ((Triple('Io', 'orbits', 'Jupiter'),), 'confirm')
        """
        if not mr.strip():
            raise InputError("the MR is empty")
        if len(mr) > MAX_MR_CHARACTERS:
            raise InputError(f"the MR is longer than {MAX_MR_CHARACTERS:,} characters")
        facts: list[Fact] = []
        breaks = []
        position = 0
        if act := _IN_ACT.fullmatch(mr):
            facts, mr = [Fact(ACT, act[1])], act[2]
        while position < len(mr):
            match = _FACT.match(mr, position)
            if match is None or not match[2].strip():
                raise InputError(
                    f"malformed MR at {mr[position:][:40]!r}: "
                    "write attribute[value], with a comma between facts"
                )
            said = match[2].strip(), match[3].strip()
            facts.append(Fact(*said) if match[1] is None else Triple(match[1].strip(), *said))
            position = match.end()
            if match[4] == "." and position < len(mr):
                breaks.append(len(facts))
        return cls(tuple(facts), (*breaks, len(facts)) if breaks else ())

    @property
    def act(self) -> str | None:
        """The dialogue act, if there is one."""
        return self.facts[0].value if self.facts and self.facts[0].attribute == ACT else None

    @property
    def spoken(self) -> tuple[Fact, ...]:
        """The facts that have a place in the text, which a dialogue act has not."""
        return self.facts[self.act is not None :]

    def sentences(self) -> list[tuple[Fact, ...]]:
        """The spoken facts of each sentence. Without breaks, each fact has its own."""
        ends = self.breaks or range(1, len(self.facts) + 1)
        runs = (self.facts[start:end] for start, end in itertools.pairwise((0, *ends)))
        return [said for run in runs if (said := tuple(f for f in run if f.attribute != ACT))]

    def shuffled(self, rng: random.Random) -> "Plan":
        """The same facts in a random order, without controls. The items of a list stay together."""
        lists: dict[str, list[Fact]] = {}
        for fact in self.spoken:
            lists.setdefault(fact.attribute, []).append(fact)
        drawn = rng.sample(list(lists.values()), len(lists))
        return Plan(tuple(itertools.chain(self.facts[: self.act is not None], *drawn)))

    def __str__(self) -> str:
        marks = [". " if said in self.breaks else ", " for said in range(1, len(self.facts) + 1)]
        parts = [f"{fact}{mark}" for fact, mark in zip(self.facts, marks, strict=True)]
        return f"{self.act}({''.join(parts[1:])[:-2]})" if self.act else "".join(parts)[:-2]


class Example(NamedTuple):
    """A plan, and a text that says it."""

    plan: Plan
    text: str

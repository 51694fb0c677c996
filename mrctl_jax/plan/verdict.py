"""What a verifier finds: how the facts of a text differ from its plan."""

import dataclasses
from typing import Any, NamedTuple

from mrctl_jax.plan.notation import Fact, Plan

UNNAMED = "?"  # a value that the text has, and a verifier cannot name
UNSUPPORTED = "unsupported"  # the attribute of an added fact that is known by its words alone
NOTHING_ADDED = "nothing added"


class Wrong(NamedTuple):
    """An attribute that the text gives another value."""

    attribute: str
    expected: str
    found: str


class Mention(NamedTuple):
    """The words that carry a fact, which are `text[start:end]`."""

    fact: Fact
    words: str
    start: int
    end: int


@dataclasses.dataclass(frozen=True)
class Verdict:
    """Whether a text says exactly its plan. `Verdict()` finds nothing wrong.

    Attributes:
        missing: Facts of the plan that the text leaves out.
        added: Facts of the text that the plan does not have.
        wrong: Attributes that the text gives another value.
        order_ok: Whether the attributes that both have come in the plan's order.
        sentences_ok: Whether the sentences end where the plan asks.
        length_ok: Whether the length is what the plan asks.
        garbled: Whether the text is broken, as by a cut or by words out of place.
        mentions: Where the text says each fact that was read in it, if the verifier can tell.
        confidence: If the verifier can tell, the probability of each fact, in MR notation, being
            said, and under `NOTHING_ADDED` that of the text saying no more.

    The `_ok` fields are None where the plan does not ask, or the caller does not care.
    """

    missing: tuple[Fact, ...] = ()
    added: tuple[Fact, ...] = ()
    wrong: tuple[Wrong, ...] = ()
    order_ok: bool | None = True
    sentences_ok: bool | None = None
    length_ok: bool | None = None
    garbled: bool = False
    mentions: tuple[Mention, ...] = dataclasses.field(default=(), compare=False)
    confidence: dict[str, float] = dataclasses.field(default_factory=dict, compare=False)

    @classmethod
    def compare(cls, plan: Plan, read: Plan) -> "Verdict":
        """The verdict on a text that was meant to say `plan`, and was `read` to say another.

        >>> print(Verdict.compare(Plan.parse("a[1], b[2], c[3]"), Plan.parse("b[2], a[9]")))
        missing c[3]; wrong a[9] for [1]; out of order
        """
        unmatched = dict(enumerate(read.facts))
        missing, wrong, places = [], [], []
        for fact in plan.facts:
            same = [i for i, other in unmatched.items() if other.attribute == fact.attribute]
            if not same:
                missing.append(fact)
                continue
            places.append(next((i for i in same if unmatched[i] == fact), same[0]))
            found = unmatched.pop(places[-1])
            if found != fact:
                wrong.append(Wrong(fact.attribute, fact.value, found.value))
        return cls(
            tuple(missing),
            tuple(unmatched.values()),
            tuple(wrong),
            order_ok=places == sorted(places),
            sentences_ok=plan.breaks == read.breaks if plan.breaks else None,
            length_ok=plan.length == read.length if plan.length else None,
        )

    @property
    def facts_ok(self) -> bool:
        """Whether the text has the plan's facts and no others, in any order."""
        return not (self.missing or self.added or self.wrong)

    @property
    def ok(self) -> bool:
        """Whether the text has the plan's facts and meets all else that the plan asks."""
        met = False not in (self.order_ok, self.sentences_ok, self.length_ok)
        return self.facts_ok and met and not self.garbled

    def __bool__(self) -> bool:
        """`ok`, so that `if model.check(...)` means what it says."""
        return self.ok

    def ignoring_order(self) -> "Verdict":
        """This verdict, without the order or the sentence breaks that depend on it."""
        return dataclasses.replace(self, order_ok=None, sentences_ok=None)

    def to_json(self) -> dict[str, Any]:
        """The fields that `mrctl check --format jsonl` prints."""
        others = {"sentences_ok": self.sentences_ok, "length_ok": self.length_ok}
        sure = {name: round(share, 4) for name, share in self.confidence.items()}
        return {
            "ok": self.ok,
            "missing": [str(fact) for fact in self.missing],
            "added": [str(fact) for fact in self.added],
            "wrong": [wrong._asdict() for wrong in self.wrong],
            "order_ok": self.order_ok,
            "garbled": self.garbled,
            "mentions": [m._asdict() | {"fact": str(m.fact)} for m in self.mentions],
            **{name: met for name, met in others.items() if met is not None},
            **({"confidence": sure} if sure else {}),
        }

    def __str__(self) -> str:
        controls = {
            "out of order": self.order_ok,
            "other sentence breaks": self.sentences_ok,
            "another length": self.length_ok,
        }
        faults = [
            *(f"missing {fact}" for fact in self.missing),
            *(f"added {fact}" for fact in self.added),
            *(f"wrong {name}[{found}] for [{expected}]" for name, expected, found in self.wrong),
            *(fault for fault, met in controls.items() if met is False),
            *["garbled"] * self.garbled,
        ]
        return "; ".join(faults) or "OK"

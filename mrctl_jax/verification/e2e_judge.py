"""A judge of E2E texts that reads them by rules.

It learns nothing and has no part in training, filtering or reranking, so it can judge what a
trained verifier chose.
"""

import re
from collections.abc import Sequence

from mrctl_jax.data.words import fold, mark
from mrctl_jax.errors import InputError
from mrctl_jax.plan import UNNAMED, Attribute, Fact, Plan, Schema, Verdict
from mrctl_jax.verification.e2e_rules import (
    DENIAL,
    FALLBACKS,
    FAMILY,
    HINTS,
    NEARNESS,
    RULES,
    VALUES,
    Rule,
)

MAX_CHARACTERS = 20_000
_SCHEMA = Schema(
    tuple(Attribute(name, values, not values) for name, values in VALUES.items())
).with_aliases(["priceRange[high] = expensive"])
_ANY_FOOD = Schema(
    tuple(Attribute("food", copied=True) if a.name == "food" else a for a in _SCHEMA.attributes)
)
_CUISINES = frozenset(value.casefold() for value in VALUES["food"])

type Mention = tuple[int, Fact]  # a place in the text, and what is said there

_MASK = "\u2588"
_SENTENCE_END = re.compile(r"[.!?](?: |$)")
_OTHER_LANDMARK = re.compile(rf"{NEARNESS}(?!The\b|River|City|Cambridge|Town)(?P<at>[A-Z])")
_AFTER_NEARNESS = re.compile(f"{NEARNESS}$")
_LOOK_BACK = 40  # characters
GRADE_OF_AMOUNT = {
    "less than £20": "cheap",
    "£20-25": "moderate",
    "more than £30": "expensive",
    "1 out of 5": "low",
    "3 out of 5": "average",
    "5 out of 5": "high",
}


def _apply(rules: Sequence[Rule], text: str) -> tuple[list[Mention], str]:
    """Where the rules match, and what is left. A rule's words are masked from those after it."""
    mentions = []
    for attribute, value, pattern in rules:
        for match in pattern.finditer(text):
            start, end = match.span()
            text = text[:start] + _MASK * (end - start) + text[end:]
            place = max(start, match.start("at")) if "at" in pattern.groupindex else start
            mentions += [(place, Fact(attribute, value))] if attribute else []
    return mentions, text


def _follows(pattern: re.Pattern[str], text: str, place: int) -> bool:
    return bool(pattern.search(text, max(0, place - _LOOK_BACK), place))


def _find_names(plan: Plan, text: str) -> tuple[list[Mention], str]:
    """The mentions of values that are said word for word, and the text with them masked."""
    literal = {name: value for name, value in plan.facts if value not in VALUES[name]}
    mentions, masked = [], ""
    for piece, attribute in mark(text, literal):
        if attribute:
            mentions.append((len(masked), Fact(attribute, literal[attribute])))
        masked += _MASK * len(piece) if attribute else piece

    # "The landmark is near the venue" has both names, in each other's roles.
    as_landmark = {f.attribute for place, f in mentions if _follows(_AFTER_NEARNESS, masked, place)}
    if as_landmark == {"name"}:
        roles = {"name": "near", "near": "name"}
        mentions = [
            (place, Fact(roles.get(name, name), value)) for place, (name, value) in mentions
        ]
    others = [
        (match.start("at"), Fact("near", UNNAMED)) for match in _OTHER_LANDMARK.finditer(masked)
    ]
    return mentions + others, masked


def _merge_grades(plan: Plan, mentions: list[Mention]) -> list[Mention]:
    """Makes one fact of "cheap, at less than £20": the amount, unless the plan has the grade."""
    facts, merged = {fact for _, fact in mentions}, set()
    for amount in facts:
        grade = Fact(amount.attribute, GRADE_OF_AMOUNT.get(amount.value, ""))
        if grade in facts:
            merged.add(amount if grade in plan.facts else grade)
    return [mention for mention in mentions if mention[1] not in merged]


def read(plan: Plan, text: str) -> Plan:
    """The facts of a text in order of first mention, and its sentence breaks.

    `plan` supplies the names to look for, a cuisine that the rules do not know, and the benefit of
    the doubt where words are loose.
    """
    names, masked = _find_names(plan, text)
    stated, rest = _apply(RULES, fold(masked).replace("-", " ").replace("\u2013", " "))
    attributes = {fact.attribute for _, fact in names + stated}
    loose = [*FALLBACKS, *(hint for hint in HINTS if hint[:2] in plan.facts)]
    implied, rest = _apply([rule for rule in loose if rule.attribute not in attributes], rest)

    places: dict[Fact, int] = {}
    for place, (name, value) in sorted(_merge_grades(plan, names + stated + implied)):
        denied = name != FAMILY and _follows(DENIAL, rest, place)
        places.setdefault(Fact(name, f"not {value}" if denied else value), place)
    ends = [*(end.start() for end in _SENTENCE_END.finditer(masked)), len(masked)]
    breaks = {sum(place < end for place in places.values()) for end in ends}
    return Plan(tuple(places), tuple(sorted(breaks - {0})))


class RuleVerifier:
    """A `Verifier` for the restaurant domain of E2E, in its original or its refined spelling."""

    def admit(self, plan: Plan, text: str) -> Plan:
        """`plan` in the judge's spelling. Raises `InputError` for what `verify` cannot take."""
        if len(text) > MAX_CHARACTERS:
            raise InputError(f"the text is longer than {MAX_CHARACTERS:,} characters")
        if plan.length:
            raise InputError("the rules do not judge length")
        return resolve(plan)

    def verify(self, plans: Sequence[Plan], texts: Sequence[str]) -> list[Verdict]:
        """One verdict for each plan and its text."""
        plans = [self.admit(plan, text) for plan, text in zip(plans, texts, strict=True)]
        return [Verdict.compare(p, read(p, text)) for p, text in zip(plans, texts, strict=True)]


def resolve(plan: Plan) -> Plan:
    """`plan` in the judge's spelling. A cuisine that the rules lack is to be said word for word."""
    new = any(
        _SCHEMA[name].name == "food" and value.casefold() not in _CUISINES
        for name, value in plan.facts
    )
    return (_ANY_FOOD if new else _SCHEMA).resolve(plan)

"""How to say a fact that has no template, by the grammar of its attribute's name alone."""

import re

from mrctl_jax.plan.english import YES_OR_NO, attribute_words
from mrctl_jax.plan.notation import Fact

SUBJECT = "{subject}"

_VERBS = re.compile(r"(?:is|was|are|were|has|had|have|can|does)\b")
_TRANSITIVE = re.compile(
    r"(?:know|like|love|own|include|contain|serve|sell|employ|follow|support|require)s"
    r"|wrote|won|led|met"
)
_PREPOSITIONS = r"(?:by|in|at|on|of|to|for|from|with|as|near)"
_ADJECTIVE = re.compile(r"(?:ly|[ai]ble|ed|ive|ful|ous|free|less|proof)\b")
_PARTICIPLE = r"\w{2,}[^e\s]ed"
_EVENT = re.compile(rf"(?:first |last )?{_PARTICIPLE}(?: {_PREPOSITIONS} .*)?")
_COUNT = re.compile(r"number of (?P<things>[\w ]+s)")
_UNIT = re.compile(r"(?P<name>.+) \(in (?P<unit>[^()]+)\)")
_AMOUNT = re.compile(r"-?\d[\d,.]*")


def _when(value: str) -> str:
    """The preposition that a date or a year needs."""
    return "on " if re.fullmatch(r'"?\d{4}-\d\d-\d\d"?', value) else "in " * value.isdigit()


def _yes_or_no(name: str, holds: bool) -> tuple[str, str | None]:
    verbal = _VERBS.match(name)
    said = name if verbal else f"{'is' if _ADJECTIVE.search(name) else 'has'} {name}"
    verb, _, rest = said.partition(" ")
    denied = f"does not have {rest}" if verb in ("has", "have") else f"{verb} not {rest}"
    said = said if holds else denied
    if verbal or verb == "is":
        return said, None
    return f"lists its {name} as {{}}", f"{SUBJECT} {said}"


def _property(name: str, value: str) -> str:
    """The sentence of a name that is a noun phrase."""
    is_amount, unit = _AMOUNT.fullmatch(value), ""
    if is_amount and value != "1" and (count := _COUNT.fullmatch(name)):
        return f"{SUBJECT} has {{}} {count['things']}"
    if is_amount and (measured := _UNIT.fullmatch(name)):
        name, unit = measured["name"], f" {measured['unit']}"
    noun = re.sub(rf" {_PARTICIPLE}$", "", name)
    verb = "are" if re.fullmatch(r"(?!.* of ).*[^sui]s", noun) else "is"
    return f"The {name} {'of' if noun == name else 'by'} {SUBJECT} {verb} {{}}{unit}"


def generic_forms(fact: Fact) -> tuple[str, str | None]:
    """A clause that can follow any subject, and a whole sentence if that reads better.

    >>> generic_forms(Fact("lastOpened", "1999")), generic_forms(Fact("numberOfDoors", "4"))[1]
    (('was last opened in {}', None), '{subject} has {} doors')
    """
    name, holds = attribute_words(fact.attribute), YES_OR_NO.get(fact.value.lower())
    if holds is not None:
        return _yes_or_no(name, holds)
    if _TRANSITIVE.fullmatch(name) and not _AMOUNT.fullmatch(fact.value):
        return f"{name} {{}}", None
    verbal = _VERBS.match(name)
    if re.search(rf"\b{_PREPOSITIONS}$", name):
        is_verb = verbal or re.match(r"\w+[^s]s ", name)
        return f"{'' if is_verb else 'is '}{name} {{}}", None
    if verbal and not name.startswith("ha"):
        return f"{name} {_when(fact.value) * bool(re.search(_PARTICIPLE, name))}{{}}", None
    name = name.removeprefix("has ")
    if verbal and re.match(rf"{_PREPOSITIONS} ", name):
        return f"has {{}} {name}", None
    if _EVENT.fullmatch(name):
        return f"was {name} {_when(fact.value)}{{}}", None
    return f"lists its {name} as {{}}", _property(name, fact.value)

"""What a corpus's values are like: which are lists, and which its texts quote."""

import collections
import dataclasses
import re
from collections.abc import Sequence

from mrctl_jax.data.words import clean
from mrctl_jax.plan import Example, Fact, Plan
from mrctl_jax.plan.entities import find
from mrctl_jax.plan.schema import LIST_SEPARATOR, is_open_ended, itemised

_SAMPLE = 5000  # examples
_QUOTED_SHARE = 0.8
_ORDINAL = re.compile(r"st|nd|rd|th")


def _is_list(values: Sequence[str]) -> bool:
    """Items of a list also stand alone or in other places. The town of an address does not."""
    lists = [LIST_SEPARATOR.split(value) for value in values]
    places = collections.defaultdict(set)
    for items in lists:
        for place, item in enumerate(items):
            places[item].add(place if len(items) > 1 else None)
    mobile = [any(len(places[item]) > 1 for item in items) for items in lists if len(items) > 1]
    return 2 * sum(mobile) > len(mobile) and 2 * len(places) < len(values)


@dataclasses.dataclass(frozen=True)
class Survey:
    """The attributes that take lists, and those whose values are many and quoted.

    `spellings` has the usual letter case of each of the other values.
    """

    lists: frozenset[str]
    open_ended: frozenset[str]
    spellings: dict[Fact, Fact] = dataclasses.field(default_factory=dict)

    @classmethod
    def of(cls, examples: Sequence[Example]) -> "Survey":
        """Looks at every value, and at a sample of the texts."""
        values: dict[str, list[str]] = collections.defaultdict(list)
        for plan, _ in examples:
            for name, value in plan.spoken:
                values[name] += [value] * bool(value)
        many = frozenset(name for name, seen in values.items() if is_open_ended(set(seen)))
        repeated = {
            name
            for plan, _ in examples
            if len(dict(plan.facts)) < len(plan.facts)
            for name, count in collections.Counter(name for name, _ in plan.facts).items()
            if count > 1
        }
        lists = frozenset(name for name, seen in values.items() if _is_list(seen)) | repeated
        trial, quoted = cls(lists, many - lists), collections.defaultdict(list)
        for example in examples[:: 1 + len(examples) // _SAMPLE]:
            for fact, spans in trial.quotes(example)[0].items():
                quoted[fact.attribute].append(bool(spans))
        often = (name for name, found in quoted.items() if sum(found) >= _QUOTED_SHARE * len(found))
        plain = cls(lists, frozenset(often))
        uses = collections.Counter(f for plan, _ in plain.itemise(examples) for f in plan.facts)
        usual: dict[tuple[str, str], Fact] = {}
        spellings = {}
        for fact, _ in (use for use in uses.most_common() if not plain.is_open(use[0])):
            folded = clean(fact.value).casefold()
            own = Fact(fact.attribute, folded if folded in ("yes", "no") else fact.value)
            spellings[fact] = usual.setdefault((fact.attribute, folded), own)
        return dataclasses.replace(plain, spellings=spellings)

    def itemise(self, examples: Sequence[Example]) -> list[Example]:
        """The examples with a fact for each item of a list, and no fact twice."""
        return [Example(self._tidied(plan), text) for plan, text in examples]

    def _tidied(self, plan: Plan) -> Plan:
        facts = itemised(plan, self.lists.__contains__).facts
        spelt = (self.spellings.get(fact, fact) for fact in facts)
        return Plan(tuple(dict.fromkeys(spelt)))

    def is_open(self, fact: Fact) -> bool:
        """Whether a text says `fact` by quoting it. Nothing and none are said in other words."""
        return fact.attribute in self.open_ended and fact.value not in ("", "0")

    def quotes(self, example: Example) -> tuple[dict[Fact, list[range]], str]:
        """The mentions of each open value, and the text with them masked."""
        plan, text = example
        facts = list(filter(self.is_open, plan.facts))
        found, masked = find(text, (fact.value for fact in facts))
        return {
            fact: [span for span in found[fact.value] if not _ORDINAL.match(text, span.stop)]
            for fact in facts
        }, masked

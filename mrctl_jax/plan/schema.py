"""A domain's attributes and values, learned from its examples."""

import collections
import dataclasses
import functools
import itertools
import re
import unicodedata
from collections.abc import Callable, Collection, Sequence

from mrctl_jax.errors import InputError, unknown
from mrctl_jax.plan.notation import ACT, Example, Fact, Plan, Triple

# An attribute is copied when it has many values, and texts nearly always quote them.
_COPIED_MIN_VALUES = 16
_COPIED_MIN_SHARE = 0.98
_OPEN_MIN_SHARE = 0.95  # with fewer values, it may still take new ones

WORDED = ("", "0", "1")  # values of a copied attribute that change the words around them
NAMING = ("name", "title")
LIST_SEPARATOR = re.compile(r", +|(?<!\d),(?!\d) *|; *")


def is_open_ended(values: Collection[str]) -> bool:
    """Whether an attribute's different values are so many, or so numeric, that more will come."""
    return len(values) >= _COPIED_MIN_VALUES or (
        bool(values) and all(any(map(str.isdigit, value)) for value in values)
    )


def itemised(plan: Plan, is_list: Callable[[str], bool]) -> Plan:
    """`plan` with a fact for each item of the attributes that take lists."""
    items = [
        [Fact(fact.attribute, item) for item in LIST_SEPARATOR.split(fact.value)]
        if is_list(fact.attribute)
        else [fact]
        for fact in plan.facts
    ]
    ends = list(itertools.accumulate(map(len, items)))
    breaks = tuple(ends[said - 1] for said in plan.breaks)
    return Plan(tuple(itertools.chain(*items)), breaks, plan.length)


def _loosely(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def _attribute_key(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


@dataclasses.dataclass(frozen=True)
class Attribute:
    """One attribute of a domain.

    Attributes:
        name: As written in an MR.
        values: Those that it is known to take. If it is copied, only any of `WORDED`.
        copied: Whether it takes any value, which the text then has word for word.
        required: Whether every plan has it.
        aliases: Pairs of another spelling and the value that it means.
        open: Whether it takes a value beside `values`, which is then copied.
        many: Whether it takes a list, each item of which is a fact.
    """

    name: str
    values: tuple[str, ...] = ()
    copied: bool = False
    required: bool = False
    aliases: tuple[tuple[str, str], ...] = ()
    open: bool = False
    many: bool = False

    @property
    def stand_in(self) -> str:
        """The copied value of plans that nobody has named, such as `NEAR`."""
        return self.name.upper()

    def copies(self, value: str) -> bool:
        """Whether the text has `value` as typed, in place of a wording that was learned."""
        return (self.copied or self.open) and value not in self.values

    @functools.cached_property
    def _spellings(self) -> dict[str, str]:
        pairs = (*self.aliases, *((value, value) for value in self.values))
        return {_loosely(spelling): value for spelling, value in pairs}

    def resolve(self, value: str) -> str:
        """The schema's spelling of `value`, or `value` itself if it is copied."""
        if not value.strip() and value not in self.values:
            raise InputError(f"{self.name} has an empty value")
        if self.copied or value in self.values:
            return value
        if not self.open and _loosely(value) not in self._spellings:
            raise unknown(f"{self.name} value", value, self.values)
        return self._spellings.get(_loosely(value), value)


@dataclasses.dataclass(frozen=True)
class Schema:
    """The attributes of a domain."""

    attributes: tuple[Attribute, ...]

    @classmethod
    def learn(
        cls, examples: Sequence[Example], *, opening: bool = False, numbers: bool = False
    ) -> "Schema":
        """Finds the attributes, their values, and which are copied, required or lists.

        With `opening`, one whose few values are quoted is open. With `numbers`, one whose values
        all have digits is copied, however few they are.
        """
        values: dict[str, list[str]] = collections.defaultdict(list)
        quoted: dict[str, list[bool]] = collections.defaultdict(list)
        plans: collections.Counter[str] = collections.Counter()
        for plan, text in examples:
            plans.update(dict(plan.facts).keys())
            for name, value in plan.facts:
                values[name].append(value)
                quoted[name] += [value.casefold() in text.casefold()] * (value not in WORDED[:2])
        attributes = []
        for name, seen in values.items():
            distinct, many = tuple(sorted(set(seen))), len(seen) > plans[name]
            share = sum(quoted[name]) / max(1, len(quoted[name])) * (name != ACT and not many)
            varied = (
                is_open_ended(set(seen) - {""}) if numbers else len(distinct) >= _COPIED_MIN_VALUES
            )
            copied = varied and share >= _COPIED_MIN_SHARE
            is_open = opening and not copied and share >= _OPEN_MIN_SHARE
            listed = tuple(value for value in distinct if value in WORDED or not copied)
            required = plans[name] == len(examples)
            attributes.append(Attribute(name, listed, copied, required, open=is_open, many=many))
        return cls(tuple(attributes))

    def with_aliases(self, aliases: Sequence[str]) -> "Schema":
        """This schema with other spellings of values, such as `priceRange[high] = expensive`."""
        attributes = {attribute.name: attribute for attribute in self.attributes}
        for alias in aliases:
            fact, _, value = alias.rpartition("=")
            name, spelling = Plan.parse(fact or alias).facts[0]
            old = attributes[self[name].name]
            pairs = (*old.aliases, (spelling, old.resolve(value.strip())))
            attributes[old.name] = dataclasses.replace(old, aliases=pairs)
        return Schema(tuple(attributes.values()))

    @functools.cached_property
    def subject(self) -> str | None:
        """The attribute that names what a plan is about, if there is one."""
        return next(
            (a.name for a in self.attributes if a.copied and a.name.lower() in NAMING), None
        )

    @functools.cached_property
    def _by_name(self) -> dict[str, Attribute]:
        loose = {_attribute_key(attribute.name): attribute for attribute in self.attributes}
        return loose | {attribute.name: attribute for attribute in self.attributes}

    @functools.cached_property
    def _listed(self) -> frozenset[Fact]:
        return frozenset(Fact(a.name, value) for a in self.attributes for value in a.values)

    @functools.cached_property
    def _lists(self) -> frozenset[str]:
        return frozenset(attribute.name for attribute in self.attributes if attribute.many)

    @functools.cached_property
    def _required(self) -> frozenset[str]:
        return frozenset(attribute.name for attribute in self.attributes if attribute.required)

    def __getitem__(self, name: str) -> Attribute:
        """The attribute of this name, whatever its letter case, spaces and underscores."""
        found = self._by_name.get(name) or self._by_name.get(_attribute_key(name))
        if found is None:
            raise unknown("attribute", name, (attribute.name for attribute in self.attributes))
        return found

    def resolve(self, plan: Plan) -> Plan:
        """`plan` in the schema's spelling. Raises `InputError` if it is outside the schema."""
        if self._lists:
            plan = itemised(plan, lambda name: self[name].many)
        facts = tuple(f if f in self._listed else self._resolve_fact(f) for f in plan.facts)
        if len(names := dict(facts).keys()) < len(facts):
            keys = (fact if fact.attribute in self._lists else fact.attribute for fact in facts)
            [(name, count)] = collections.Counter(keys).most_common(1)
            if count > 1:
                raise InputError(f"the attribute {name} is repeated")
        if ACT in self._required - names:
            acts = ", ".join(self[ACT].values)
            raise InputError(f"the plan needs a dialogue act, as in ACT(facts), one of: {acts}")
        if any(fact.attribute == ACT for fact in facts[1:]):
            raise InputError("the dialogue act must come first")
        if lacking := self._required - names:
            raise InputError(f"the plan lacks {min(lacking)}, which every plan here needs")
        if not Plan(facts).spoken:
            raise InputError("the plan has no facts")
        return plan if facts == plan.facts else Plan(facts, plan.breaks, plan.length)

    def _resolve_fact(self, fact: Fact) -> Fact:
        if isinstance(fact, Triple):
            raise InputError(
                "this model takes no triples: use the realizer templates, or nli to check"
            )
        attribute = self[fact.attribute]
        return Fact(attribute.name, attribute.resolve(fact.value))

    def copied(self, plan: Plan) -> dict[str, str]:
        """The values of `plan` that its text has word for word, by attribute."""
        others = itertools.filterfalse(self._listed.__contains__, plan.facts)
        return {name: value for name, value in others if self[name].copies(value)}

    def anonymous(self, plan: Plan) -> tuple[Fact, ...]:
        """The facts of `plan`, with stand-ins for the copied values."""
        return tuple(
            Fact(name, self[name].stand_in if self[name].copies(value) else value)
            for name, value in plan.facts
        )

"""A domain's attributes and values, learned from its examples."""

import collections
import dataclasses
import functools
import unicodedata
from collections.abc import Sequence

from mrctl_jax.errors import InputError, unknown
from mrctl_jax.plan.notation import Example, Fact, Plan

# An attribute is copied when it has many values, and texts nearly always quote them.
_COPIED_MIN_VALUES = 16
_COPIED_MIN_SHARE = 0.98


def _loosely(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def _attribute_key(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


@dataclasses.dataclass(frozen=True)
class Attribute:
    """One attribute of a domain.

    Attributes:
        name: As written in an MR.
        values: All that it can take. Empty if it is copied.
        copied: Whether it takes any value, which the text then has word for word.
        required: Whether every plan has it.
        aliases: Pairs of another spelling and the value that it means.
    """

    name: str
    values: tuple[str, ...] = ()
    copied: bool = False
    required: bool = False
    aliases: tuple[tuple[str, str], ...] = ()

    @property
    def stand_in(self) -> str:
        """The value of a copied attribute in plans that nobody has named, such as `NEAR`."""
        return self.name.upper()

    @functools.cached_property
    def _spellings(self) -> dict[str, str]:
        pairs = (*self.aliases, *((value, value) for value in self.values))
        return {_loosely(spelling): value for spelling, value in pairs}

    def resolve(self, value: str) -> str:
        """The schema's spelling of `value`, or `value` itself if this attribute is copied."""
        if not value.strip():
            raise InputError(f"{self.name} has an empty value")
        if self.copied or value in self.values:
            return value
        if _loosely(value) not in self._spellings:
            raise unknown(f"{self.name} value", value, self.values)
        return self._spellings[_loosely(value)]


@dataclasses.dataclass(frozen=True)
class Schema:
    """The attributes of a domain."""

    attributes: tuple[Attribute, ...]

    @classmethod
    def learn(cls, examples: Sequence[Example]) -> "Schema":
        """Finds the attributes, their values, and which are copied or required."""
        values: dict[str, list[str]] = collections.defaultdict(list)
        quoted: collections.Counter[str] = collections.Counter()
        for plan, text in examples:
            for name, value in plan.facts:
                values[name].append(value)
                quoted[name] += value.casefold() in text.casefold()
        attributes = []
        for name, seen in values.items():
            distinct = tuple(sorted(set(seen)))
            share = quoted[name] / len(seen)
            copied = len(distinct) >= _COPIED_MIN_VALUES and share >= _COPIED_MIN_SHARE
            required = len(seen) == len(examples)
            attributes.append(Attribute(name, () if copied else distinct, copied, required))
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
    def _by_name(self) -> dict[str, Attribute]:
        loose = {_attribute_key(attribute.name): attribute for attribute in self.attributes}
        return loose | {attribute.name: attribute for attribute in self.attributes}

    def __getitem__(self, name: str) -> Attribute:
        """The attribute of this name, whatever its letter case, spaces and underscores."""
        found = self._by_name.get(name) or self._by_name.get(_attribute_key(name))
        if found is None:
            raise unknown("attribute", name, (attribute.name for attribute in self.attributes))
        return found

    def resolve(self, plan: Plan) -> Plan:
        """`plan` in the schema's spelling. Raises `InputError` if it is outside the schema."""
        values: dict[str, str] = {}
        for name, value in plan.facts:
            attribute = self[name]
            if attribute.name in values:
                raise InputError(f"the attribute {attribute.name} is repeated")
            values[attribute.name] = attribute.resolve(value)
        for attribute in self.attributes:
            if attribute.required and attribute.name not in values:
                raise InputError(f"the plan lacks {attribute.name}, which every plan here needs")
        if not values:
            raise InputError("the plan has no facts")
        return Plan(tuple(map(Fact._make, values.items())), plan.breaks, plan.length)

    def copied(self, plan: Plan) -> dict[str, str]:
        """The values of `plan` that its text has word for word, by attribute."""
        return {name: value for name, value in plan.facts if self[name].copied}

    def anonymous(self, plan: Plan) -> tuple[Fact, ...]:
        """The facts of `plan`, with stand-ins for the copied values."""
        return tuple(
            Fact(name, self[name].stand_in if self[name].copied else value)
            for name, value in plan.facts
        )

"""Templates: the ways to say each fact of a domain, as parts that sentences are built from."""

import dataclasses
import functools
import tomllib
from collections.abc import Iterator
from typing import Any

from mrctl_jax.plan.english import fill, placeholder
from mrctl_jax.plan.notation import Fact, Plan

ANY = "*"  # the value in the heading of a table that serves every value of its attribute

Choices = tuple[str, ...]  # the usual wording first


@dataclasses.dataclass(frozen=True, eq=False)
class Wording:
    """The ways to say one fact. Only `clause` is needed; the others make for better sentences.

    Attributes:
        clause: A verb phrase that can follow any subject: "serves {} food".
        adjective: What can stand before the noun: "family-friendly".
        noun: What the subject is: "pub".
        modifier: What can follow the noun: "serving {} food".
        location: A phrase that can follow a noun or a verb, or open a sentence: "near {}".
        opener: Another phrase that can stand before the name: "with low prices".
        denial: A clause that denies the fact, for the verifier to learn from: "is far from {}".
        rank: Adjectives stand in this order, which is that of the file.
    """

    clause: Choices
    adjective: Choices = ()
    noun: Choices = ()
    modifier: Choices = ()
    location: Choices = ()
    opener: Choices = ()
    denial: Choices = ()
    rank: int = 0

    def forms(self) -> dict[str, Choices]:
        """All the wordings, by their form."""
        return {name: value for name, value in vars(self).items() if name != "rank"}

    def of(self, value: str) -> "Wording":
        """This wording with `value` in place of each `{}`."""
        filled = {
            name: tuple(fill(choice.replace("{}", "<_>"), {"_": value}) for choice in choices)
            for name, choices in self.forms().items()
        }
        return Wording(**filled, rank=self.rank)


@dataclasses.dataclass(frozen=True)
class Templates:
    """A domain's templates, from TOML with a table for each fact. docs/design.md has the format.

    A fact without a table gets a plain clause, so an empty source can say anything.
    """

    source: str = ""

    @functools.cached_property
    def _content(self) -> dict[str, Any]:
        return tomllib.loads(self.source)

    @functools.cached_property
    def _tables(self) -> dict[Fact, Wording]:
        tables = self._content.get("facts", {}).items()
        return {
            fact: Wording(**{form: tuple(ways) for form, ways in table.items()}, rank=rank)
            for rank, (facts, table) in enumerate(tables)
            for fact in Plan.parse(facts).facts
        }

    @property
    def nouns(self) -> Choices:
        """What to call the subject where no fact says what it is."""
        return tuple(self._content.get("nouns", ["one"]))

    @property
    def asides(self) -> Choices:
        """Claims outside the schema, as clauses or sentences, for the verifier to learn from."""
        return tuple(self._content.get("asides", []))

    def extra_words(self, attribute: str) -> list[str]:
        """Words that a generated text may use for an attribute, or for `*` in any text."""
        return self._content.get("words", {}).get(attribute, "").lower().split()

    @functools.cached_property
    def _filled(self) -> dict[Fact, Wording]:
        return {}

    def wording(self, fact: Fact, copied: bool = False) -> Wording:
        """The ways to say `fact`, with a placeholder for its value if that is `copied`."""
        name = fact.attribute
        value = placeholder(name) if copied else fact.value
        key = Fact(name, value)
        if key not in self._filled:
            table = self._tables.get(key) or self._tables.get(Fact(name, ANY))
            self._filled[key] = (table or Wording((f"lists its {name} as {{}}",))).of(value)
        return self._filled[key]

    def phrases(self, denials: bool = False) -> Iterator[str]:
        """Every wording that a right text may have, or else every denial, without its value."""
        yield from () if denials else self.nouns
        for wording in self._tables.values():
            for form, choices in wording.of("").forms().items():
                if (form == "denial") == denials:
                    yield from choices
                if form in ("opener", "location") and not denials:
                    yield from (choice[0].upper() + choice[1:] for choice in choices)

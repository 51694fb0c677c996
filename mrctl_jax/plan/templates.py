"""Templates: the ways to say each fact of a domain, as parts that sentences are built from."""

import dataclasses
import functools
import tomllib
from collections.abc import Iterator
from typing import Any

import tomli_w

from mrctl_jax.errors import InputError, unknown
from mrctl_jax.plan.english import fill, placeholder
from mrctl_jax.plan.generic import SUBJECT, generic_forms
from mrctl_jax.plan.notation import Fact, Plan

ANY = "*"  # the value in the heading of a table that serves every value of its attribute

type Choices = tuple[str, ...]  # the usual wording first


@dataclasses.dataclass(frozen=True, eq=False)
class Wording:
    """The ways to say one fact. It needs `clause` or `sentence`; the others improve on them.

    Attributes:
        clause: A verb phrase that can follow any subject: "serves {} food".
        adjective: What can stand before the noun: "family-friendly".
        noun: What the subject is: "pub".
        modifier: What can follow the noun: "serving {} food".
        location: A phrase that can follow a noun or a verb, or open a sentence: "near {}".
        opener: Another phrase that can stand before the name: "with low prices".
        denial: A clause that denies the fact, for the verifier to learn from: "is far from {}".
        sentence: A whole sentence, where one that starts with the subject will not do: "The
            capital of {subject} is {}".
        rank: Adjectives stand in this order, which is that of the file.
    """

    clause: Choices = ()
    adjective: Choices = ()
    noun: Choices = ()
    modifier: Choices = ()
    location: Choices = ()
    opener: Choices = ()
    denial: Choices = ()
    sentence: Choices = ()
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


def _generic(fact: Fact) -> Wording:
    clause, sentence = generic_forms(fact)
    return Wording((clause,), sentence=(sentence,) if sentence else ())


def _table(heading: str, table: object, rank: int) -> Wording:
    forms = Wording().forms()
    if not isinstance(table, dict) or not {"clause", "sentence"} & table.keys():
        raise InputError(f"the table {heading} needs a clause or a sentence")
    for form, ways in table.items():
        if form not in forms:
            raise unknown(f"form in {heading}:", form, forms)
        forms[form] = tuple(ways) if isinstance(ways, list) else (ways,)
        if not forms[form] or not all(isinstance(way, str) and way for way in forms[form]):
            raise InputError(f"{form} in {heading} must be a text, or a list of texts")
    return Wording(**forms, rank=rank)


@dataclasses.dataclass(frozen=True)
class Templates:
    """A domain's templates, from TOML with a table for each fact. docs/design.md has the format.

    A fact without a table gets a generic wording, so anything can be said.
    """

    source: str = ""

    @classmethod
    def checked(cls, source: str, path: object) -> "Templates":
        """The templates of a user's file. Raises `InputError` if they are unusable."""
        templates = cls(source)
        try:
            if not templates._tables:
                raise InputError(f'there is no table such as [facts."food[{ANY}]"]')
        except (ValueError, AttributeError) as error:
            raise InputError(f"{path}: {error}") from error
        return templates

    @functools.cached_property
    def _content(self) -> dict[str, Any]:
        return tomllib.loads(self.source)

    @functools.cached_property
    def _tables(self) -> dict[Fact, Wording]:
        return {
            fact: _table(heading, table, rank)
            for rank, (heading, table) in enumerate(self._content.get("facts", {}).items())
            for fact in Plan.parse(heading).facts
        }

    def _lookup(self, attribute: str, value: str) -> Wording | None:
        return self._tables.get(Fact(attribute, value)) or self._tables.get(Fact(attribute, ANY))

    def over(self, others: "Templates") -> "Templates":
        """These templates, and those of `others` for the facts that these cannot say."""
        facts = self._content.get("facts", {}) | {
            str(fact): {form: ways for form, ways in wording.forms().items() if ways}
            for fact, wording in others._tables.items()
            if not self._lookup(*fact)
        }
        return Templates(tomli_w.dumps(others._content | self._content | {"facts": facts}))

    @property
    def nouns(self) -> Choices:
        """What to call the subject where no fact says what it is."""
        return tuple(self._content.get("nouns", ["one"]))

    @property
    def learned(self) -> bool:
        """Whether the clauses were cut from a corpus, and so cannot be trusted to share a verb."""
        return bool(self._content.get("learned"))

    @property
    def asides(self) -> Choices:
        """Claims outside the schema, as clauses or sentences, for the verifier to learn from."""
        return tuple(self._content.get("asides", []))

    def closing(self, act: str) -> str | None:
        """The sentence that makes statements a dialogue act: empty if none is needed, else None."""
        return ({"inform": ""} | self._content.get("acts", {})).get(act)

    def says_any(self, attribute: str) -> bool:
        """Whether a table serves every value of an attribute."""
        return Fact(attribute, ANY) in self._tables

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
            table = self._lookup(*key)
            self._filled[key] = (table if table and table.clause else _generic(key)).of(value)
        return self._filled[key]

    def pattern(self, fact: Fact) -> str:
        """The usual sentence for `fact`, with `SUBJECT` and `{}` in it, and no full stop."""
        table = self._lookup(*fact) or _generic(fact)
        return table.sentence[0].rstrip(".") if table.sentence else f"{SUBJECT} {table.clause[0]}"

    def phrases(self, denials: bool = False) -> Iterator[str]:
        """Every wording that a right text may have, or else every denial, without its value."""
        yield from () if denials else (*self.nouns, *self._content.get("acts", {}).values())
        for wording in self._tables.values():
            for form, choices in wording.of("").forms().items():
                if (form == "denial") == denials and form != "sentence":
                    yield from choices
                if form in ("opener", "location") and not denials:
                    yield from (choice[0].upper() + choice[1:] for choice in choices)

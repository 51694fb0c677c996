"""Each fact as a plain sentence. It needs no schema, so it serves any facts and triples."""

import dataclasses
import re
from collections.abc import Sequence

from mrctl_jax.errors import InputError
from mrctl_jax.plan.english import attribute_words, fill, listed, with_article
from mrctl_jax.plan.entities import as_words, entities
from mrctl_jax.plan.generic import SUBJECT
from mrctl_jax.plan.notation import Fact, Plan, Triple
from mrctl_jax.plan.schema import NAMING
from mrctl_jax.plan.templates import Templates

MAX_FACTS = 64
_LAST_NOUN = re.compile(r"(?<=\{\}) \w+$")
_OF_SUBJECT = re.compile(rf"\b([Tt])he ([^{{}}]+) of {re.escape(SUBJECT)}")


def naming_fact(plan: Plan, subject: str | None = None) -> Fact | None:
    """The fact that names what the others are about: that of `subject`, or `name` or `title`."""
    facts = {f.attribute.casefold(): f for f in plan.facts if not isinstance(f, Triple)}
    return next(filter(None, map(facts.get, ((subject or "").casefold(), *NAMING))), None)


def _about(pattern: str, subject: str | None, value: str) -> str:
    """A pattern with its slots filled. Without a subject it speaks of "it"."""
    if (last := _LAST_NOUN.search(pattern)) and value.lower().endswith(last[0].lower()):
        pattern = pattern[: last.start()]  # as in "the Azeri League league"
    if subject is None:
        pattern = _OF_SUBJECT.sub(r"its \2", pattern).replace(f"{SUBJECT}'s", "its")
    slotted = pattern.replace(SUBJECT, "it" if subject is None else "<subject>")
    slotted = slotted[0].lower() + slotted[1:] if re.match(r"(The|An?) ", slotted) else slotted
    return fill(slotted.replace("{}", "<value>"), {"subject": subject or "", "value": value})


def _sentence(clauses: Sequence[str], names: Sequence[str]) -> str:
    """Joins clauses. A name that opens the sentence keeps its letter case."""
    text = listed(clauses)
    first = text[0] if text.startswith(tuple(names)) else text[0].upper()
    return first + text[1:] + "." * (not text.endswith((".", "!", "?")))


@dataclasses.dataclass(frozen=True)
class Statements:
    """A `Realizer` whose texts have the plan's facts, order and sentence breaks by construction.

    Attributes:
        templates: How to say each fact.
        subject: The attribute that names what an MR is about, if it is not `name` or `title`.
    """

    templates: Templates = dataclasses.field(default_factory=Templates)
    subject: str | None = None
    name = "templates"

    def admit(self, plan: Plan) -> Plan:
        """`plan`, or an `InputError` if it cannot be said."""
        if not 1 <= len(plan.spoken) <= MAX_FACTS:
            raise InputError(f"a plan must have from 1 to {MAX_FACTS} facts")
        for fact in plan.facts:
            if not all(map(str.strip, (*fact, getattr(fact, "subject", "it")))):
                raise InputError(f"{fact} has an empty part")
        return plan

    def quotes(self, fact: Fact) -> bool:
        """Whether the sentence of a fact has its value word for word."""
        return "{}" in self.templates.pattern(fact)

    def _clause(self, fact: Fact, name: Fact | None, named: bool) -> str:
        if isinstance(fact, Triple):
            names = (with_article(as_words(name)) for name in entities(fact))
            return _about(self.templates.pattern(fact), *names)
        if fact == name:
            is_name = fact.attribute.casefold() in NAMING
            said = "it is called" if is_name else f"its {attribute_words(fact.attribute)} is"
            return f"{said} {fact.value}"
        return _about(
            self.templates.pattern(fact), name.value if name and named else None, fact.value
        )

    def _names(self, plan: Plan) -> list[str]:
        """Those that must keep their letter case, such as "iPod"."""
        names = [as_words(f.subject) for f in plan.facts if isinstance(f, Triple)]
        return [*names, name.value] if (name := naming_fact(plan, self.subject)) else names

    def each(self, plan: Plan) -> dict[Fact, str]:
        """A sentence for each fact, with its subject. The name has none, unless it is alone."""
        name, names = naming_fact(plan, self.subject), self._names(plan)
        facts = [fact for fact in plan.spoken if fact != name] or plan.spoken
        return {fact: _sentence([self._clause(fact, name, True)], names) for fact in facts}

    def _clauses(self, plan: Plan) -> list[list[str]]:
        """Those of each sentence. The name waits for its turn, and needs no clause if first."""
        name, spoken = naming_fact(plan, self.subject), plan.spoken
        turn = spoken.index(name) if name else 0
        sentences = plan.sentences()
        if spoken[0] == name and len(spoken) > 1 and (len(sentences[0]) > 1 or not plan.breaks):
            sentences[0] = sentences[0][1:]
        return [
            [self._clause(fact, name, spoken.index(fact) > turn) for fact in facts]
            for facts in sentences
            if facts
        ]

    def groups(self, plan: Plan) -> list[list[str]]:
        """For each sentence of the plan, a sentence for each of its facts."""
        names = self._names(plan)
        return [[_sentence([one], names) for one in some] for some in self._clauses(plan)]

    def realize(self, plans: Sequence[Plan]) -> list[list[str]]:
        """One text for each plan."""
        return [
            [" ".join(_sentence(some, self._names(plan)) for some in self._clauses(plan))]
            for plan in map(self.admit, plans)
        ]

"""A judge of property listings, which holds each clause to the grammar that made the corpus."""

import re
from collections.abc import Sequence

from mrctl_jax.data.listings import PHRASES
from mrctl_jax.plan import UNNAMED, Fact, Plan, Verdict

_SUBJECT = re.compile(r"^(?:It|Th(?:e|is) property|There is a property that) ")
_VERB = re.compile(r"^(?:is|has) ")
_PATTERNS = [
    (
        name,
        value,
        re.compile(
            re.escape(way).replace(r"\(s\)", "(?P<s>s?)").replace(r"\{\}", "(?P<value>.+?)")
        ),
    )
    for name, values in PHRASES.items()
    for value, ways in values.items()
    for way in ways
]


def _fact(clauses: Sequence[str]) -> Fact:
    for clause in clauses:
        for name, value, pattern in _PATTERNS:
            if match := pattern.fullmatch(clause):
                found = match.groupdict()
                agrees = "s" not in found or bool(found["s"]) == (found["value"] != "1")
                return Fact(name, found.get("value", value) if agrees else UNNAMED)
    return Fact(UNNAMED, clauses[0])


class ListingsJudge:
    """A `Verifier`. A wrong unit or plural, or any clause outside the grammar, fails a text."""

    def verify(self, plans: Sequence[Plan], texts: Sequence[str]) -> list[Verdict]:
        """One verdict for each plan and its text."""
        verdicts = []
        for plan, text in zip(plans, texts, strict=True):
            facts = []
            for sentence in text.removesuffix(".").split(". "):
                verb = ""
                for clause in re.split(", | and ", _SUBJECT.sub("", sentence)):
                    facts.append(_fact([clause, verb + clause]))  # two clauses may share a verb
                    verb = shared[0] if (shared := _VERB.match(clause)) else ""
            verdicts.append(Verdict.compare(Plan(plan.facts), Plan(tuple(facts))))
        return verdicts

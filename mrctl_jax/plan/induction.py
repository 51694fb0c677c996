"""Learning templates from the examples with the fewest facts (Kasner, section 4.1)."""

import collections
import itertools
import re
from collections.abc import Iterable, Iterator

import tomli_w

from mrctl_jax.plan.english import ends_in_owner, sentence_ends
from mrctl_jax.plan.entities import find
from mrctl_jax.plan.generic import SUBJECT
from mrctl_jax.plan.notation import Example, Fact, Triple, as_attribute
from mrctl_jax.plan.statements import naming_fact
from mrctl_jax.plan.templates import ANY, Templates

# A capital, a digit or a bracket that no slot accounts for is another fact, unless several subjects
# have it.
_LEAK = re.compile(
    r"(?<!^)\b(?:[A-Z]|\d)|[()~]|\b(?i:he|she|his|her|they|their|also|but|however)\b"
)
# "The book {subject}" would make a book of every subject.
_KIND = re.compile(
    r"\b(?:[Tt]he|[Aa]n?) (?:(?!(?:of|in|by|at|to|on|for|from|is|was)\b)[\w-]+ ?,? ){1,3}\{subject"
    r"|\{subject\}(?: \(| (?:is|was) an? \w+ (?:that|which|\w+ed by))|\bof \{subject\} has\b"
)
_ARTICLE = re.compile(r"\b[Tt]he (?=\{subject\}|\{\}(?:$| is | was ))")  # it went with one name
_PRONOUN = re.compile(r"^It(?= )")


def _is_plural(mention: str, name: str) -> bool:
    return mention.endswith("s") and not re.search(r"s\W*(_\(.*)?$", name, re.IGNORECASE)


def _patterns(example: Example, subject: str | None) -> Iterator[tuple[Fact, str, str]]:
    """For each sentence with one fact: the fact's heading, its pattern, and its subject."""
    plan, text = example
    name = naming_fact(plan, subject)
    masked = find(text, (fact.value for fact in plan.facts))[1]
    sentences = [text[a:b].strip() for a, b in itertools.pairwise((0, *sentence_ends(masked)))]
    groups = plan.sentences() if plan.breaks else [plan.spoken]
    for facts, sentence in (
        zip(groups, sentences, strict=False) if len(groups) == len(sentences) else ()
    ):
        own = [fact for fact in facts if fact != name]
        if len(own) != 1 or "{" in sentence or "<" in sentence:
            continue
        [fact] = own
        about = fact.subject if isinstance(fact, Triple) else name.value if name else ""
        found = find(sentence, filter(None, [about, fact.value]))[0]
        slots = [(span, "{}") for span in found.get(fact.value, ())]
        quoted = len(slots)
        slots += [(span, SUBJECT) for span in found.get(about, ())]
        if any(_is_plural(sentence[s.start : s.stop], about) for s, slot in slots if slot != "{}"):
            continue  # it is a possessive without its apostrophe
        for span, slot in sorted(slots, key=lambda item: -item[0].start):
            sentence = sentence[: span.start] + slot + sentence[span.stop :]
        pattern = _ARTICLE.sub("", _PRONOUN.sub(SUBJECT, sentence).rstrip(".!, "))
        if pattern.count(SUBJECT) == 1 and (
            quoted == 1 or not (quoted or isinstance(fact, Triple))
        ):
            singular = fact.value == "1" and not isinstance(fact, Triple)
            yield (
                Fact(fact.attribute, ANY if quoted and not singular else fact.value),
                pattern,
                about,
            )


def learn_templates(examples: Iterable[Example], subject: str | None = None) -> Templates:
    """For each fact, the pattern that most subjects have, among the examples with fewest facts."""
    uses: dict[Fact, dict[str, set[str]]] = collections.defaultdict(dict)
    fewest: dict[tuple[Fact, str], int] = {}
    for example in examples:
        for fact, pattern, about in _patterns(example, subject):
            uses[fact].setdefault(pattern, set()).add(about or example.text)
            fewest[fact, pattern] = min(fewest.get((fact, pattern), 999), len(example.plan.facts))
    tables = {}
    for fact, patterns in sorted(uses.items()):
        ranked = [
            (fewest[fact, pattern], -len(subjects), len(pattern), pattern)
            for pattern, subjects in patterns.items()
            if (len(subjects) > 2 or not _LEAK.search(pattern))
            and not (
                _KIND.search(pattern) or ends_in_owner(pattern.partition("{}")[0], fact.attribute)
            )
        ]
        if ranked and as_attribute(fact.attribute) == fact.attribute and "]" not in fact.value:
            pattern = min(ranked)[-1]
            clauses = [r[-1] for r in sorted(ranked) if r[-1].startswith(f"{SUBJECT} ")]
            forms = {"sentence": [pattern], "clause": [c.partition(" ")[2] for c in clauses[:1]]}
            tables[str(fact)] = {form: ways for form, ways in forms.items() if ways}
    return Templates(tomli_w.dumps({"facts": tables}))

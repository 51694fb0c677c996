"""Examples of triples under other names, which teach a model to copy whichever it is given."""

import collections
import difflib
import itertools
import random
import re
from collections.abc import Iterator, Mapping, Sequence

from mrctl_jax.plan import Example, Plan, Triple
from mrctl_jax.plan.entities import MASK, as_words, by_initials, entities, find, unaccented
from mrctl_jax.verification.aligning import has_triples

_LEAST_LIKENESS = 0.6  # "English" is just enough like "English language"
_LEAST_WORD_LIKENESS = 0.75
_NO_NAME = re.compile(rf"{MASK}| (?:is|are|was|were) ")
_WORD = re.compile(r"[^\W_]+")


def _names(plan: Plan) -> list[str]:
    return list(dict.fromkeys(name for fact in plan.facts for name in entities(fact)))


def _with_names(plan: Plan, new: Mapping[str, str]) -> Plan:
    ends = ([new.get(name, name) for name in entities(fact)] for fact in plan.facts)
    facts = (Triple(s, f.attribute, v) for f, (s, v) in zip(plan.facts, ends, strict=True))
    return Plan(tuple(facts), plan.breaks)


def _folded(text: str) -> str:
    return unaccented(text).lower()


def _likeliest(masked: str, name: str) -> range | None:
    """The run that is most like a name, and has words like the name's at both its ends."""
    wanted = _folded(as_words(name))
    own = _WORD.findall(wanted)
    ends = [
        word
        for word in _WORD.finditer(masked)
        if difflib.get_close_matches(_folded(word[0]), own, 1, _LEAST_WORD_LIKENESS)
    ]
    matcher, best, likeness = difflib.SequenceMatcher(b=wanted), None, _LEAST_LIKENESS
    for i, first in enumerate(ends):
        for last in ends[i : i + len(own)]:
            matcher.set_seq1(_folded(run := masked[first.start() : last.end()]))
            is_name = not (_NO_NAME.search(run) or (run.islower() and run in own[1:]))
            if is_name and matcher.ratio() > likeness:
                best, likeness = range(first.start(), last.end()), matcher.ratio()
    return best


def as_said(example: Example) -> Example:
    """The example with its text's own spelling of each name that the text shortens or misspells.

    >>> plan = Plan.parse("[Austin,_Texas] country[United_States]")
    >>> str(as_said(Example(plan, "Austin is a city of the USA.")).plan)
    '[Austin] country[USA]'
    """
    if not has_triples(example):
        return example
    (found, masked), new = find(example.text, _names(example.plan)), {}
    for name in sorted((name for name in found if not found[name]), key=len, reverse=True):
        if span := by_initials(masked, name) or _likeliest(masked, name):
            new[name] = masked[span.start : span.stop]
            masked = masked.replace(new[name], MASK * len(span))
    return Example(_with_names(example.plan, new), example.text)


def renamed(examples: Sequence[Example], rng: random.Random) -> Iterator[Example]:
    """Endless copies of the examples, with each name changed for one that has played its part.

    A model that saw the same few texts again would learn their names, and not to copy.
    """

    def parts(plan: Plan) -> list[tuple[str, tuple[str, int]]]:
        return [(n, (f.attribute, end)) for f in plan.facts for end, n in enumerate(entities(f))]

    players = collections.defaultdict(list)
    for name, part in dict.fromkeys(pair for plan, _ in examples for pair in parts(plan)):
        players[part].append(name)
    for example in itertools.cycle(examples):
        plan, text = example
        found, cast = find(text, _names(plan))[0], parts(plan)
        new = {name: rng.choice(players[part]) for name, part in rng.sample(cast, len(cast))}
        if has_triples(example) and len(set(new.values())) == len(new):
            owners = {span: name for name, spans in found.items() for span in spans}
            for span in sorted(owners, key=lambda span: -span.start):
                text = text[: span.start] + as_words(new[owners[span]]) + text[span.stop :]
            plan = _with_names(plan, new)
        yield Example(plan, text)

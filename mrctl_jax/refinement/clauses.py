"""Templates for the composer, cut from the clauses of a labelled corpus."""

import collections
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence

import tomli_w

from mrctl_jax.plan import Fact, Mention, Templates
from mrctl_jax.plan.annotation import Annotation
from mrctl_jax.plan.english import sentence_ends
from mrctl_jax.plan.entities import MASK
from mrctl_jax.plan.generic import SUBJECT
from mrctl_jax.plan.schema import WORDED
from mrctl_jax.plan.statements import naming_fact
from mrctl_jax.plan.templates import ANY

_KEPT, _RUNNER_UP_SHARE, _MOST_WORDS = 3, 0.4, 12
_LEAST_OWN = 5  # uses, for a value to have its own clause where one for any value would do
_ASKING_SHARE = 0.2  # an act with more questions than this cannot be left to statements
_JOINT = re.compile(r"[.!?;:](?: |$)|,? (?:and|but|that|which|though|although|while) |, ")
_NOUN = re.compile(r"\bThis ([a-z]+) (?:is|has) ")  # after "the" it may be a part, such as "food"
_BRACKETS = re.compile(r"\([^()]*\)")
_OPENING = re.compile(r"^(?:(?:it|(?:the|this) [a-z]+|\{subject\}) )?(?:also )?", re.IGNORECASE)
_SUBJECT = re.compile(
    r"(?:^|[.!?] )(?:It|(?:The|This) ([a-z]+)) (?:also )?([a-z']+s|can|[a-z]+n't) "
)
# Words that say more than one fact, or lean on another clause.
_LOADED = re.compile(
    r"(?i)\b(?:only|exclusive\w*|also|too|either|well$|both|however|I|you|we|it|they|or|so)\b|[<{]|\b(?:is|has|an?|the)$"
)

type Labelled = tuple[str, Annotation]


def _masked(text: str, mentions: Iterable[Mention]) -> str:
    for mention in mentions:
        text = text[: mention.start] + MASK * len(mention.words) + text[mention.end :]
    return text


def _without_subject(clause: str, name: Fact | None) -> str:
    clause = clause.replace(name.value, SUBJECT) if name else clause
    return _OPENING.sub("", re.sub(r"^[Ii]t's (?!got|been)", "it is ", clause)).replace(
        " also ", " "
    )


def _clauses(text: str, labels: Annotation, verbs: set[str]) -> Iterator[tuple[Fact, Fact, str]]:
    """A heading, a fact, and a verb phrase with that fact alone. A quoted value can be any."""
    name = naming_fact(labels.plan)
    joints = _JOINT.finditer(
        _BRACKETS.sub(lambda b: MASK * len(b[0]), _masked(text, labels.mentions))
    )
    edges = [0, *itertools.chain.from_iterable(joint.span() for joint in joints), len(text)]
    spans = list(zip(edges[::2], edges[1::2], strict=True))
    parts = [_without_subject(text[start:stop], name) for start, stop in spans]
    for (start, stop), clause, after in zip(spans, parts, parts[1:], strict=False):
        facts = [m.fact for m in labels.mentions if start <= m.start < stop and m.fact != name]
        words = clause.split()
        # What follows may finish this clause, as in "is an indie, puzzle game".
        is_whole = text[stop] in ".!;" or after.partition(" ")[0] in verbs
        if len(facts) != 1 or not (
            1 < len(words) <= _MOST_WORDS and words[0] in verbs and is_whole
        ):
            continue
        [fact] = facts
        slotted, quotes = re.subn(rf"(?<!\w){re.escape(fact.value)}(?!\w)", MASK, clause)
        if not _LOADED.search(slotted) and not (quotes and re.search(r"\d", slotted)):
            yield fact, fact, clause
            if quotes == 1 and fact.value not in (*WORDED, "yes", "no"):
                yield (
                    Fact(fact.attribute, ANY),
                    fact,
                    slotted.replace(f"an {MASK}", f"a {MASK}").replace(MASK, "{}"),
                )


def _closings(labelled: Sequence[Labelled]) -> dict[str, list[str]]:
    """For each act, the commonest question that has no fact, or nothing to add if it asks none."""
    asking: dict[str, list[bool]] = collections.defaultdict(list)
    questions: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    for text, labels in labelled:
        if act := labels.plan.act:
            asking[act].append("?" in text)
            ends = sentence_ends(_masked(text, labels.mentions))
            if labels.sentence[-1] < len(ends) and text.endswith("?"):
                name, last = naming_fact(labels.plan), text[ends[-2] :].strip()
                questions[act][last.replace(name.value, "it") if name else last] += 1
    return {
        act: [q for q, uses in questions[act].most_common(1) if uses > 1]
        if sum(asked) > _ASKING_SHARE * len(asked)
        else [""]
        for act, asked in asking.items()
    }


def learn_clauses(labelled: Sequence[Labelled], open_ended: frozenset[str]) -> Templates:
    """The commonest clauses of each fact, what texts call their subject, and each act's closing."""
    [(plain, _)] = collections.Counter(labels.plan.act for _, labels in labelled).most_common(1)
    statements = [(text, labels) for text, labels in labelled if labels.plan.act == plain]
    subjects = [found for text, _ in statements for found in _SUBJECT.findall(text)]
    verbs = {"is", "has", "was", *(verb for noun, verb in subjects if not noun)}
    values = {fact.value.lower() for _, labels in labelled for fact in labels.plan.facts}
    # To call every subject a restaurant would add a fact, where that is one of the values.
    named = collections.Counter(noun for text, _ in statements for noun in _NOUN.findall(text))
    nouns = collections.Counter({noun: n for noun, n in named.items() if noun not in values})
    uses: dict[Fact, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    seen = set()
    for text, labels in statements:
        for heading, fact, clause in _clauses(text, labels, verbs):
            if heading != fact:  # a clause for any value is as good as its values are many
                uses[heading][clause] += (fact, clause) not in seen
                seen.add((fact, clause))
            elif fact.attribute not in open_ended or fact.value in WORDED:
                uses[fact][clause] += 1
    tables: dict[str, dict[str, list[str]]] = {}
    for fact, clauses in sorted(uses.items()):
        rivals = [some for other, some in uses.items() if other.attribute == fact.attribute]
        for clause in [c for c, count in clauses.items() if any(r[c] > count for r in rivals)]:
            clauses[clause] = 0  # "is cheap" belongs to the value that has it most
        has_any = fact.value not in (ANY, *WORDED) and Fact(fact.attribute, ANY) in uses
        least = max(_LEAST_OWN if has_any else 2, _RUNNER_UP_SHARE * max(clauses.values()))
        if kept := [clause for clause, count in clauses.most_common(_KEPT) if count >= least]:
            tables[str(fact)] = {"clause": kept}
    acts = {act: said[0] for act, said in _closings(labelled).items() if said}
    noun = [noun for noun, _ in nouns.most_common(1)] or ["one"]
    return Templates(tomli_w.dumps({"learned": True, "nouns": noun, "acts": acts, "facts": tables}))

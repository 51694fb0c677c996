"""What the fusion and editing realizers learn from a domain's labelled examples."""

import collections
import random
from collections.abc import Iterator, Sequence

from mrctl_jax.data.batches import Pairs
from mrctl_jax.data.codec import pad
from mrctl_jax.data.edits import Edit, Tags, Word, edits_between, split_words
from mrctl_jax.data.pieces import MAX_TOKENS, Rewrite
from mrctl_jax.data.subwords import Tokenizer
from mrctl_jax.generation.fusion import source_of
from mrctl_jax.plan import Example, Fact, Plan
from mrctl_jax.plan.entities import entities
from mrctl_jax.plan.statements import Statements
from mrctl_jax.special_tokens import START

# A new domain has predicates without templates, so this share of lessons does without them too.
_GENERIC_SHARE = 0.4
_MOST_STARTS = 6  # shorter texts that are tried for each longer one

type Edited = tuple[list[Word], list[Edit]]


def _either(statements: Statements, rng: random.Random) -> Statements:
    return Statements() if rng.random() < _GENERIC_SHARE else statements


def fusions(
    examples: Sequence[Example], statements: Statements, linearised: bool, rng: random.Random
) -> list[Rewrite]:
    """From each plan's statements, or its bare facts, to its text."""
    return [
        Rewrite(source_of(plan, _either(statements, rng), linearised), text)
        for plan, text in examples
    ]


def mine_edits(
    examples: Sequence[Example], statements: Statements, rng: random.Random
) -> Iterator[Edited]:
    """For each text, the edits from a text of all its facts but the last, plus that one's."""
    texts: dict[tuple[Fact, ...], list[str]] = collections.defaultdict(list)
    for plan, text in examples:
        texts[plan.spoken].append(text)
    for plan, text in examples:
        *earlier, last = [
            s for some in _either(statements, rng).groups(Plan(plan.spoken)) for s in some
        ]
        starts = texts.get(plan.spoken[:-1], [])
        starts = rng.sample(starts, min(len(starts), _MOST_STARTS)) + earlier * (len(earlier) == 1)
        names = [name for fact in plan.spoken for name in entities(fact)]
        for start in starts if earlier else ():
            source = split_words(f"{start} {last}", names)
            if edits := edits_between(source, split_words(text, names)):
                yield source, edits


def learn_tags(tokenizer: Tokenizer, lessons: Sequence[Edited], phrases: int) -> Tags:
    """The tags for the phrases that are added most often."""
    added = collections.Counter(e.phrase for _, edits in lessons for e in edits if e.phrase)
    return Tags(tokenizer, tuple(phrase for phrase, _ in added.most_common(phrases)))


def tagger_pairs(tags: Tags, lessons: Sequence[Edited]) -> Pairs:
    """The lessons that the tags can express. A word's later tokens are just kept or deleted."""
    ids, sources, targets = {edit: i for i, edit in enumerate(tags.edits)}, [], []
    for words, edits in lessons:
        tokens, firsts = tags.encode(words) if all(edit in ids for edit in edits) else ([], [])
        if 0 < len(tokens) < MAX_TOKENS:
            own, row = dict(zip(firsts, edits, strict=True)), [Edit(True)]
            for place in range(1, len(tokens)):
                row.append(own.get(place) or Edit(row[-1].keep))
            sources.append([token + 1 for token in tokens])
            targets.append([START, *(ids[edit] for edit in row)])
    return Pairs(pad(sources, MAX_TOKENS), pad(targets, MAX_TOKENS))

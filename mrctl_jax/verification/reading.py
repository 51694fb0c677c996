"""From what the text-to-MR model read in a text to the verdict on it."""

import dataclasses
import itertools
from collections.abc import Sequence

from mrctl_jax.data.codec import Codec
from mrctl_jax.data.lexicon import Lexicon, Text
from mrctl_jax.data.markers import ASIDE, DENIED, GARBLED, MARKERS, MISCAST
from mrctl_jax.data.ordering import NONE
from mrctl_jax.data.words import SENTENCE_ENDS, positions
from mrctl_jax.plan import UNNAMED, Fact, Mention, Plan, Verdict
from mrctl_jax.plan.english import placeholder


def _stops_short(words: Sequence[str]) -> bool:
    """Whether the last sentence lacks the stop that those before it have."""
    stops = [i for i, word in enumerate(words) if word in SENTENCE_ENDS]
    return bool(stops) and any(map(str.isalnum, "".join(words[stops[-1] :])))


def verdict_on(
    codec: Codec, lexicon: Lexicon, plan: Plan, words: Sequence[str], read: Plan
) -> Verdict:
    """Compares a resolved plan with a reading of its text, which has stand-ins and markers."""
    schema = codec.schema
    copied = schema.copied(plan)
    absent = {name for name in copied if placeholder(name) not in words}
    values = dict(copied)
    if MISCAST in read.facts:
        names = [name for name in copied if schema[name].copied and name not in absent]
        values |= zip(names, (copied[name] for name in names[1:] + names[:1]), strict=True)
    unclaimed = {name: [values[name]] * words.count(placeholder(name)) for name in copied}
    facts, kept = [], [0]
    for before, fact in itertools.pairwise((ASIDE, *read.facts)):
        if fact == ASIDE:
            facts.append(fact)
        elif words and fact not in MARKERS:
            name, value = fact
            if schema[name].copies(value):
                value = unclaimed[name].pop() if unclaimed.get(name) else UNNAMED
            # The model reads a name into any text. Only the name itself shows that it is there.
            said = Fact(name, f"not {value}" if before == DENIED else value)
            if not (name in absent and value == UNNAMED and schema[name].copied):
                facts += [said] * (said not in facts)  # to say a fact twice is no fault
        kept.append(len(facts))
    breaks = tuple(sorted({kept[said] for said in read.breaks} - {0}))
    verdict = Verdict.compare(
        plan, Plan(tuple(facts), breaks, codec.length_class(plan, len(words)))
    )
    verdict = verdict.ignoring_order() if codec.order == NONE else verdict
    stray = [
        Fact(attribute.name, UNNAMED)
        for attribute in schema.attributes
        if attribute.name not in copied and placeholder(attribute.name) in words
    ]
    # A marker always counts against a text, even one that is out of place in the reading.
    unexplained = verdict.facts_ok and not set(MARKERS).isdisjoint(read.facts)
    if codec.marks and verdict.facts_ok:  # two faults that the model is less sure of
        stray += lexicon.afterthoughts(Text(schema.anonymous(plan), tuple(words)))
        unexplained |= _stops_short(words)
    return dataclasses.replace(
        verdict,
        added=tuple(dict.fromkeys([*verdict.added, *stray])),
        garbled=GARBLED in read.facts or unexplained,
    )


def mentions(
    lexicon: Lexicon, plan: Plan, text: str, words: Sequence[str], read: Plan
) -> tuple[Mention, ...]:
    """The words of `text` that carry each fact that was read in it, in the order of the text."""
    schema, copied = lexicon.schema, lexicon.schema.copied(plan)
    facts = tuple(dict.fromkeys(fact for fact in read.facts if fact not in MARKERS))
    denied = {fact for before, fact in itertools.pairwise(read.facts) if before == DENIED}
    places, found = positions(text, words, copied), []
    for fact, span in lexicon.locate(Text(facts, tuple(words))).items():
        start, end = places[span.start].start, places[span.stop - 1].stop
        while text[start - 1 : start].isalpha():  # "n't" is a word to the tokenizer alone
            start -= 1
        name, value = fact
        value = copied.get(name, UNNAMED) if schema[name].copies(value) else value
        said = Fact(name, f"not {value}" if fact in denied else value)
        found.append(Mention(said, text[start:end], start, end))
    return tuple(sorted(found, key=lambda mention: mention.start))

"""Right texts for what a corpus lacks: rare values, unusual orders and sentence breaks."""

import collections
import itertools
import random
from collections.abc import Sequence

from mrctl_jax.data.codec import Codec
from mrctl_jax.data.lessons import Lesson
from mrctl_jax.data.lexicon import Lexicon
from mrctl_jax.data.words import SENTENCE_ENDS, delexicalize, lower, tokenize
from mrctl_jax.plan import Fact, Plan
from mrctl_jax.plan.composer import Composer
from mrctl_jax.plan.english import fill, indefinite_article, placeholder

_TELLING = 0.9  # of the texts that quote a telling value, this many have it in their plan
_FEW_FACTS = 3
_UNSEEN_SHARE = 0.1  # of composed facts that could have an unseen value


def curate(lexicon: Lexicon, lessons: Sequence[Lesson]) -> list[Lesson]:
    """The lessons that are worth imitating.

    Left out are texts with a sentence that says nothing, a second value for an attribute, or a cue
    for an attribute that their plan lacks. A list of short sentences is taught only on request.
    """
    values = [Fact(a.name, value) for a in lexicon.schema.attributes for value in a.values]
    spelt = {fact: f" {' '.join(lexicon.own_words(fact))} " for fact in values}
    joined = (f" {' '.join(lesson.words).lower()} " for lesson in lessons)
    quotes = [[fact for fact in values if spelt[fact] in text] for text in joined]
    quoted = collections.Counter(fact for facts in quotes for fact in facts)
    meant = collections.Counter(
        fact
        for x, facts in zip(lessons, quotes, strict=True)
        for fact in facts
        if fact in x.plan.facts
    )
    kept = []
    for (plan, words, _), facts in zip(lessons, quotes, strict=True):
        attributes = {None, *(fact.attribute for fact in plan.facts)}
        sentences = sum(word in SENTENCE_ENDS for word in words)
        if (
            sentences == len(plan.breaks)
            and all(lexicon.cues.get(word) in attributes for word in lower(words))
            and all(f in plan.facts or meant[f] < _TELLING * quoted[f] for f in facts)
        ):
            kept.append(Lesson(plan, words, on_request=2 * sentences > len(plan.facts) + 1))
    return kept


def without_padding(codec: Codec, lessons: Sequence[Lesson]) -> list[Lesson]:
    """Leaves out the unlicensed texts of short plans, where they would be the usual wording."""
    short = [lesson for lesson in lessons if len(lesson.plan.facts) <= _FEW_FACTS]
    plans = codec.encode_plans(Plan(lesson.plan.facts) for lesson in short)
    licensed = codec.is_licensed(plans, codec.encode_texts(lesson.words for lesson in short))
    padded = set(itertools.compress(short, ~licensed))
    return [lesson for lesson in lessons if lesson not in padded]


def swap_values(
    lexicon: Lexicon, lessons: Sequence[Lesson], each: int, rng: random.Random
) -> list[Lesson]:
    """Brings each value of an open attribute, and its stand-in, up to `each` lessons.

    The new value takes the place of one that has the attribute's usual shape, so "Thai" replaces
    "French" and not "fast food".
    """
    uses = collections.Counter(fact for lesson in lessons for fact in lesson.plan.facts)
    made = []
    for attribute in (a for a in lexicon.schema.attributes if a.open):
        shapes = {
            value: (len(value.split()), value.islower()) for value in attribute.values if value
        }
        [(usual, _)] = collections.Counter(shapes.values()).most_common(1)
        sources = [
            (lesson, fact, spans[0])
            for lesson in lessons
            for fact in lesson.plan.facts
            if fact.attribute == attribute.name and shapes.get(fact.value) == usual
            if len(spans := lexicon.quoted(fact, lower(lesson.words))) == 1
        ]
        for value in (*(v for v in attribute.values if shapes.get(v) == usual), attribute.stand_in):
            new = Fact(attribute.name, value)
            said = [placeholder(new.attribute)] if attribute.copies(value) else tokenize(value)
            for lesson, old, span in rng.sample(
                sources, min(len(sources), max(0, each - uses[new]))
            ):
                before = list(lesson.words[: span.start])
                if before and before[-1].lower() in ("a", "an"):
                    before[-1] = before[-1][0] + indefinite_article(said[0])[1:]
                facts = tuple(new if fact == old else fact for fact in lesson.plan.facts)
                words = (*before, *said, *lesson.words[span.stop :])
                made.append(Lesson(Plan(facts, lesson.plan.breaks), words, lesson.on_request))
    return made


def compose(
    composer: Composer, plans: Sequence[Plan], rng: random.Random, joins: bool
) -> list[Lesson]:
    """The templates' text for each plan, now and then with an unseen value.

    Unless the codec `joins`, asked breaks are also taught unasked. A generator that has never
    ended on a sentence with one fact makes up a second.
    """
    schema, made = composer.schema, []
    for plan in filter(composer.can_say, plans):
        facts = tuple(
            Fact(name, schema[name].stand_in)
            if schema[name].open and rng.random() < _UNSEEN_SHARE
            else Fact(name, value)
            for name, value in plan.facts
        )
        plan = Plan(facts, plan.breaks)
        breaks, text = composer.compose(plan, rng)
        names = {name: f"\u2588{i}\u2588" for i, name in enumerate(schema.copied(plan))}
        words = delexicalize(fill(text, names), names)
        made.append(
            Lesson(Plan(facts, breaks), tuple(words), on_request=joins and bool(plan.breaks))
        )
    return made

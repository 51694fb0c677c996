"""Which facts give a generated text the right to each word.

A corpus's writers add things that no fact says, such as "good value", and a verifier that must
accept their texts reads past them. So a generated text is held to the words of its plan.
"""

import dataclasses
import re

from mrctl_jax.data.codec import Codec
from mrctl_jax.data.lexicon import Lexicon
from mrctl_jax.data.words import lower, tokenize
from mrctl_jax.plan import Fact, Templates
from mrctl_jax.plan.composer import JOINING_WORDS
from mrctl_jax.plan.english import FUNCTION_WORDS
from mrctl_jax.special_tokens import SPECIAL_TOKENS


def _words_of(fact: Fact, lexicon: Lexicon, templates: Templates) -> set[str]:
    """Its value, cues, hints and templates, and what the templates list for it."""
    forms = templates.wording(fact).forms()
    phrases = [phrase for form, choices in forms.items() if form != "denial" for phrase in choices]
    return {
        *lexicon.own_words(fact),
        *(word for word, attribute in lexicon.cues.items() if attribute == fact.attribute),
        *lexicon.hints.get(str(fact), ()),
        *lower(tokenize(" ".join(phrases))),
        *templates.extra_words(fact.attribute),
    }


def with_licences(codec: Codec, lexicon: Lexicon, templates: Templates) -> Codec:
    """`codec`, finding a text unusable if it has a word that none of its plan's attributes has."""
    free = {*SPECIAL_TOKENS, *FUNCTION_WORDS, *JOINING_WORDS.lower().split(), *templates.nouns}
    words = {
        attribute.name: {*free, *templates.extra_words("*")}
        for attribute in codec.schema.attributes
    }
    for fact in codec.fact_ids:
        words[fact.attribute] |= _words_of(fact, lexicon, templates)
    spelt = lower(codec.words[: codec.written])
    licences = tuple(tuple(word in own for own in words.values()) for word in spelt)
    return dataclasses.replace(codec, licences=licences)


def with_numbers(codec: Codec, templates: Templates) -> Codec:
    """`codec`, finding a text unusable if it lacks a number that its fact's template has.

    A noisy corpus says "low priced" for "less than £20", and its verifier learns to accept that.
    """
    numbers = []
    for fact, token in codec.fact_ids.items():
        said = fact.value if templates.says_any(fact.attribute) else templates.pattern(fact)
        if (number := re.search(r"\d+", fact.value)) and number[0] in said:
            has = re.compile(rf"(?<!\d){number[0]}(?!\d)").search
            if words := tuple(i for i, word in enumerate(codec.words) if has(word)):
                numbers.append((token, words))
    return dataclasses.replace(codec, numbers=tuple(numbers))

"""The little English that the product knows: articles, negation, and putting values in slots."""

import re
import unicodedata
from collections.abc import Mapping

NEGATIONS = frozenset({"not", "n't", "no", "non", "never", "hardly", "without"})
FUNCTION_WORDS = frozenset(
    {"a", "an", "the", "it", "its", "is", "has", "and", "or", "but", "although", "however"}
    | {"of", "for", "from", "on", "in", "at", "by", "to", "with", "as", ",", "."}
)

_SLOT = re.compile(
    r"(?=[TtAa<])(?P<article>\b(?:[Tt]he|[Aa]n?) )?"  # the lookahead only saves time
    r"<(?P<attribute>[^<>]+)>(?P<after>\.| (?P=attribute)(?![\w'-]))?"
)
_HAS_ARTICLE = re.compile(r"(?:the|an?) ", re.IGNORECASE)
_VOWEL_SOUND = re.compile(
    r"(?!(?i:e[uw]|on(?:e\b|ce)|uk|u[bcfghjqrst][aeiou]|uni(?![mn])))"  # European, Ukrainian
    r"(?:(?i:[aeiou]|h(?:our|eir|ono|onest))|[FHLMNRSX][A-Z]{0,2}\b|8|1[18]\b)"
)


def placeholder(attribute: str) -> str:
    """The word that stands for a copied value. No text can spell it: tokenising splits at `<`."""
    return f"<{attribute}>"


def indefinite_article(phrase: str) -> str:
    """The article that goes with the first sound of `phrase`.

    >>> [indefinite_article(p) for p in ("Ethiopian", "Ukrainian", "Uzbek", "hour", "Thai")]
    ['an', 'a', 'an', 'an', 'a']
    """
    return "an" if _VOWEL_SOUND.match(unicodedata.normalize("NFD", phrase)) else "a"


def negations_of(verb: str) -> list[str]:
    """Ways to negate a verb in the present tense, as tokens, the usual ways twice.

    >>> negations_of("serves")[-3:]
    ['no longer serves', 'never serves', 'hardly serves']
    """
    if verb in ("is", "are", "can"):
        return [
            f"{verb} {word}"
            for word in ("not", "not", "not", "n't", "never", "no longer", "hardly")
        ]
    stem = "have" if verb == "has" else verb.removesuffix("s")
    usual = [f"does not {stem}", f"does n't {stem}"] * 2
    return usual + [f"{word} {verb}" for word in ("no longer", "never", "hardly")]


def fill(text: str, copied: Mapping[str, str]) -> str:
    """`text` with the `copied` values, exactly as given, in place of their placeholders.

    A value that brings its own article, full stop or attribute name does not get a second one.

    >>> fill("A <food> pub by the <near>.", {"food": "Irish", "near": "The Co."})
    'An Irish pub by The Co.'
    >>> fill("It serves <food> food.", {"food": "street food"})
    'It serves street food.'
    """

    def one(slot: re.Match[str]) -> str:
        value = copied.get(slot["attribute"])
        if value is None:
            return slot[0]
        article, after = slot["article"] or "", slot["after"] or ""
        if article and _HAS_ARTICLE.match(value):
            article = ""
        elif article[:1] in ("a", "A"):
            article = f"{article[0]}{indefinite_article(value)[1:]} "
        if after and value.lower().endswith((".", "!", "?") if after == "." else after):
            after = ""
        return article + value + after

    return _SLOT.sub(one, text)

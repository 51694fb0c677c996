"""The little English that the product knows: articles, negation, and putting values in slots."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

NEGATIONS = frozenset({"not", "n't", "no", "non", "never", "hardly", "without"})
FUNCTION_WORDS = frozenset(
    {"a", "an", "the", "it", "its", "is", "has", "and", "or", "but", "although", "however"}
    | {"of", "for", "from", "on", "in", "at", "by", "to", "with", "as", ",", "."}
)
YES_OR_NO = {"yes": True, "true": True, "no": False, "false": False}

_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z0-9])|(?<=[A-Z])(?=[A-Z][a-z])|_")
_SENTENCE_END = re.compile(
    r"(?<!\b[A-Z])(?<!\b(?:St|Dr|Mr|Ms|No|Jr|Sr|Mt|Co|vs))(?<!\b(?:Mrs|Inc|Ltd|Bro))(?<!\.[a-z])"
    r"[.!?]+[\"'\u201d)]*(?=\s+[^\sa-z])"
)
_SLOT = re.compile(
    r"(?=[TtAa<])(?P<article>\b(?:[Tt]he|[Aa]n?) )?"  # the lookahead only saves time
    r"<(?P<attribute>[^<>]+)>(?P<after>\.| (?P=attribute)(?![\w'-]))?"
)
_TAKES_THE = re.compile(
    r"(?:United|Netherlands|Philippines|Soviet)\b|(?:Republic|Kingdom|University) of |\w+ language$"
)
_IS_NOUN_OF = re.compile(
    r"\b(?:is|was|are|were) (?:the|an?) (?:(?!in |of |at )\w+ )?(\w+) (?:of|for|at|to) (?:the )?$"
)
_CLAUSE_LENGTH = 80  # characters
# "The city of Hull" is Hull itself.
_PLACES = ("city", "state", "country", "region", "county", "district", "municipality")
_HAS_ARTICLE = re.compile(r"(?:the|an?) ", re.IGNORECASE)
_VOWEL_SOUND = re.compile(
    r"(?!(?i:e[uw]|on(?:e\b|ce)|uk|u[bcfghjqrst][aeiou]|uni(?![mn])))"  # European, Ukrainian
    r"(?:(?i:[aeiou]|h(?:our|eir|ono|onest))|[FHLMNRSX][A-Z]{0,2}\b|8|1[18]\b)"
)


def placeholder(attribute: str) -> str:
    """The word that stands for a copied value. No text can spell it: tokenising splits at `<`."""
    return f"<{attribute}>"


def attribute_words(attribute: str) -> str:
    """The name of an attribute or a predicate, as words.

    >>> attribute_words("1stRunwayLength"), attribute_words("ISBN_number")
    ('1st runway length', 'ISBN number')
    """
    words = _CAMEL_HUMP.sub(" ", attribute).split()
    return " ".join(word if word.isupper() and len(word) > 1 else word.lower() for word in words)


def ends_in_owner(words: str, attribute: str) -> bool:
    """Whether what follows these words is said to have the attribute, and so is not its value.

    >>> [ends_in_owner(f"It {said} ", "leaderName") for said in ("is the leader of", "is led by")]
    [True, False]
    """
    noun = attribute_words(attribute).removesuffix(" name").rpartition(" ")[2]
    said = _IS_NOUN_OF.search(words[-_CLAUSE_LENGTH:])
    return bool(said and said[1].lower() == noun and noun not in _PLACES)


def sentence_ends(text: str) -> list[int]:
    """Where each sentence of `text` ends, the last included.

    >>> sentence_ends("St. Ives is far. Go!")
    [16, 20]
    """
    return [*(end.end() for end in _SENTENCE_END.finditer(text)), len(text)]


def indefinite_article(phrase: str) -> str:
    """The article that goes with the first sound of `phrase`.

    >>> [indefinite_article(p) for p in ("Ethiopian", "Ukrainian", "Uzbek", "hour", "Thai")]
    ['an', 'a', 'an', 'an', 'a']
    """
    return "an" if _VOWEL_SOUND.match(unicodedata.normalize("NFD", phrase)) else "a"


def listed(items: Sequence[str]) -> str:
    """Items with commas between them, and "and" before the last."""
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def with_article(name: str) -> str:
    """A proper name, after "the" if it is one of the few kinds that need it."""
    return f"the {name}" if _TAKES_THE.match(name) else name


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

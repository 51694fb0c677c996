"""Finding the names, numbers and dates of facts in a text, however it punctuates them."""

import functools
import itertools
import re
import unicodedata
from collections.abc import Iterable

from mrctl_jax.plan.notation import Fact, Triple

MASK = "\u2588"
_MONTHS = "January February March April May June July August September October November December"
_DATE = re.compile(r"(\d{4})-(0[1-9]|1[0-2])-(\d\d)")
_NUMBER = r"\d+(?:,\d{3})*(?:\.\d+)?"
_PIECE = re.compile(rf"(?<!\w)[-\u2212]{_NUMBER}|{_NUMBER}|[^\W\d_]+|[+#%£$€]")
_WORD = re.compile(r"[^\W_]+")
_STEM = 4  # letters
_QUALIFIER = re.compile(r"(?<=\S)_\([^()]*\)$")  # as in Mercury_(planet)
_UNIT = re.compile(r'(?<=[\d"]) ?\(([^()]*)\)$')  # as in 1622.2 (days)
_LITERAL = re.compile(r'^"(.*)"(?:@[a-z-]+$|\^\^\S+$|$|(?= ?\([^()]*\)$))')


def as_words(name: str) -> str:
    """An RDF name or literal, as a text would have it.

    >>> as_words("Abilene_Regional_Airport"), as_words('"17L/35R"@en')
    ('Abilene Regional Airport', '17L/35R')
    """
    return " ".join(_LITERAL.sub(r"\1 ", name.strip()).replace("_", " ").split()) or name


def entities(fact: Fact) -> tuple[str, ...]:
    """What a fact names: its subject if it has one, then its value."""
    return (fact.subject, fact.value) if isinstance(fact, Triple) else (fact.value,)


def _piece(piece: str) -> str:
    if not piece[-1].isdigit():
        return re.escape(piece)
    whole, _, decimals = piece.replace(",", "").lstrip("-\u2212").partition(".")
    digits = re.sub(r"(?<=\d)(?=(?:\d{3})+$)", ",?", whole)
    fraction = rf"\.{decimals.rstrip('0')}0*" if decimals.strip("0") else r"(?:\.0+)?"
    sign = r"(?<![\d.,])" if piece[0].isdigit() else "(?:[-\u2212]|minus )"
    return rf"{sign}{digits}{fraction}(?!\d|[.,]\d)"


def _gap(before: str, after: str, has_stop: bool) -> str:
    """Two words stay apart, and in one sentence. Initials, and a number and its unit, need not."""
    apart = all(piece.isalpha() and len(piece) > 1 for piece in (before, after))
    return rf"[^\w{MASK}{'.' * (apart and not has_stop)}]{{{int(apart)},3}}"


@functools.lru_cache(maxsize=1 << 14)
def _pattern(entity: str) -> re.Pattern[str]:
    name = unicodedata.normalize("NFC", as_words(_UNIT.sub("", _QUALIFIER.sub("", entity))))
    pieces = _PIECE.findall(name)
    gaps = ["", *(_gap(*pair, "." in name) for pair in itertools.pairwise(pieces))]
    loose = "".join(gap + _piece(piece) for gap, piece in zip(gaps, pieces, strict=False))
    ways = [re.escape(name), loose][: 1 + bool(pieces)]
    if date := _DATE.fullmatch(name):
        month, day = _MONTHS.split()[int(date[2]) - 1], f"0?{int(date[3])}(?:st|nd|rd|th)?"
        month = rf"{month[:3]}(?:{month[3:]}|\.)?"
        ways += [rf"(?:{day} (?:of )?{month}|{month} (?:the )?{day}),? {date[1]}"]
    start = r"(?<![\w.,])(?<!\s-)" if name[:1].isdigit() else r"(?<!\w)"
    end = r"(?!\d|[.,]\d)" if name[-1:].isdigit() else r"(?:es|(?<!s)s)?(?!\w)"
    return re.compile(f"{start}(?:{'|'.join(ways)}){end}", re.IGNORECASE)


def find(text: str, names: Iterable[str]) -> tuple[dict[str, list[range]], str]:
    """Each mention of each name, and the text with them masked. Longer names go first.

    Letter case, punctuation, a qualifier or unit in brackets, a plural ending, zeros after the
    point, and the format of an ISO date may differ. Nothing else may.

    >>> find("Born 3 May 1932 in Io.", ["1932-05-03", "Io_(moon)", "3"])[0]
    {'1932-05-03': [range(5, 15)], 'Io_(moon)': [range(19, 21)], '3': []}
    """
    found: dict[re.Pattern[str], list[range]] = {}
    patterns = {name: _pattern(name) for name in names}
    for name in sorted(patterns, key=lambda name: -len(_QUALIFIER.sub("", name).strip('"'))):
        if (pattern := patterns[name]) not in found:
            found[pattern] = [range(*match.span()) for match in pattern.finditer(text) if match[0]]
            text = pattern.sub(lambda match: MASK * len(match[0]), text)
    return {name: found[pattern] for name, pattern in patterns.items()}, text


def unaccented(text: str) -> str:
    """A text with only its ASCII characters, or else as it is."""
    return unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode() or text


def _stem(word: str) -> str:
    return unaccented(word).lower()[:_STEM]


def by_initials(masked: str, name: str) -> range | None:
    """Where a text has a name of several words as capitals, with perhaps one more."""
    initials = [w[0] for w in _WORD.findall(as_words(_QUALIFIER.sub("", name))) if w.istitle()]
    found = re.search(rf"\b{'[.]?'.join(initials)}(?:[.]?[A-Z])?\b", masked)
    return range(*found.span()) if found and len(initials) > 1 else None


def guess(masked: str, name: str) -> list[range]:
    """Where a text names something in part: by its initials, or by the start of its longest word.

    >>> [guess("An Italian from the U.S.", name) for name in ("Italy", "United_States")]
    [[range(3, 10)], [range(20, 23)]]
    """
    if span := by_initials(masked, name):
        return [span]
    words = _WORD.findall(as_words(_QUALIFIER.sub("", name)))
    stems = [(_stem(word[0]), range(*word.span())) for word in _WORD.finditer(masked)]
    for word in sorted(words, key=lambda word: (word.islower(), -len(word))):
        if (
            len(word) > 2
            and word != "the"
            and (spans := [s for stem, s in stems if stem == _stem(word)])
        ):
            return spans[:1]
    return []

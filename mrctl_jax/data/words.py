"""Texts to words and back, with a placeholder for each value that is copied word for word."""

import functools
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping

_GLUED = re.compile(
    r" (?=[.,;:!?%)\]]|''|n't\b|'(?:s|re|ve|ll|d|m)?(?: |$))|(?<=[(\[$#]) |(?<=``) "
)
_SLOT = re.compile(r"(?P<article>\b(?:[Tt]he|[Aa]n?) )?<(?P<attribute>[^<>]+)>(?P<stop>\.)?")
_HAS_ARTICLE = re.compile(r"(?:the|an?) ", re.IGNORECASE)


def placeholder(attribute: str) -> str:
    """The word that stands for a copied value. No text can spell it: tokenising splits at `<`."""
    return f"<{attribute}>"


@functools.cache
def _tokenizer() -> Callable[[str], list[str]]:
    from nltk.tokenize import NLTKWordTokenizer  # slow to import, and generating never needs it

    return NLTKWordTokenizer().tokenize


@functools.lru_cache(maxsize=1 << 16)
def _split(chunk: str) -> tuple[str, ...]:
    return (chunk,) if chunk.isalpha() else tuple(_tokenizer()(chunk.replace("\u2019", "'")))


def tokenize(text: str) -> list[str]:
    """NLTK's word tokens. Going chunk by chunk needs no sentence model, and can be cached.

    >>> tokenize("It isn't cheap. Try it!")
    ['It', 'is', "n't", 'cheap', '.', 'Try', 'it', '!']
    """
    return [word for chunk in text.split() for word in _split(chunk)]


def clean(text: str) -> str:
    """`text` on one line, with single spaces and composed accents."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def fold(text: str) -> str:
    """Lower case with plain apostrophes, letter for letter, so that positions stay the same."""
    return "".join(letter.lower()[0] for letter in text).replace("\u2019", "'")


def _mentions(text: str, value: str) -> list[range]:
    """Where `text` has `value` as whole words."""
    found, start = [], text.find(value)
    while start >= 0:
        end = start + len(value)
        if not (text[start - 1 : start].isalnum() or text[end : end + 1].isalnum()):
            found.append(range(start, end))
        start = text.find(value, end)
    return found


def mark(text: str, copied: Mapping[str, str]) -> list[tuple[str, str | None]]:
    """Cuts `text` into pieces, each with the attribute whose copied value it is, or None.

    Longer values are found first, in the same letter case if anywhere and else in any.
    Attributes with the same value take its mentions in turn.
    """
    text = clean(text)
    owners: dict[str, list[str]] = {}
    for attribute, value in copied.items():
        owners.setdefault(clean(value), []).append(attribute)
    spans: dict[range, str] = {}
    rest = text
    for value in sorted(owners, key=len, reverse=True):
        mentions = _mentions(rest, value) or _mentions(fold(rest), fold(value))
        for turn, span in enumerate(mentions):
            spans[span] = owners[value][turn % len(owners[value])]
            rest = rest[: span.start] + "\n" * len(span) + rest[span.stop :]
    pieces: list[tuple[str, str | None]] = []
    done = 0
    for span in sorted(spans, key=lambda span: span.start):
        pieces += [(text[done : span.start], None), (text[span.start : span.stop], spans[span])]
        done = span.stop
    return [*pieces, (text[done:], None)]


def delexicalize(text: str, copied: Mapping[str, str]) -> list[str]:
    """The words of `text`, with placeholders for the `copied` values.

    >>> delexicalize("St. Anne's is near the Mill.", {"name": "St. Anne's", "near": "The Mill"})
    ['<name>', 'is', 'near', '<near>', '.']
    """
    words = []
    for piece, attribute in mark(text, copied):
        words += tokenize(piece) if attribute is None else [placeholder(attribute)]
    return words


def lexicalize(words: Iterable[str], copied: Mapping[str, str]) -> str:
    """Joins `words` into a text, with the `copied` values exactly as given.

    A value that brings its own article or full stop does not get a second one.

    >>> lexicalize("The <name> is n't by the <near> .".split(), {"name": "Io", "near": "The Co."})
    "The Io isn't by The Co."
    """

    def fill(slot: re.Match[str]) -> str:
        value = copied.get(slot["attribute"])
        if value is None:
            return slot[0]
        article = "" if _HAS_ARTICLE.match(value) else slot["article"] or ""
        return article + value + ("" if value.endswith((".", "!", "?")) else slot["stop"] or "")

    text = _GLUED.sub("", " ".join(words)).replace("``", '"').replace("''", '"')
    return _SLOT.sub(fill, text)

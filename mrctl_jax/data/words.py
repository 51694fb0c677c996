"""Texts to words and back, with a placeholder for each value that is copied word for word."""

import bisect
import functools
import itertools
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence

from mrctl_jax.plan import Fact
from mrctl_jax.plan.english import attribute_words, fill, placeholder

_GLUED = re.compile(
    r" (?=[.,;:!?%)\]]|''|n't\b|'(?:s|re|ve|ll|d|m)?(?: |$))| (?:(?<=[(\[$#] )|(?<=`` ))"
    r"| (?:(?<=[£€] )(?=<)|(?<=> )(?=-\w))"
)
_INSIDE = re.compile(r"(?<=[^\W_])[^\W_]|(?<=\d)[.,]\d|(?<=\d[.,])\d")  # a word or a number
_CLAUSE_END = re.compile(r"[.,;!?] | and ")
_STEM = re.compile(r"\b[a-z]{4}")
SENTENCE_ENDS = frozenset(".!?")

type Words = tuple[str, ...]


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


def lower(words: Iterable[str]) -> Words:
    """`words` in lower case."""
    return tuple(word.lower() for word in words)


def clean(text: str) -> str:
    """`text` on one line, with single spaces and composed accents."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def fold(text: str) -> str:
    """Lower case with plain apostrophes, letter for letter, so that positions stay the same."""
    return text.replace("\u0130", "i").lower().replace("\u2019", "'")  # only İ would grow


def _mentions(text: str, value: str) -> list[range]:
    """Where `text` has `value` as whole words."""
    found, start = [], text.find(value)
    while start >= 0:
        end = start + len(value)
        if not (_INSIDE.match(text, start) or _INSIDE.match(text, end)):
            found.append(range(start, end))
        start = text.find(value, end)
    return found


def _share_out(text: str, mentions: Sequence[range], owners: Sequence[str]) -> list[str]:
    """Each mention's attribute: the one that its clause alone names, or else the others in turn."""
    ends = [0, *(end.end() for end in _CLAUSE_END.finditer(text)), len(text)]
    clauses, claims = [bisect.bisect(ends, span.start) for span in mentions], []
    for clause in clauses:
        stems = {*_STEM.findall(text[ends[clause - 1] : ends[clause]].lower())}
        named = [name for name in owners if stems & {*_STEM.findall(attribute_words(name))}]
        claims.append(named[0] if len(named) == 1 == clauses.count(clause) else None)
    others = itertools.cycle([name for name in owners if name not in claims] or owners)
    return [claim or next(others) for claim in claims]


def mark(text: str, copied: Mapping[str, str]) -> list[tuple[str, str | None]]:
    """Cuts `text` into pieces, each with the attribute whose copied value it is, or None.

    Longer values are found first, in the same letter case if anywhere and else in any.
    Attributes with the same value share its mentions out.

    >>> [name for _, name in mark("2 baths and 2 beds", {"beds": "2", "baths": "2"}) if name]
    ['baths', 'beds']
    """
    text = clean(text)
    owners: dict[str, list[str]] = {}
    for attribute, value in copied.items():
        owners.setdefault(clean(value), []).append(attribute)
    spans: dict[range, str] = {}
    rest = text
    for value in sorted(owners, key=len, reverse=True):
        mentions = _mentions(rest, value) or _mentions(fold(rest), fold(value))
        names = owners[value]
        names = _share_out(text, mentions, names) if len(names) > 1 else names * len(mentions)
        for span, name in zip(mentions, names, strict=True):
            spans[span] = name
            rest = rest[: span.start] + "\n" * len(span) + rest[span.stop :]
    pieces: list[tuple[str, str | None]] = []
    done = 0
    for span in sorted(spans, key=lambda span: span.start):
        pieces += [(text[done : span.start], None), (text[span.start : span.stop], spans[span])]
        done = span.stop
    return [*pieces, (text[done:], None)]


def delexicalize(text: str, copied: Mapping[str, str], facts: Iterable[Fact] = ()) -> list[str]:
    """The words of `text`, with placeholders for the `copied` values.

    Where one of the other `facts` has the same value as a name, they share its mentions out.

    >>> delexicalize("St. Anne's is near the Mill.", {"name": "St. Anne's", "near": "The Mill"})
    ['<name>', 'is', 'near', '<near>', '.']
    """
    namesakes = {name: value for name, value in facts if value in copied.values()}
    words = []
    for piece, attribute in mark(text, namesakes | dict(copied)):
        words += [placeholder(attribute)] if attribute and attribute in copied else tokenize(piece)
    return words


def positions(text: str, words: Iterable[str], copied: Mapping[str, str]) -> list[range]:
    """Where each of the delexicalised `words` of `text` stands in it.

    >>> positions("Old  Mill isn't.", ["<name>", "is", "n't", "."], {"name": "Old Mill"})
    [range(0, 9), range(10, 12), range(12, 15), range(15, 16)]
    """
    values = {placeholder(attribute): value for attribute, value in copied.items()}
    folded, found, done = fold(text), [], 0
    for word in words:
        starts = []
        for part in fold(values.get(word, word)).split():
            if (start := folded.find(part, done)) >= 0:  # the tokenizer respells quotation marks
                starts.append(start)
                done = start + len(part)
        found.append(range(min(starts, default=done), done))
    return found


def lexicalize(words: Iterable[str], copied: Mapping[str, str]) -> str:
    """Joins `words` into a text, with the `copied` values exactly as given.

    >>> lexicalize("The <name> is n't by the <near> .".split(), {"name": "Io", "near": "The Co."})
    "The Io isn't by The Co."
    """
    return fill(_GLUED.sub("", " ".join(words)).replace("``", '"').replace("''", '"'), copied)

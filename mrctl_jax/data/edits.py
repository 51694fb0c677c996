"""Fusing sentences by edits: keep or delete each word, and add a phrase before it.

The method is that of LaserTagger (Malmi et al., 2019). A name is one word, so no edit can split it.
"""

import dataclasses
import difflib
import functools
import itertools
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mrctl_jax.data.subwords import Tokenizer
from mrctl_jax.data.words import SENTENCE_ENDS
from mrctl_jax.plan.entities import MASK, find
from mrctl_jax.special_tokens import SPECIAL_TOKENS

_NAME = rf"{MASK}+(?: \([^(){MASK}]{{1,24}}\))?"  # with its qualifier or unit
_WORD = re.compile(rf"( ?)({_NAME}|'s\b|\w+(?:[.,/-]\w+)*|\S)")


class Word(NamedTuple):
    """A word, the space before it if there is one, and whether it is a name."""

    space: str
    text: str
    is_name: bool = False


class Edit(NamedTuple):
    """What to do at one word."""

    keep: bool
    phrase: str = ""  # lower-case words to put before it


def split_words(text: str, names: Iterable[str]) -> list[Word]:
    """The words of a text that has these names."""
    return [
        Word(word[1], text[word.start(2) : word.end(2)], MASK in word[2])
        for word in _WORD.finditer(find(text, names)[1])
    ]


def edits_between(source: Sequence[Word], target: Sequence[Word]) -> list[Edit] | None:
    """The edits that turn one text into another, or None if that takes a new name or ending."""
    before, after = ([word.text.lower() for word in side] for side in (source, target))
    edits, matcher = [Edit(True)] * len(source), difflib.SequenceMatcher(None, before, after, False)
    for kind, start, stop, first, last in matcher.get_opcodes():
        if kind == "equal":
            continue
        if start == len(source) or any(word.is_name for word in target[first:last]):
            return None
        edits[start:stop] = [Edit(False)] * (stop - start)
        edits[start] = edits[start]._replace(phrase=" ".join(after[first:last]))
    return edits


def apply_edits(words: Sequence[Word], edits: Iterable[Edit]) -> str:
    """The edited text, with a capital at the start of each sentence and at no former one.

    >>> words = split_words("Io is small. Io orbits Jupiter.", ["Io", "Jupiter"])
    >>> keep, drop = Edit(True), Edit(False)
    >>> apply_edits(words, [keep, keep, keep, Edit(False, "and"), drop, keep, keep, keep])
    'Io is small and orbits Jupiter.'
    """
    kept: list[Word] = []
    for (before, word), (keep, phrase) in zip(
        itertools.pairwise([Word("", "."), *words]), edits, strict=True
    ):
        kept += [Word(" " * new[0].isalnum(), new) for new in phrase.split()]
        if before.text in SENTENCE_ENDS and not word.is_name and word.text.istitle():
            word = word._replace(text=word.text.lower())
        if keep:
            opens = not (word.space or before.text in '("') and word.text[0].isalnum() and phrase
            kept.append(word._replace(space=" ") if opens or word is words[0] else word)
    text = ""
    for before, (space, said, is_name) in itertools.pairwise([Word("", "."), *kept]):
        first = before.text in SENTENCE_ENDS and not is_name
        text += space + (said[0].upper() + said[1:] if first else said)
    return text.strip()


def breaks_grammar(words: Sequence[Word], edits: Sequence[Edit]) -> bool:
    """Whether an article loses its name, or a full stop goes and nothing joins on the next subject.

    >>> words = split_words("Io is small. The Sun is hot.", ["Io", "Sun"])
    >>> [breaks_grammar(words, [Edit(w.text != cut) for w in words]) for cut in (".", "Sun", "The")]
    [True, True, False]
    """
    for (word, edit), (after, its) in itertools.pairwise(zip(words, edits, strict=True)):
        if edit.keep and word.text.lower() == "the" and after.is_name and not its.keep:
            return True
    is_open = False
    for word, (keep, phrase) in zip(words, edits, strict=True):
        if keep and is_open and not phrase and (word.is_name or word.text.istitle()):
            return True
        is_open = not (keep or phrase) and (is_open or word.text in SENTENCE_ENDS)
    return False


@dataclasses.dataclass(frozen=True)
class Tags:
    """The tagger's vocabularies: a pretrained tokenizer, and the phrases that it may add."""

    tokenizer: Tokenizer
    phrases: tuple[str, ...]

    @functools.cached_property
    def edits(self) -> tuple[Edit | None, ...]:
        """The edit of each tag. The special tokens' ids have none."""
        real = (Edit(keep, phrase) for phrase in ("", *self.phrases) for keep in (True, False))
        return (*[None] * len(SPECIAL_TOKENS), *real)

    def encode(self, words: Sequence[Word]) -> tuple[list[int], list[int]]:
        """The tokens of a text, and the place of the first token of each word."""
        return self.tokenizer.encode_words([word.space + word.text for word in words])

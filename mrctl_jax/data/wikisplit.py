"""WikiSplit (Botha et al., 2018), reversed: simple sentences in, and one sentence out."""

import random
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import platformdirs
import requests

from mrctl_jax.data.drills import POSSESSIVES, Stock, drill
from mrctl_jax.data.pieces import BREAK, Rewrite
from mrctl_jax.data.tables import decode, read_bytes
from mrctl_jax.data.words import lexicalize
from mrctl_jax.errors import InputError
from mrctl_jax.files import replacing
from mrctl_jax.plan.english import FUNCTION_WORDS

URL = "https://raw.githubusercontent.com/google-research-datasets/wiki-split/master"
FILES, LINES = ("tune.tsv", "validation.tsv", "test.tsv"), 5000
_SPLIT = " <::::> "
_MOST_WORDS = 28  # of a sentence to fuse: longer ones are unlike templates, and slow
_DRILLS_PER_LESSON = 0.6
_JOINING = FUNCTION_WORDS | {"which", "who", "whose", "where", "while", "was", "that", "his", "her"}
_NAME = re.compile(
    r"(?!(?:He|She|It|They|This|These|In|On|A|An|His|Her|Its|The)\b)[A-Z][\w'-]+(?: [A-Z][\w'-]+)*"
)
_SUBJECT = re.compile(rf"(?:The )?({_NAME.pattern}(?:(?:,| of) {_NAME.pattern})?) (?:is|was|\()")
_NOUN = r"\b(?:[Tt]he ((?:[a-z]+ )?[a-z]{4,})(?= of [A-Z]))"
_VALUE = r"(?<= )(?:\d[\d.,]*\d|[a-z]{5,} [a-z]{5,}(?= \.))"
_VERB = r"\b(?:is|was) (?:a )?[a-z]{3,} (?:by|in|at|of|to|for)(?= [A-Z])"
_PRONOUN = re.compile(r"^(?:It|He|She|They)\b")
_POSSESSIVE = re.compile(
    r"\b(?i:its|his|her|their) ((?:\w+ ){0,2}?\w+(?= (?:is|was|are|were) )|\w+)"
)


def _sentence(tokens: str) -> str:
    return lexicalize(tokens.replace(" - ", "-").replace(" -- ", "-").split(), {})


def _is_faithful(whole: str, parts: str) -> bool:
    """Whether the one sentence adds no content to its parts, and loses no name or number."""
    before, after = set(parts.lower().split()), set(whole.lower().split())
    names = {word.lower() for word in re.findall(r"(?<![.>] )(?<= )[A-Z\d]\S*", parts)}
    lost = before - after - _JOINING
    return len(after - before - _JOINING) <= 1 and not names & lost and len(lost) <= 3


def _named(first: str, second: str) -> str:
    """`second` with a name from `first` for its pronouns, as templates would have it."""
    if not (name := _NAME.search(first)):
        return second
    second = _PRONOUN.sub(name[0], second)
    second = _POSSESSIVE.sub(lambda match: f"the {match[1]} of {name[0]}", second)
    return second[0].upper() + second[1:]


def _stock(lines: Sequence[tuple[str, str, str]]) -> Stock:
    """A name that opens one sentence has the pronoun that opens the next."""
    names, text = [], "\n".join(f"{first} {second}" for first, second, _ in lines)
    for first, second, _ in lines:
        name, pronoun = _SUBJECT.match(_sentence(first)), second.partition(" ")[0]
        names += [(name[1], pronoun)] if name and pronoun in POSSESSIVES else []
    return Stock(names, *(sorted(set(re.findall(kind, text))) for kind in (_NOUN, _VALUE, _VERB)))


def _download() -> Path:
    """The folder of the publisher's files, which are fetched once."""
    folder = platformdirs.user_cache_path("mrctl_jax") / "wikisplit"
    for name in (name for name in FILES if not (folder / name).exists()):
        try:
            response = requests.get(f"{URL}/{name}", timeout=30)
            response.raise_for_status()
            if response.content.count(_SPLIT.encode()) < LINES:
                raise requests.RequestException
        except requests.RequestException as error:
            raise InputError(
                f"{URL}/{name} could not be downloaded whole: fetch {', '.join(FILES)}, and name "
                "their folder as --config.data.source=PATH"
            ) from error
        with replacing(folder / name, binary=True) as file:
            file.write(response.content)
    return folder


def _lines(source: str) -> Iterator[tuple[str, str, str]]:
    folder = Path(source).expanduser() if source else _download()
    paths = [folder] if folder.is_file() else [p for name in FILES for p in folder.rglob(name)]
    if not paths:
        raise InputError(f"{source} has none of WikiSplit's {', '.join(FILES)}")
    for path in paths:
        for line in decode(read_bytes(path), path).splitlines():
            whole, _, parts = line.partition("\t")
            first, _, second = parts.partition(_SPLIT)
            if second and "''" not in line:
                yield first, second, whole


def read(source: str, seed: int) -> list[Rewrite]:
    """Lessons in fusing two sentences, in keeping a break, and in using pronouns for both.

    Without a `source`, the corpus is downloaded.
    """
    rng, units, lines = random.Random(seed), [], list(_lines(source))
    for first, second, whole in lines:
        if len(whole.split()) > _MOST_WORDS or not _is_faithful(whole, f"{first} {second}"):
            continue
        first, second, whole = map(_sentence, (first, second, whole))
        named = _named(first, second)
        units.append(Rewrite(f"{first} {named}", whole))
        if named != second:
            units += [units[-1], Rewrite(f"{first} {BREAK} {named}", f"{first} {second}")]
        elif rng.random() < 0.15:
            units.append(Rewrite(second, second))
    if not units:
        raise InputError(f"{source} has no lines of WikiSplit")
    rng.shuffle(units)
    lessons = []
    while units:
        some = [units.pop() for _ in range(min(len(units), rng.choice((1, 1, 1, 2, 2, 3))))]
        sources, targets = zip(*some, strict=True)
        lessons.append(Rewrite(f" {BREAK} ".join(sources), " ".join(targets)))
    if all(stock := _stock(lines)):
        lessons += [drill(stock, rng) for _ in range(int(_DRILLS_PER_LESSON * len(lessons)))]
    return rng.sample(lessons, len(lessons))

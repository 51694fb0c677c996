"""Loading a corpus, and holding a development set out of it."""

import collections
import dataclasses
import importlib.resources
import random

from mrctl_jax.data import e2e_original, listings, synthetic
from mrctl_jax.data.sources import Corpus, read_corpus
from mrctl_jax.errors import unknown
from mrctl_jax.plan import Example, Fact, Schema, Templates

FILES = "files"  # a corpus of the user's own
OWN = (FILES, "listings")  # which come without labels or templates

# Each other corpus, and the domain whose templates it has.
DOMAINS = {"e2e_refined": "e2e_refined", "e2e_original": "e2e_refined", "synthetic": "synthetic"}
JUDGES = ("e2e", "viggo", "listings", "nli")

# The development set is the same for every run, so its seed is not a setting.
DEVELOPMENT_SEED = 0
_DEVELOPMENT_TEXTS = 300  # for each number of facts
_DEVELOPMENT_SHARE = 0.1
_RARE = 10  # a value in fewer MRs than this stays in training


@dataclasses.dataclass(frozen=True)
class DataSettings:
    """Which corpus to use, and how. docs/training.md describes each field."""

    corpus: str
    source: str
    data_dir: str
    size: int
    development: bool
    min_count: int
    max_words: int
    phrases: int
    aliases: tuple[str, ...]
    phrase_share: float = 0.0
    written_words: int = 0
    relative_length: bool = False
    curated: bool = False
    swapped: int = 0
    composed: int = 0
    wrong: int = 0
    templates: str = ""
    judge: str = ""

    def __post_init__(self) -> None:
        if self.corpus not in (*DOMAINS, *OWN):
            raise unknown("corpus", self.corpus, (*DOMAINS, *OWN))
        if self.judge and self.judge not in JUDGES:
            raise unknown("judge", self.judge, JUDGES)
        if self.source and self.corpus in ("synthetic", "listings"):
            raise ValueError(f"the {self.corpus} corpus is made, not read, so it takes no source")
        if self.is_own and self.development:
            raise ValueError("your own corpus has a validation split in place of a development set")
        if min(self.size, self.min_count, self.max_words) < 1:
            raise ValueError("size, min_count and max_words must be positive")
        if min(self.phrases, self.written_words, self.swapped, self.composed, self.wrong) < 0:
            raise ValueError("no count may be negative")

    @property
    def is_own(self) -> bool:
        """Whether the corpus has to be refined and labelled."""
        return self.corpus in OWN

    @property
    def judge_name(self) -> str:
        """Which of `JUDGES` evaluates, if any."""
        return self.judge or "e2e" * self.corpus.startswith("e2e")

    def shipped_templates(self) -> Templates:
        """The templates of the corpus's domain."""
        file = importlib.resources.files("mrctl_jax.data") / f"{DOMAINS[self.corpus]}.toml"
        return Templates(file.read_text("utf-8"))


def hold_out(examples: list[Example]) -> tuple[list[Example], list[Example]]:
    """Splits examples into training and development sets that share no MR.

    An MR is a set of facts, whatever their order and copied values. MRs are drawn evenly, until
    each number of facts has 300 texts or a tenth of its own.
    """
    schema = Schema.learn(examples)
    mrs = [frozenset(schema.anonymous(example.plan)) for example in examples]
    texts = collections.Counter(mrs)
    spread = collections.Counter(fact for mr in texts for fact in mr)
    room = {
        size: min(_DEVELOPMENT_TEXTS, count * _DEVELOPMENT_SHARE)
        for size, count in collections.Counter(map(len, mrs)).items()
    }
    held: set[frozenset[Fact]] = set()
    for mr in random.Random(DEVELOPMENT_SEED).sample(list(texts), len(texts)):
        if texts[mr] <= room[len(mr)] and all(spread[fact] >= _RARE for fact in mr):
            held.add(mr)
            room[len(mr)] -= texts[mr]
    train = [example for example, mr in zip(examples, mrs, strict=True) if mr not in held]
    return train, [example for example, mr in zip(examples, mrs, strict=True) if mr in held]


def load_corpus(settings: DataSettings) -> Corpus:
    """The splits `train`, `validation` and `test`, and `development` if the settings ask for it."""
    if settings.corpus == FILES:
        corpus = read_corpus(settings.source)
    elif settings.corpus == "listings":
        corpus = listings.make(settings.size, seed=0)
    elif settings.corpus == "synthetic":
        corpus = synthetic.make(settings.size, seed=0)
    elif settings.corpus == "e2e_original":
        corpus = e2e_original.read(settings.source)
    else:
        from mrctl_jax.data import e2e_refined  # TFDS is slow to import

        corpus = e2e_refined.read(settings.source, settings.data_dir)
    if settings.development:
        corpus["train"], corpus["development"] = hold_out(corpus["train"])
    return corpus

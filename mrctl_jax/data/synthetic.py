"""A synthetic corpus of walking-trail descriptions, from a seeded grammar."""

import itertools
import random

from mrctl_jax.plan import Example, Fact, Plan

_FIRST = ("Alder", "Heron", "Juniper", "Kestrel", "Larch", "Otter", "Rowan", "Willow")
_NAMES = {
    "name": [f"{a} {b}" for a in _FIRST for b in ("Way", "Loop", "Trail", "Path")],
    "start": [f"{a} {b}" for a in _FIRST for b in ("Bridge", "Station", "Farm", "Mill")],
}

# What can be said of a trail, as verb phrases, so that any of them can follow any other.
_PHRASES = {
    "terrain": {
        "forest": ("runs through forest", "winds through the woods"),
        "coast": ("follows the coast", "keeps to the shore"),
        "moor": ("crosses open moor", "leads over moorland"),
        "mountain": ("climbs into the mountains", "takes in mountain ground"),
    },
    "difficulty": {
        "easy": ("is easy going", "suits beginners"),
        "moderate": ("is moderately hard", "needs some fitness"),
        "hard": ("is strenuous", "is a hard walk"),
    },
    "duration": {
        "an hour": ("takes about an hour", "can be walked in an hour"),
        "half a day": ("takes half a day", "fills a morning"),
        "a full day": ("takes a full day", "needs the whole day"),
    },
    "dogs": {
        "yes": ("welcomes dogs", "is open to dogs"),
        "no": ("doesn't allow dogs", "is closed to dogs"),
    },
}
_STARTS = ("starts at {}", "sets off from {}")


def _phrase(fact: Fact, rng: random.Random) -> str:
    choices = _STARTS if fact.attribute == "start" else _PHRASES[fact.attribute][fact.value]
    return rng.choices(choices, weights=(2, 1))[0].format(fact.value)


def _sentence(facts: list[Fact], first: bool, rng: random.Random) -> str:
    """One sentence. It speaks of "the trail" or "it" until the name comes, if that is here."""
    subject = "The trail" if first else "It"
    phrases = []
    for place, fact in enumerate(facts):
        if fact.attribute != "name":
            phrases.append(_phrase(fact, rng))
        elif place == 0 and len(facts) > 1:
            subject = fact.value
        else:
            phrases.append(f"is called {fact.value}")
    return f"{subject} {' and '.join(filter(None, [', '.join(phrases[:-1]), phrases[-1]]))}."


def _example(rng: random.Random) -> Example:
    values = {name: rng.choice(list(options)) for name, options in (_NAMES | _PHRASES).items()}
    # As in a real corpus, long plans are rare and the name tends to come first.
    count = rng.choices(range(1, 6), weights=(1, 4, 8, 5, 2))[0]
    attributes = rng.sample(list(values)[1:], count)
    attributes.insert(0 if rng.random() < 0.4 else rng.randint(0, count), "name")
    facts = [Fact(name, values[name]) for name in attributes]
    breaks = [0]
    while breaks[-1] < len(facts):
        breaks.append(min(len(facts), breaks[-1] + rng.choice((2, 3, 3))))
    sentences = [_sentence(facts[a:b], a == 0, rng) for a, b in itertools.pairwise(breaks)]
    return Example(Plan(tuple(facts), tuple(breaks[1:])), " ".join(sentences))


def make(size: int, seed: int) -> dict[str, list[Example]]:
    """`size` training examples, and a tenth as many each for validation and test."""
    rng = random.Random(seed)
    sizes = {"train": size, "validation": max(1, size // 10), "test": max(1, size // 10)}
    return {split: [_example(rng) for _ in range(count)] for split, count in sizes.items()}

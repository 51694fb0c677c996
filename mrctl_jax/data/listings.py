"""A synthetic corpus of property listings, as an estate agent's spreadsheet might have them.

Its plans are in the order of the columns, not of the texts, so it has no order labels.
"""

import itertools
import random

from mrctl_jax.plan import Example, Fact, Plan
from mrctl_jax.plan.english import fill

_STREETS = (
    (
        "Alder",
        "Heron",
        "Juniper",
        "Kestrel",
        "Larch",
        "Otter",
        "Rowan",
        "Willow",
        "Café",
        "St Brïde",
    ),
    ("Road", "Lane", "Close", "Street", "Terrace", "Mews"),
)
_NEW_STREETS = ("Quince", "Teasel", "Marram", "Dunlin", "Noël"), ("Row", "Wharf", "Crescent")

# Each column's wordings, as verb phrases. "(s)" is a plural ending.
PHRASES: dict[str, dict[str, tuple[str, ...]]] = {
    "address": {"*": ("is located at {}", "stands at {}")},
    "type": {kind: (f"is a {kind}",) for kind in ("flat", "cottage", "bungalow", "townhouse")},
    "price": {"*": ("is priced at £{}", "is on the market for £{}")},
    "bedrooms": {"*": ("has {} bedroom(s)", "offers {} bedroom(s)")},
    "bathrooms": {"*": ("has {} bathroom(s)", "comes with {} bathroom(s)")},
    "floor area": {"*": ("covers {} square metres", "measures {} square metres")},
    "built": {"*": ("was built in {}", "dates from {}")},
    "parking": {"*": ("has {} parking space(s)", "includes {} parking space(s)")},
    "station walk": {
        "*": ("is {} minute(s) from the station", "lies {} minute(s) from the station")
    },
    "available": {"*": ("is available from {}", "becomes vacant on {}")},
    "garden": {
        "yes": ("has a garden", "enjoys a garden"),
        "no": ("has no garden", "lacks a garden"),
    },
    "pets": {
        "yes": ("allows pets", "welcomes pets"),
        "no": ("does not allow pets", "accepts no pets"),
    },
    "heating": {
        kind: (f"has {kind} heating", f"uses {kind} heating") for kind in ("gas", "electric", "oil")
    },
    "tenure": {kind: (f"is {kind}", f"is sold {kind}") for kind in ("freehold", "leasehold")},
    "energy rating": {grade: (f"has an energy rating of {grade}",) for grade in "BCDEF"},
}


def _values(rng: random.Random, unseen: bool) -> dict[str, str]:
    """With `unseen`, no open value is one that training can have, but for the number 1."""

    def number(low: int, high: int, beyond: int) -> int:
        if low == 1 and rng.random() < 0.2:
            return 1
        return rng.randint(high + 1, beyond) if unseen else rng.randint(low, high)

    street = " ".join(map(rng.choice, _NEW_STREETS if unseen else _STREETS))
    month = rng.choice(("January", "March", "April", "June", "August", "October"))
    return {name: rng.choice(list(ways)) for name, ways in PHRASES.items()} | {
        "address": f"{rng.randint(1, 180)} {street}",
        "price": f"{number(90, 900, 4000) * 1000 + rng.choice((0, 500, 950)):,}",
        "bedrooms": str(number(1, 5, 12)),
        "bathrooms": str(number(1, 3, 8)),
        "floor area": str(number(30, 240, 900)),
        "built": str(number(1850, 2015, 2026)),
        "parking": str(number(1, 3, 9)),
        "station walk": str(number(1, 20, 55)),
        "available": f"{rng.randint(1, 28)} {month} {number(2026, 2027, 2031)}",
    }


def _phrase(fact: Fact, rng: random.Random) -> str:
    ways = PHRASES[fact.attribute].get(fact.value) or PHRASES[fact.attribute]["*"]
    way = rng.choices(ways, (2, 1)[: len(ways)])[0].replace("(s)", "s" * (fact.value != "1"))
    return fill(way.replace("{}", "<_>"), {"_": fact.value})


def _example(rng: random.Random, unseen: bool) -> Example:
    values = _values(rng, unseen)
    chosen = {"address", *rng.sample(list(values), rng.randint(2, len(values)))}
    facts = [Fact(name, value) for name, value in values.items() if name in chosen]
    # Agents mostly follow the columns, but not closely.
    spoken = sorted(facts, key=lambda fact: facts.index(fact) + rng.gauss(0, 2.5))
    ends = [0]
    while ends[-1] < len(spoken):
        ends.append(ends[-1] + rng.choice((1, 2, 2, 3, 3)))
    sentences = []
    for start, end in itertools.pairwise(ends):
        *others, last = (_phrase(fact, rng) for fact in spoken[start:end])
        subject = rng.choice(("It", "It", "It", "The property")) if start else "This property"
        sentences.append(f"{subject} {', '.join(others)}{' and ' * bool(others)}{last}.")
    return Example(Plan(tuple(facts)), " ".join(sentences))


def make(size: int, seed: int) -> dict[str, list[Example]]:
    """`size` examples for training and validation, and a quarter as many with unseen values."""
    rng, held = random.Random(seed), max(1, size // 12)
    sizes = {"train": size - held, "validation": held, "test": max(1, size // 4)}
    return {name: [_example(rng, name == "test") for _ in range(n)] for name, n in sizes.items()}

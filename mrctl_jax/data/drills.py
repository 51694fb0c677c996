"""Drills in leaving out a repeated name, made of a corpus's own names and phrases.

Templates name their subject in every sentence. People's sentences seldom do, so a corpus of them
has few lessons in what fusion most needs to do.
"""

import random
from typing import NamedTuple

from mrctl_jax.data.pieces import BREAK, Rewrite

POSSESSIVES = {"It": "its", "He": "his", "She": "her"}
_MOST_FACTS = 6
_CHAIN_SHARE, _JUMP_SHARE, _VERB_SHARE = 0.25, 0.1, 0.2


class Stock(NamedTuple):
    """Names with their pronouns, nouns that things have, values, and verbs that take a name."""

    names: list[tuple[str, str]]
    nouns: list[str]
    values: list[str]
    verbs: list[str]


def drill(stock: Stock, rng: random.Random) -> Rewrite:
    """A few statements, and the same with pronouns and relative clauses."""
    subject = first = rng.choice(stock.names)
    source, target, value, run = "", "", first, 0
    for place in range(rng.randint(2, _MOST_FACTS)):
        chance, before = rng.random(), subject
        chained = place and chance < _CHAIN_SHARE and value[1]
        subject = value if chained else first if chance > 1 - _JUMP_SHARE else subject
        value = rng.choice(stock.names) if rng.random() < 0.7 else (rng.choice(stock.values), "")
        name, pronoun = subject
        if rng.random() < _VERB_SHARE:
            said = f"{rng.choice(stock.verbs)} {value[0]}"
            whole, again = f"{name} {said}", said if run else f"{pronoun} {said}"
            relative = f"{'which' if pronoun == 'It' else 'who'} {said}"
        else:
            noun = rng.choice(stock.nouns)
            whole = f"the {noun} of {name} is {value[0]}"
            again, relative = (f"{w} {noun} is {value[0]}" for w in (POSSESSIVES[pronoun], "whose"))
        clause = again if place and subject == before else whole
        if run:
            target += f", {relative}" if chained else f" and {clause}"
        else:
            target += f"{'. ' * bool(place)}{clause[0].upper()}{clause[1:]}"
        source += f" {BREAK}" * bool(place and not run) + f" {whole[0].upper()}{whole[1:]}."
        run = 0 if run or rng.random() < 0.25 else 1
    return Rewrite(source.strip(), f"{target}.")

"""Where a model is told the order of a plan's facts (Toyama, sections 4.4.3 to 4.4.5).

A row of a plan is always in spoken order. What the models get of it depends on the mode:

    mode      the generator reads   it writes after     the verifier writes
    encoder   near name food        [start]             near name food
    decoder   name food near        2 3 1 [start]       near name food
    none      name food near        [start]             name food near
"""

import dataclasses
from typing import Any

from mrctl_jax.special_tokens import END, PAD, START

ENCODER, DECODER, NONE = MODES = ("encoder", "decoder", "none")


# `Rows` is NumPy's array or JAX's, of shape [rows, length].
def _by_schema[Rows: Any](plans: Rows) -> tuple[Rows, Rows]:
    """What follows the start token, with the facts in the schema's order, and where each was."""
    xp, content = plans.__array_namespace__(), plans[:, 1:]
    places = xp.argsort(xp.where(content > END, content, 1 << 30), axis=1, stable=True)
    return xp.take_along_axis(content, places, axis=1), places


@dataclasses.dataclass(frozen=True)
class Ordering:
    """One of `MODES`. Only `encoder` takes rows with other controls.

    Attributes:
        mode: Which.
        most_facts: The number of attributes.
        first_place: The generator's first token after its words and phrases.
    """

    mode: str
    most_facts: int
    first_place: int

    @property
    def places(self) -> int:
        """How many tokens the generator has for places in the order."""
        return self.most_facts * (self.mode == DECODER)

    def sources[Rows: Any](self, plans: Rows) -> Rows:
        """What the generator reads."""
        return plans[:, 1:] if self.mode == ENCODER else _by_schema(plans)[0]

    def starts[Rows: Any](self, plans: Rows) -> Rows:
        """The tokens that the generator is given to go on from, padded."""
        xp = plans.__array_namespace__()
        if self.mode != DECODER:
            return xp.full_like(plans[:, :1], START)
        facts, places = _by_schema(plans)
        return xp.where(facts > END, self.first_place + places, xp.where(facts == END, START, PAD))

    def readings[Rows: Any](self, plans: Rows) -> Rows:
        """What the verifier should read in a right text."""
        if self.mode != NONE:
            return plans
        return plans.__array_namespace__().concat([plans[:, :1], _by_schema(plans)[0]], axis=1)

"""Fuse and rephrase (Kasner, section 4.3): T5 turns a plan's statements into fluent text."""

import dataclasses
import functools
import itertools
from collections.abc import Sequence

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Int

from mrctl_jax.data.codec import pad
from mrctl_jax.data.pieces import BREAK, MAX_TOKENS, Pieces
from mrctl_jax.decoding import Decoder, Spread, beam_search, greedy_search, map_tiles
from mrctl_jax.models.t5 import T5
from mrctl_jax.models.transformer import Params
from mrctl_jax.plan import Plan, Triple
from mrctl_jax.plan.anchors import Anchors
from mrctl_jax.plan.arranger import Arranger
from mrctl_jax.plan.english import attribute_words
from mrctl_jax.plan.entities import as_words
from mrctl_jax.plan.statements import Statements, naming_fact
from mrctl_jax.special_tokens import END, START
from mrctl_jax.storage import Network

FUSION = "fusion"
_WIDTHS = (32, 64, 112, 192)
_SLACK = 16  # tokens by which a text may be longer than the width of its source
_LEAST_SLOTS = 8  # a CPU multiplies one row in bfloat16 many times slower than it does eight
_SLOTS, _QUEUE, _BEAMS = 32, 12, 4


def source_of(plan: Plan, statements: Statements, linearised: bool) -> str:
    """What T5 reads for a plan with breaks: its statements, or else its bare facts."""
    if not linearised:
        return f" {BREAK} ".join(" ".join(group) for group in statements.groups(plan))
    groups = (
        [
            f"{as_words(f.subject)} : {attribute_words(f.attribute)} : {as_words(f.value)}"
            if isinstance(f, Triple)
            else f"{attribute_words(f.attribute)} : {f.value}"
            for f in facts
        ]
        for facts in plan.sentences()
    )
    return f" {BREAK} ".join(" ; ".join(group) for group in groups)


def _search(
    model: T5,
    beams: int,
    params: Params,
    sources: Int[Array, "rows source"],
    count: Array,
    tile: int,
) -> Int[Array, "rows beams text"]:
    decoder, length = Decoder(model, params), sources.shape[1] + _SLACK

    slots = max(tile, _LEAST_SLOTS)

    def starts(rows: Array) -> Int[Array, "rows 1"]:
        return jnp.full_like(rows[:, :1], START)

    def by_beam(rows: Int[Array, "tile source"]) -> Int[Array, "tile beams text"]:
        return beam_search(decoder, rows, starts(rows), length=length, beams=beams)[0]

    if beams > 1:
        found = map_tiles(by_beam, sources, count, tile)
    else:
        found = greedy_search(decoder, sources, starts(sources), count, length=length, slots=slots)
        found = found[:, None]
    return jnp.pad(found, ((0, 0), (0, 0), (0, MAX_TOKENS + _SLACK - length)))


class Rewriter:
    """T5 under the shared searches, from texts to texts."""

    def __init__(self, network: Network, pieces: Pieces) -> None:
        self._pieces, self._shortlist = pieces, network.params["frozen"]["shortlist"]
        self._searches = {
            beams: Spread(
                functools.partial(_search, network.model, beams),
                network.params,
                _SLOTS // beams,
                _QUEUE,
                _WIDTHS,
            )
            for beams in (1, _BEAMS)
        }

    def __call__(self, sources: Sequence[str], beams: int = 1) -> list[list[str]]:
        """The candidates for each source that came to an end. One that is too long has none."""
        stand_ins = [self._pieces.stand_ins(source) for source in sources]
        tokens = self._pieces.encode(sources, stand_ins)
        fitting = [i for i, row in enumerate(tokens) if len(row) <= MAX_TOKENS]
        texts: list[list[str]] = [[] for _ in sources]
        if fitting:
            rows = pad([tokens[i] for i in fitting], MAX_TOKENS)
            for i, row, found in zip(fitting, rows, self._searches[beams](rows), strict=True):
                ended = np.concatenate([self._shortlist, row])[found[(found == END).any(axis=1)]]
                said = (self._pieces.decode(text, stand_ins[i]) for text in ended.tolist())
                texts[i] = list(dict.fromkeys(said))
        return texts


@dataclasses.dataclass(frozen=True)
class Fuser:
    """A `Realizer` that fuses a whole plan at once, by greedy search or with `beams`."""

    rewrite: Rewriter
    statements: Statements
    arranger: Arranger
    linearised: bool
    beams: int = 1
    name: str = FUSION

    def source(self, plan: Plan) -> str:
        """What T5 reads for a plan. The planner picks the sentence breaks that it leaves open."""
        return source_of(self.arranger.with_breaks(plan), self.statements, self.linearised)

    def realize(self, plans: Sequence[Plan]) -> list[list[str]]:
        """The candidates for each plan, best first."""
        sources = list(map(self.source, plans))
        return [
            texts if BREAK in str(plan) else [text.replace(f"{BREAK} ", "") for text in texts]
            for plan, texts in zip(plans, self.rewrite(sources, self.beams), strict=True)
        ]

    def rungs(self) -> list["Fuser | SentenceFuser"]:
        """This realizer, and those that it falls back on."""
        by_beam = dataclasses.replace(self, beams=_BEAMS, name="beam")
        return [self, by_beam, SentenceFuser(self)]


@dataclasses.dataclass(frozen=True)
class SentenceFuser:
    """A `Realizer` that fuses each sentence alone. One that loses a name keeps its statements."""

    fuser: Fuser
    name = "split"

    def _parts(self, plan: Plan) -> list[Plan]:
        """The plan of each sentence. One that comes after the subject's name is lent it."""
        name, lent, parts = naming_fact(plan, self.fuser.statements.subject), (), []
        for facts in self.fuser.arranger.with_breaks(plan).sentences():
            parts.append(Plan((*lent, *facts), (len(lent) + len(facts),)))
            lent = (name,) if name in facts else lent  # type: ignore[assignment]
        return parts

    def realize(self, plans: Sequence[Plan]) -> list[list[str]]:
        """One text for each plan, unless none of its sentences could be fused."""
        statements, parts = self.fuser.statements, [self._parts(plan) for plan in plans]
        found, texts = iter(self.fuser.realize(list(itertools.chain(*parts)))), []
        for plan, some in zip(plans, parts, strict=True):
            fused = [
                next(
                    (text for text in next(found) if Anchors(statements).verdict(part, text)), None
                )
                for part in some
            ]
            plain = statements.realize(some if plan.breaks else [Plan(part.facts) for part in some])
            said = " ".join(text or own for text, [own] in zip(fused, plain, strict=True))
            texts.append([said] * any(fused))
        return texts

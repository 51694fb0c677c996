"""Fuse and rephrase (Kasner, section 4.3): T5 turns a plan's statements into fluent text."""

import dataclasses
import functools
import itertools
from collections.abc import Sequence
from typing import cast

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Int

from mrctl_jax import devices
from mrctl_jax.data.codec import pad
from mrctl_jax.data.pieces import BREAK, MAX_TOKENS, Pieces
from mrctl_jax.decoding import Decoder, Drafts, Spread, beam_search, greedy_search, map_tiles
from mrctl_jax.models.linear import for_few_rows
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
_WIDTHS = (32, 48, 64, 88, 128, 192)
_SLACK = 16  # tokens by which a text may be longer than the width of its source
_SLOTS, _QUEUE, _BEAMS, _GUESSES = 48, 24, 4, 3
_NARROW = 64  # up to this width, more slots are a better use of a step than guesses
_LEAST_SLOTS = 4  # a CPU multiplies a few rows in bfloat16 no sooner than it does sixteen
_READS = 8  # in which the slots' sources are encoded, so that each stays in a core's cache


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


def _padded(found: Int[Array, "rows beams length"]) -> Int[Array, "rows beams text"]:
    return jnp.pad(found, ((0, 0), (0, 0), (0, MAX_TOKENS + _SLACK - found.shape[-1])))


def _greedily(
    model: T5, params: Params, sources: Int[Array, "rows source"], count: Array, tile: int
) -> Int[Array, "rows 1 text"]:
    """A text is mostly runs of its source, which is therefore its draft."""
    width, slots, drafts = sources.shape[1], tile, None
    if width > _NARROW or tile == 1:
        as_target = jax.vmap(functools.partial(model.apply, params, method="as_target"))
        slots = max(tile // _GUESSES, _LEAST_SLOTS)
        drafts = Drafts(cast(Array, as_target(sources)), _GUESSES)
    found = greedy_search(
        Decoder(model, params),
        sources,
        jnp.full_like(sources[:, :1], START),
        count,
        length=width + _SLACK,
        slots=slots,
        drafts=drafts,
        read_at_once=-(-slots // _READS),
    )
    return _padded(found[:, None])


def _by_beam(
    model: T5, params: Params, sources: Int[Array, "rows source"], count: Array, tile: int
) -> Int[Array, "rows beams text"]:
    def some(rows: Int[Array, "tile source"]) -> Int[Array, "tile beams length"]:
        starts, length = jnp.full_like(rows[:, :1], START), rows.shape[1] + _SLACK
        return beam_search(Decoder(model, params), rows, starts, length=length, beams=_BEAMS)[0]

    return _padded(map_tiles(some, sources, count, tile))


class Rewriter:
    """T5 under the shared searches, from texts to texts."""

    def __init__(self, network: Network, pieces: Pieces) -> None:
        self._pieces, self._shortlist = pieces, network.params["frozen"]["shortlist"]
        weights = devices.for_compute(network.params)
        weights = for_few_rows(weights) if devices.on_cpu() else weights
        self._searches = {
            beams: Spread(
                functools.partial(search, network.model), weights, _SLOTS // beams, _QUEUE, _WIDTHS
            )
            for beams, search in ((1, _greedily), (_BEAMS, _by_beam))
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

"""Iterative text editing (Kasner, section 4.1): add one statement at a time, and fuse it in."""

import heapq
import itertools
from collections.abc import Callable, Sequence

import numpy as np
from jaxtyping import Float

from mrctl_jax.data.edits import Tags, Word, apply_edits, breaks_grammar, split_words
from mrctl_jax.decoding.packing import PackedReader, Query
from mrctl_jax.plan import Plan
from mrctl_jax.plan.anchors import Anchors
from mrctl_jax.plan.arranger import Arranger
from mrctl_jax.plan.english import FUNCTION_WORDS, sentence_ends
from mrctl_jax.plan.entities import entities
from mrctl_jax.plan.statements import Statements
from mrctl_jax.special_tokens import SPECIAL_TOKENS
from mrctl_jax.storage import Network

EDITING = "editing"
# Any other word may be what says a fact, so it stays.
_DELETABLE = FUNCTION_WORDS | {"are", "was", "were", "'s", "which", "who", "that", "also"}
_OPENINGS = ("The ", "This ", "It ", "Its ", "He ", "His ", "She ", "Her ", "They ", "Their ")
_TRIED, _FINALISTS = 24, 4
_FARTHEST = 2.0  # how far a finalist's log-probability may lie below the first's


def _likeliest(logs: Float[np.ndarray, "words tags"]) -> list[tuple[float, tuple[int, ...]]]:
    """The best sequences of tags that are chosen independently, and their log-probabilities."""
    beams: list[tuple[float, tuple[int, ...]]] = [(0, ())]
    for row, tags in zip(logs.tolist(), np.argsort(-logs)[:, :4].tolist(), strict=True):
        near = [tag for tag in tags if row[tag] > row[tags[0]] - 6]
        longer = ((score + row[tag], (*chosen, tag)) for score, chosen in beams for tag in near)
        beams = heapq.nlargest(_TRIED, longer)
    return beams


def _has_subjects(text: str, words: Sequence[Word]) -> bool:
    """Whether each sentence opens with a name, an article or a pronoun, or as one did before."""
    before = (w.text for last, w in itertools.pairwise([Word("", "."), *words]) if last.text == ".")
    openings = (*_OPENINGS, *before, *(word.text for word in words if word.is_name))
    return all(text[end:].lstrip().startswith(openings) for end in [0, *sentence_ends(text)[:-1]])


class Editor:
    """A `Realizer`: a tagger proposes fusions, and a language model picks one that loses nothing.

    Args:
        tagger: The encoder with its tagging head.
        tags: Its vocabularies.
        statements: How each fact becomes a sentence.
        arranger: Says where sentences end, if a plan does not.
        language_model: Gives the log-probability of each token of each text.
    """

    name = EDITING

    def __init__(
        self,
        tagger: Network,
        tags: Tags,
        statements: Statements,
        arranger: Arranger,
        language_model: Callable[[Sequence[str]], Sequence[np.ndarray]],
    ) -> None:
        self._tagger, self._tags, self._statements = PackedReader(*tagger), tags, statements
        self._arranger, self._language_model = arranger, language_model

    def realize(self, plans: Sequence[Plan]) -> list[list[str]]:
        """One text for each plan."""
        plans = [self._arranger.with_breaks(plan) for plan in plans]
        said = [[s for group in self._statements.groups(plan) for s in group] for plan in plans]
        texts = [some[0] for some in said]
        for step in range(1, max(map(len, said), default=0)):
            going = [i for i, some in enumerate(said) if step < len(some)]
            so_far = [
                _up_to(plans[i], len(plans[i].facts) - len(said[i]) + step + 1) for i in going
            ]
            fused = self._fuse(so_far, [f"{texts[i]} {said[i][step]}" for i in going])
            for i, text in zip(going, fused, strict=True):
                texts[i] = text
        return [[text] for text in texts]

    def _fuse(self, plans: Sequence[Plan], texts: Sequence[str]) -> list[str]:
        """The most fluent of each text's edits that keep its plan, or with none the text itself."""
        finalists = self._finalists(plans, texts)
        contested = [text for some in finalists if len(some) > 1 for text in some]
        fluency = dict(zip(contested, map(np.mean, self._language_model(contested)), strict=True))
        return [
            max(some, key=lambda text: fluency.get(text, 0), default=unfused)
            for some, unfused in zip(finalists, texts, strict=True)
        ]

    def _finalists(self, plans: Sequence[Plan], texts: Sequence[str]) -> list[list[str]]:
        names = ([name for fact in plan.facts for name in entities(fact)] for plan in plans)
        words, anchors = list(map(split_words, texts, names)), Anchors(self._statements)
        encoded = {i: self._tags.encode(some) for i, some in enumerate(words)}
        most = self._tagger.model.side.max_length
        queries = {
            i: Query(ids, range(len(ids))) for i, (ids, _) in encoded.items() if len(ids) <= most
        }
        found: list[dict[str, float]] = [{} for _ in texts]
        edits = list(filter(None, self._tags.edits))
        deletes = [not edit.keep for edit in edits]
        for i, logs in zip(queries, self._tagger(list(queries.values())), strict=True):
            needed = [not (w.is_name or w.text.lower() in _DELETABLE) for w in words[i]]
            logs = logs[encoded[i][1], len(SPECIAL_TOKENS) :]
            for score, tags in _likeliest(np.where(np.outer(needed, deletes), -np.inf, logs)):
                first = max(found[i].values(), default=score)
                if len(found[i]) == _FINALISTS or score < first - _FARTHEST:
                    break
                text = apply_edits(words[i], chosen := [edits[tag] for tag in tags])
                if (
                    text not in found[i]
                    and not breaks_grammar(words[i], chosen)
                    and _has_subjects(text, words[i])
                    and anchors.verdict(plans[i], text)
                ):
                    found[i][text] = score
        return [list(some) for some in found]


def _up_to(plan: Plan, count: int) -> Plan:
    """The plan of the first `count` facts."""
    breaks = (*(end for end in plan.breaks if end < count), count)
    return Plan(plan.facts[:count], breaks * bool(plan.breaks))

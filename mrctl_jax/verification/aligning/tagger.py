"""Which fact a word says where it stands: a logistic model of its neighbours, with no labels.

Each fact of a plan takes the word that now suits it best, the model learns from those choices, and
the facts choose again. So it learns that "not" turns "friendly" round, and whose "high" is meant.
"""

import dataclasses
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

from mrctl_jax.plan.english import FUNCTION_WORDS, NEGATIONS
from mrctl_jax.verification.aligning.association import associate, own_words
from mrctl_jax.verification.aligning.texts import Alphabet, Texts

_LEAST_SHARE, _LEAST_OWN_SHARE = 0.15, 0.03  # of a word's uses, for it to be a label's candidate
_ROUNDS, _STEPS = 3, 14
_RATE, _DECAY = 0.25, 1.5
_LEAST_TAKEN, _TELLING = 0.1, 0.7
_BUCKETS = 1 << 20
_LEFT, _RIGHT = 6, 4


class Candidates(NamedTuple):
    """Words with a label that each might say, in the order of the words, and their features."""

    places: Int[np.ndarray, " pairs"]
    labels: Int[np.ndarray, " pairs"]
    features: Int[np.ndarray, "features pairs"]


def _hashed(*parts: np.ndarray | int) -> Int[np.ndarray, " pairs"]:
    mixed = np.zeros(1, np.uint64)
    for part in parts:
        mixed = (mixed + np.asarray(part).astype(np.uint64) + 1) * np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> 29
    return (mixed % _BUCKETS).astype(np.int32)


def best_of_each(groups: Int[np.ndarray, " n"], scores: Float[np.ndarray, " n"]) -> np.ndarray:
    """The index of the highest score in each group, the first of equals."""
    order = np.lexsort((-scores, groups))
    return order[np.diff(groups[order], prepend=-1) != 0]


def _repeated(words: np.ndarray, facts: np.ndarray, best: np.ndarray) -> Bool[np.ndarray, " pairs"]:
    """Which pairs have the same word as the best of their fact. Texts do say a fact twice."""
    return words == words[best[np.searchsorted(facts[best], facts)]]


@dataclasses.dataclass(frozen=True)
class Tagger:
    """The model of one corpus.

    Attributes:
        shares: How often each word comes from each label.
        eligible: Which words may say which label.
        attributes: The attribute of each label.
        weights: Of the hashed features.
    """

    shares: Float[np.ndarray, "words labels"]
    eligible: Bool[np.ndarray, "words labels"]
    attributes: Int[np.ndarray, " labels"]
    weights: Float[np.ndarray, " buckets"]

    @classmethod
    def learn(cls, texts: Texts, alphabet: Alphabet) -> "Tagger":
        """Starts from the words' associations, and alternates choosing and fitting."""
        shares, own = associate(texts, alphabet), own_words(alphabet)
        eligible = (shares >= _LEAST_SHARE) | (own & (shares >= _LEAST_OWN_SHARE))
        # "No" goes with whatever it stands beside, so it is a neighbour and never the fact's word.
        eligible[alphabet.ids(NEGATIONS | FUNCTION_WORDS)] = False
        eligible[:, [alphabet.survey.is_open(fact) for fact in alphabet.labels]] = False
        attributes = np.unique([fact.attribute for fact in alphabet.labels], return_inverse=True)[1]
        tagger = cls(shares, eligible, attributes, np.zeros(_BUCKETS, np.float32))
        pairs = tagger.candidates(texts)
        words, text = texts.words[pairs.places], texts.text[pairs.places]
        planned = np.asarray(texts.has[text, pairs.labels])
        facts = text * len(attributes) + pairs.labels
        prior = np.where(own & (shares > 0.1), shares + 0.25, shares)[words, pairs.labels]
        quoted = ~eligible[words, pairs.labels]
        prior[quoted] = 1 / np.bincount(pairs.places)[pairs.places[quoted]] ** 4
        scores = prior
        for _ in range(_ROUNDS):
            best = best_of_each(facts, scores)
            taken = np.zeros(len(words), np.float32)
            taken[best] = planned[best] & (scores[best] >= _LEAST_TAKEN)
            taken[_repeated(words, facts, best) & planned & (prior >= _TELLING) & ~quoted] = 1
            taken /= np.maximum(np.bincount(pairs.places, taken), 1)[pairs.places]
            tagger._fit(pairs, taken)
            scores = np.sqrt(
                tagger.probabilities(pairs) * np.where(quoted, 1, np.minimum(prior, 1))
            )
        return tagger

    def candidates(self, texts: Texts) -> Candidates:
        """Each word with each label that it may say."""
        cued = np.flatnonzero(self.eligible.sum(axis=1)[texts.words])
        rows, labels = np.nonzero(self.eligible[texts.words[cued]])
        pairs = np.concatenate([np.column_stack([cued[rows], labels]), texts.quotes])
        places, labels = pairs[np.argsort(pairs[:, 0], kind="stable")].T
        near = {offset: texts.beside(places, offset) for offset in range(-_LEFT, _RIGHT + 1)}
        word, attribute = near.pop(0), self.attributes[labels]
        features = [_hashed(0, labels, word), _hashed(1, labels, word, near[-1], near[-2])]
        for offset in (-1, 1):
            features.append(_hashed(2, offset + 1, labels, word, near[offset]))
        for offset in (-2, -1, 1, 2):
            features.append(_hashed(3, offset + 2, attribute, near[offset]))
        for offset, other in near.items():
            features.append(_hashed(4, int(offset > 0), int(abs(offset) > 3), labels, other))
        return Candidates(places, labels, np.stack(features))

    def probabilities(self, pairs: Candidates) -> Float[np.ndarray, " pairs"]:
        """That each word says each label, in place of another or of none."""
        odds = np.exp(np.minimum(self.weights[pairs.features].sum(axis=0), 30))
        return odds / (1 + np.bincount(pairs.places, odds))[pairs.places]

    def _fit(self, pairs: Candidates, taken: Float[np.ndarray, " pairs"]) -> None:
        """Newton steps, each feature by itself, shortened since the features overlap."""
        flat, count = pairs.features.ravel(), len(pairs.features)
        momentum = np.zeros(_BUCKETS)
        for step in range(_STEPS):
            found = self.probabilities(pairs)
            slope = (
                np.bincount(flat, np.tile(taken - found, count), _BUCKETS) - _DECAY * self.weights
            )
            if step % 4 == 0:
                curve = np.bincount(flat, np.tile(found * (1 - found) + 0.01, count), _BUCKETS)
            momentum = 0.7 * momentum + _RATE * slope / (curve * count / 4 + _DECAY * 2)
            self.weights[:] += momentum

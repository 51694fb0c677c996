"""The verifier that needs no training: entailment both ways (Dušek and Kasner, 2020)."""

import itertools
import re
from collections.abc import Sequence

import numpy as np
from jaxtyping import Float

from mrctl_jax import devices
from mrctl_jax.decoding.packing import PackedReader, Query
from mrctl_jax.errors import InputError
from mrctl_jax.models.encoder import CLASSES
from mrctl_jax.plan import Fact, Mention, Plan, Verdict
from mrctl_jax.plan.entities import find
from mrctl_jax.plan.statements import Statements, naming_fact
from mrctl_jax.plan.verdict import NOTHING_ADDED, UNSUPPORTED
from mrctl_jax.storage.hub import Published
from mrctl_jax.storage.pretrained import load_encoder

DEFAULT_MODEL = "FacebookAI/roberta-large-mnli"
_MOST_CHARACTERS = 20_000  # only to refuse a huge text before tokenising it
_CLAUSE_END = re.compile(r"[.!?;](?=\s)|,(?=\s)|(?<!,)(?= (?:and|but|which|with|that) )")
_LEAST_CLAUSE = 3  # words

type Pair = tuple[str, str]  # a premise and a hypothesis


class Entailment:
    """A BERT or RoBERTa classifier that was trained on natural language inference."""

    def __init__(self, name: str = DEFAULT_MODEL) -> None:
        devices.start()
        self.name, published = name, Published(name)
        labels = {n.lower(): int(i) for i, n in published.config.get("id2label", {}).items()}
        network = load_encoder(published, CLASSES)
        if "entailment" not in labels:
            raise InputError(f"{name} has no label named entailment in its config.json")
        self._label, self._reader = labels["entailment"], PackedReader(*network)
        self.tokenizer, self.max_length = published.tokenizer(), network.model.side.max_length

    def __call__(self, pairs: Sequence[Pair]) -> Float[np.ndarray, " pairs"]:
        """The probability that each premise entails its hypothesis. A pair is worked out once."""
        distinct = list(dict.fromkeys(pairs))
        encoded = self.tokenizer.encode_many(distinct)
        if any(len(pair) > self.max_length for pair in encoded):
            raise InputError(f"a pair is longer than the NLI model's {self.max_length} tokens")
        found = self._reader([Query(pair.ids, [0], kinds=pair.type_ids) for pair in encoded])
        shares = dict(zip(distinct, (logs[0, self._label] for logs in found), strict=True))
        return np.exp([shares[pair] for pair in pairs])


def _clauses(text: str) -> list[range]:
    ends = [0]
    for end in (match.end() for match in _CLAUSE_END.finditer(text)):
        if min(len(text[ends[-1] : end].split()), len(text[end:].split())) >= _LEAST_CLAUSE:
            ends.append(end)
    return [range(start, end) for start, end in itertools.pairwise([*ends, len(text)])]


class NliVerifier:
    """A `Verifier` for any facts. It does not judge order.

    A fact that the text does not entail is missing. A text that the facts do not entail has
    something added, and its first clause that they do not entail is named.

    Args:
        entailment: The model, or its name or folder.
        statements: How each fact becomes a sentence.
        threshold: The least probability that counts as entailment.
        pointing: Whether to look for the clause, which takes more pairs.
    """

    def __init__(
        self,
        entailment: Entailment | str = DEFAULT_MODEL,
        statements: Statements | None = None,
        threshold: float = 0.5,
        pointing: bool = True,
    ) -> None:
        if not 0 < threshold < 1:
            raise InputError("the threshold must lie between 0 and 1")
        self.entailment = Entailment(entailment) if isinstance(entailment, str) else entailment
        self._statements = statements or Statements()
        self._threshold, self._pointing = threshold, pointing
        self.name = f"{self.entailment.name} at {threshold}"

    def admit(self, plan: Plan, text: str) -> Plan:
        """`plan`, or an `InputError` if it and `text` are more than the model can read at once."""
        model = self.entailment
        facts = " ".join(self._statements.each(self._statements.admit(plan)).values())
        too_long = len(text) > _MOST_CHARACTERS or any(
            len(model.tokenizer.encode(pair)) > model.max_length
            for pair in ((facts, text), (text, facts))
        )
        if too_long:
            raise InputError(
                f"the text and its facts are longer than the NLI model's {model.max_length} tokens"
            )
        return plan

    def pairs(self, plan: Plan, text: str) -> dict[Fact | None, Pair]:
        """What the model is asked: for each fact, and under None for all of them together."""
        sentences = self._statements.each(self.admit(plan, text))
        asked: dict[Fact | None, Pair] = {fact: (text, said) for fact, said in sentences.items()}
        return asked | {None: (" ".join(sentences.values()), text)}

    def verify(self, plans: Sequence[Plan], texts: Sequence[str]) -> list[Verdict]:
        """One verdict for each plan and its text, with its confidences."""
        asked = [self.pairs(plan, text) for plan, text in zip(plans, texts, strict=True)]
        flat = iter(self.entailment([pair for some in asked for pair in some.values()]).tolist())
        shares = [{key: next(flat) for key in some} for some in asked]
        doubted = [
            some[None]
            for some, share in zip(asked, shares, strict=True)
            if share[None] < self._threshold and some[None][1].strip()
        ]
        clauses = dict(zip(doubted, self._unsupported(doubted), strict=True))
        return [
            self._verdict(plan, text, share, clauses.get(some[None]))
            for plan, text, some, share in zip(plans, texts, asked, shares, strict=True)
        ]

    def _unsupported(self, pairs: Sequence[Pair]) -> list[range]:
        """For each pair, the first clause with which the text so far is no longer entailed."""
        clauses = [_clauses(text) if self._pointing else [range(len(text))] for _, text in pairs]
        openings = [
            (facts, text[: clause.stop].rstrip(",;.") + ".")
            for (facts, text), some in zip(pairs, clauses, strict=True)
            for clause in some[:-1]
        ]
        failed = iter(self.entailment(openings) < self._threshold)
        return [some[[*(next(failed) for _ in some[:-1]), True].index(True)] for some in clauses]

    def _verdict(
        self, plan: Plan, text: str, shares: dict[Fact | None, float], clause: range | None
    ) -> Verdict:
        facts = {fact: share * bool(text.strip()) for fact, share in shares.items() if fact}
        if name := naming_fact(plan, self._statements.subject):  # it is there, or it is not
            facts[name] = float(bool(find(text, [name.value])[0][name.value]))
        mentions = []
        if clause is not None:
            words = text[clause.start : clause.stop].strip().rstrip(",;")
            start = text.index(words, clause.start)
            mentions.append(Mention(Fact(UNSUPPORTED, words), words, start, start + len(words)))
        return Verdict(
            missing=tuple(fact for fact in plan.spoken if facts[fact] < self._threshold),
            added=tuple(mention.fact for mention in mentions),
            order_ok=None,
            mentions=tuple(mentions),
            confidence={str(f): facts[f] for f in plan.spoken} | {NOTHING_ADDED: shares[None]},
        )

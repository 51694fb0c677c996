"""Normalise, correct or drop, label, and remove duplicates."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from mrctl_jax.data.words import tokenize
from mrctl_jax.errors import InputError
from mrctl_jax.plan import Example, Plan
from mrctl_jax.plan.annotation import Annotation
from mrctl_jax.refinement.correcting import Correction, Corrector
from mrctl_jax.refinement.normalising import normalise
from mrctl_jax.verification.aligning import Aligner, has_triples

NORMALISED, CORRECTED, DROPPED, DUPLICATE = "normalised", "corrected", "dropped", "duplicate"
_LEAST_CONFIDENCE = 0.03


class Change(NamedTuple):
    """What was done to the example at `index`, and what it was and became, or why."""

    index: int  # type: ignore[assignment]
    action: str
    before: str
    after: str

    def to_json(self) -> dict[str, Any]:
        """The fields of a line of the report, without the index."""
        last = "after" if self.action in (NORMALISED, CORRECTED) else "reason"
        return {"action": self.action, "before": self.before, last: self.after}


class Refined(NamedTuple):
    """The pairs that were kept and their labels, by their index in the input, and every change."""

    examples: dict[int, Example]
    annotations: dict[int, Annotation]
    changes: list[Change]
    aligner: Aligner


def _too_large(example: Example, most_facts: int, most_words: int) -> str:
    if len(example.plan.facts) > most_facts:
        return f"it has more than {most_facts} facts"
    if len(example.text) > 50 * most_words or len(tokenize(example.text)) > most_words:
        return f"its text is longer than {most_words} words and marks"
    return ""


def refine(examples: Sequence[Example], *, most_facts: int = 64, most_words: int = 1000) -> Refined:
    """Makes each plan say what its text does, in its order, or drops the pair."""
    if not examples:
        raise InputError("there is no usable pair")
    if any(map(has_triples, examples)):
        raise InputError("triples are not refined: train on them with the config fusion_tuned")
    reasons = {i: _too_large(e, most_facts, most_words) for i, e in enumerate(examples)}
    reasons |= {i: "its text is empty" for i, e in enumerate(examples) if not e.text.strip()}
    changes = [Change(i, DROPPED, examples[i].text, why) for i, why in reasons.items() if why]
    given = {i: example for i, example in enumerate(examples) if not reasons[i]}
    if not given:
        raise InputError(f"no example is usable: for the first, {reasons[0]}")
    aligner = Aligner(list(given.values()))

    tidy = {}
    for i, example in zip(given, aligner.survey.itemise(list(given.values())), strict=True):
        tidy[i] = Example(example.plan, normalise(example, aligner.survey))
        if tidy[i].text != example.text:
            changes.append(Change(i, NORMALISED, example.text, tidy[i].text))

    readings = dict(zip(tidy, aligner.read(list(tidy.values())), strict=True))
    corrector = Corrector(aligner, list(tidy.values()), list(readings.values()))
    corrections = {i: corrector.correction(tidy[i], readings[i]) for i in tidy}
    corrected = {
        i: _corrected(tidy[i], c, aligner) for i, c in corrections.items() if c.removed or c.added
    }
    labels = {i: reading.annotation for i, reading in readings.items()}
    labels |= zip(corrected, aligner.annotate(list(corrected.values())), strict=True)

    refined, seen = Refined({}, {}, changes, aligner), set()
    for i, (plan, text) in (tidy | corrected).items():
        found = Example(labels[i].plan, text)
        doubt = corrections[i].doubt or _too_large(found, most_facts, most_words)
        if doubt or not plan.spoken or labels[i].confidence < _LEAST_CONFIDENCE:
            changes.append(Change(i, DROPPED, text, doubt or "its facts cannot all be placed"))
        elif found in seen:
            changes.append(Change(i, DUPLICATE, text, "an earlier pair is the same"))
        else:
            seen.add(found)
            refined.examples[i], refined.annotations[i] = found, labels[i]
            if i in corrected:
                changes.append(Change(i, CORRECTED, str(examples[i].plan), str(found.plan)))
    changes.sort(key=lambda change: change.index)
    return refined


def _corrected(example: Example, correction: Correction, aligner: Aligner) -> Example:
    kept = (fact for fact in example.plan.facts if fact not in correction.removed)
    plan = Plan((*kept, *correction.added))
    return Example(plan, normalise(Example(plan, example.text), aligner.survey))

"""Finding where a text says each of its facts, with no labels to learn from."""

from collections.abc import Sequence

from mrctl_jax.plan import Example, Triple
from mrctl_jax.plan.anchors import locate_triples
from mrctl_jax.plan.annotation import Annotation
from mrctl_jax.verification.aligning.aligner import Aligner, Reading

__all__ = ["Aligner", "Reading", "annotate", "has_triples", "labelled"]


def has_triples(example: Example) -> bool:
    """Whether all its facts are triples."""
    return all(isinstance(fact, Triple) for fact in example.plan.facts)


def annotate(examples: Sequence[Example], others: Sequence[Example] = ()) -> list[Annotation]:
    """The labels of each example. The aligner learns from `others` too.

    Triples need no learning: they are placed by their names.
    """
    pairs = [example for example in examples if not has_triples(example)]
    more = [example for example in others if not has_triples(example)]
    found = iter(Aligner([*more, *pairs]).annotate(pairs) if pairs else ())
    return [
        Annotation.of(e, *locate_triples(e.plan.facts, e.text)) if has_triples(e) else next(found)
        for e in examples
    ]


def labelled(examples: Sequence[Example]) -> list[Example]:
    """The examples in which every fact was found, with the order and the breaks of their texts."""
    found = zip(annotate(examples), examples, strict=True)
    return [Example(labels.plan, example.text) for labels, example in found if not labels.missing]

"""Order labels for any examples."""

from collections.abc import Sequence

from mrctl_jax.plan import Example
from mrctl_jax.plan.anchors import locate_triples
from mrctl_jax.plan.annotation import Annotation


def annotate(examples: Sequence[Example]) -> list[Annotation]:
    return [Annotation.of(e, *locate_triples(e.plan.facts, e.text), 1) for e in examples]

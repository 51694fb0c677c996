"""All that each model trains on: the corpus, and the right and wrong texts made from it."""

import dataclasses
import functools
import math
import random
from collections.abc import Sequence

from mrctl_jax.data.batches import Pairs
from mrctl_jax.data.codec import Codec
from mrctl_jax.data.corpus import DataSettings
from mrctl_jax.data.lessons import Lesson, generator_pairs, verifier_pairs
from mrctl_jax.data.lexicon import Lexicon
from mrctl_jax.data.licences import with_licences
from mrctl_jax.plan import Plan, Templates
from mrctl_jax.plan.composer import Composer
from mrctl_jax.synthesis.right_texts import compose, curate, swap_values, without_padding
from mrctl_jax.synthesis.wrong_texts import Spoiler

_COMPOSED_PER_HUMAN = 0.5  # the most that the verifier sees, since templates are easy to read


@dataclasses.dataclass(frozen=True)
class Curriculum:
    """The training pairs that a corpus gives under some settings.

    Attributes:
        codec: The vocabularies.
        lexicon: Which words go with which fact.
        templates: What composed texts are made of.
        data: How many texts of each kind to make.
        corpus: The lessons of the corpus itself.
        plans: The plans to compose texts for.
        seed: Of all that is made.
    """

    codec: Codec
    lexicon: Lexicon
    templates: Templates
    data: DataSettings
    corpus: Sequence[Lesson]
    plans: Sequence[Plan]
    seed: int

    def _rng(self, purpose: str) -> random.Random:
        return random.Random(f"{self.seed} {purpose}")

    @functools.cached_property
    def _curated(self) -> Sequence[Lesson]:
        return curate(self.lexicon, self.corpus) if self.data.curated else self.corpus

    @functools.cached_property
    def _swapped(self) -> list[Lesson]:
        return swap_values(self.lexicon, self._curated, self.data.swapped, self._rng("swapped"))

    @functools.cached_property
    def _composed(self) -> list[Lesson]:
        composer = Composer(self.codec.schema, self.templates)
        return compose(composer, self.plans, self._rng("composed"), self.codec.joins)

    def generator(self) -> Pairs:
        """Right texts only. Beside composed ones, the corpus's count twice, to set the style."""
        lessons = [*self._curated, *self._swapped, *self._composed]
        lessons += self._curated if self._composed else []
        if self.data.curated:
            codec = with_licences(self.codec, self.lexicon, self.templates)
            lessons = without_padding(codec, lessons)
        return generator_pairs(self.codec, lessons, self.seed)

    def verifier(self) -> Pairs:
        """Wrong texts, and right ones that are repeated until the corpus's are as many."""
        most = min(len(self._composed), int(_COMPOSED_PER_HUMAN * len(self.corpus)))
        made = [*self._swapped, *self._rng("some").sample(self._composed, most)]
        lessons = [*self.corpus, *made]
        if self.data.wrong:
            spoiler = Spoiler(self.codec, self.lexicon, self.templates, lessons, self._rng("wrong"))
            wrong = spoiler.spoil(self.data.wrong)
            lessons += [*self.corpus] * (math.ceil(len(wrong) / len(self.corpus)) - 1) + wrong
        return verifier_pairs(self.codec, lessons, self.seed)

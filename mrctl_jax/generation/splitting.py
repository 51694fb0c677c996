"""The realizer that writes a plan one short sentence at a time."""

import dataclasses
import itertools
from collections.abc import Callable, Sequence

from mrctl_jax.data.codec import Codec
from mrctl_jax.plan import Plan, Result

_MOST_FACTS = 3


@dataclasses.dataclass(frozen=True)
class Splitter:
    """A `Realizer` that cuts a plan into sentences, and has each generated and verified.

    A sentence without the subject is generated after the subject's name, which then becomes "It".

    Attributes:
        codec: The model's vocabularies.
        noun: What to call the subject in a first sentence that does not name it.
        generate: Gives a result for each of some plans.
    """

    codec: Codec
    noun: str
    generate: Callable[[list[Plan]], list[Result]]
    name = "split"

    def realize(self, plans: Sequence[Plan]) -> list[list[str]]:
        """One text for each plan that can be cut, if all its sentences are verified."""
        cuts = [self._cut(self.codec.resolve(plan)) for plan in plans]
        results = iter(self.generate([part for parts in cuts for part, _ in parts]))
        found = []
        for parts in cuts:
            said = [self._sentence(next(results), pronoun) for _, pronoun in parts]
            found.append([" ".join(said)] if said and all(said) else [])
        return found

    def _cut(self, plan: Plan) -> list[tuple[Plan, str]]:
        """The plan of each sentence, and what is to replace the name that was lent to it."""
        facts = plan.facts
        if plan.act is not None:
            return []  # an act is a matter of the whole text
        subject = [fact for fact in facts if fact.attribute == self.codec.schema.subject]
        count = -(-len(facts) // _MOST_FACTS)
        breaks = plan.breaks or sorted({-(-len(facts) * i // count) for i in range(1, count + 1)})
        parts = []
        for start, end in itertools.pairwise((0, *breaks)):
            own = facts[start:end]
            lent = tuple(fact for fact in subject if fact not in own)
            if start and subject and subject[0] in own[1:]:
                return []  # the sentence would introduce the subject a second time
            whole = (len(lent + own),) * ("sentences" in self.codec.controls)
            pronoun = ("It" if start else f"This {self.noun}") if lent else ""
            parts.append((Plan(lent + own, whole), pronoun))
        required = {a.name for a in self.codec.schema.attributes if a.required}
        whole_plans = all(required <= dict(part.facts).keys() for part, _ in parts)
        return parts if len(parts) > 1 and whole_plans else []

    @staticmethod
    def _sentence(result: Result, pronoun: str) -> str:
        if not (result.verified and pronoun):
            return result.text * result.verified
        before, _, rest = result.text.partition(f"{result.plan.facts[0].value} ")
        return f"{pronoun} {rest}" if rest and before in ("", "The ") else ""

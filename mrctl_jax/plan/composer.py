"""The template realizer: it joins the wordings of a plan's facts into sentences, in plan order.

Each rule lists the ways that it can say a run of facts, at a cost that grows with clumsiness. A
little noise is added to each cost, and the cheapest way wins.
"""

import dataclasses
import functools
import itertools
import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mrctl_jax.plan.english import fill, indefinite_article, listed, placeholder
from mrctl_jax.plan.notation import Fact, Plan
from mrctl_jax.plan.schema import Schema
from mrctl_jax.plan.templates import Choices, Templates, Wording

# The words that the rules add to those of the templates.
JOINING_WORDS = ". , There there is a an It it This this called and that Located you will find"

_NOISE = 0.4
_MOST_PER_SENTENCE = 5
_SENTENCE_COST = (0, 2.0, 0.7, 0.4, 0.6, 1.2)  # by number of facts, where the plan has no breaks
_LEARNED_COST = (0, 0.4, 0.7, 0.4, 0.6, 1.2)  # a generator that shuns lone facts pads them out
_DRAWS_FOR_LENGTH = 32

type Run = tuple[Wording, ...]


class _Way(NamedTuple):
    cost: float
    text: str


class _Grammar:
    """The rules, for one text. `name` is the wording of the fact that names the subject."""

    def __init__(self, name: Wording | None, templates: Templates, rng: random.Random) -> None:
        self._name, self._nouns, self._rng = name, templates.nouns, rng
        self._listed = listed if templates.learned else _listed
        self._sentence_cost = _LEARNED_COST if templates.learned else _SENTENCE_COST
        self._verb_phrase = functools.cache(self._best_verb_phrase)
        self._predicates = functools.cache(lambda run: list(self._all_predicates(run)))

    def _pick(self, choices: Choices) -> str:
        return choices[int(len(choices) * self._rng.random() ** 2.5)]

    def _cheapest(self, ways: Iterator[_Way]) -> _Way:
        return min(_Way(cost + _NOISE * self._rng.random(), text) for cost, text in ways)

    def _noun_phrase(self, run: Run, modifiers: int = 3, places_only: bool = False) -> _Way | None:
        """Says all of `run` as "cheap French pub near X", if it can be said that way."""
        count = len(list(itertools.takewhile(lambda fact: fact.adjective, run)))
        adjectives, rest = run[:count], run[count:]
        has_noun = bool(rest and rest[0].noun and rest[0] is not self._name)
        noun, after = (rest[0].noun, rest[1:]) if has_noun else (self._nouns, rest)
        if count > 3 or any(a.rank > b.rank for a, b in itertools.pairwise(adjectives)):
            return None
        if len(after) > modifiers or not all(fact.modifier or fact.location for fact in after):
            return None
        if places_only and not all(fact.location for fact in after):
            return None
        tail = [self._pick(fact.modifier or fact.location) for fact in after]
        for i in range(1, len(tail)):
            if tail[i].startswith("with ") and tail[i - 1].startswith(("with ", "and ")):
                tail[i] = "and " + tail[i].removeprefix("with ")
        words = [*(self._pick(fact.adjective) for fact in adjectives), self._pick(noun), *tail]
        # In "near X with low prices", it is unclear whose the prices are.
        unclear = sum(bool(a.location) != bool(b.location) for a, b in itertools.pairwise(after))
        cost = 0.5 * (count == 3) + 0.6 * (len(after) == 3) + 0.7 * unclear + 0.3 * (not has_noun)
        return _Way(cost, " ".join(words))

    def _all_predicates(self, run: Run) -> Iterator[_Way]:
        """The ways to say all of `run` with one verb."""
        if all(fact.location for fact in run[1:]) and (len(run) == 1 or run[0].location):
            places = (self._pick(fact.location) for fact in run[1:])
            yield _Way(1, " ".join([self._pick(run[0].clause), *places]))
        elif len(run) == 2 and run[1].location and not run[0].clause[0].startswith(("is ", "has ")):
            yield _Way(1.5, f"{self._pick(run[0].clause)} {self._pick(run[1].location)}")
        is_a = any(fact.noun and fact is not self._name for fact in run)
        if len(run) > 1 and is_a and (phrase := self._noun_phrase(run)):
            yield _Way(1 + phrase.cost, f"is {_a(phrase.text)}")

    def _best_verb_phrase(self, run: Run) -> _Way:
        """Says all of `run` as a list of predicates."""
        best: list[tuple[float, list[str]]] = [(0, [])]
        for end in range(1, len(run) + 1):
            best.append(
                min(
                    (best[start][0] + cost + _NOISE * self._rng.random(), [*best[start][1], text])
                    for start in range(max(0, end - 7), end)
                    for cost, text in self._predicates(run[start:end])
                )
            )
        cost, parts = best[-1]
        cost += 0.5 * (self._name in run[1:])
        if len(parts) > 1 and parts[0].startswith(("is a ", "is an ")):
            bare = parts[0].endswith(tuple(noun for fact in run for noun in fact.noun))
            if bare and self._rng.random() < 0.75:
                return _Way(cost - 0.3, f"{parts[0]} that {self._listed(parts[1:])}")
        return _Way(cost + 0.8 * max(0, len(parts) - 2) ** 2, self._listed(parts))

    def _openings(self, run: Run) -> Iterator[tuple[_Way, Run]]:
        """The ways to start a text, each with the facts that are left for its main clause."""
        yield _Way(0, ""), run
        if len(run) > 2 and run[0].opener and run[1] is self._name:
            yield _Way(1.2, f"{self._pick(run[0].opener)}, "), run[1:]
        for count in (1, 2):
            if len(run) > count and all(fact.location for fact in run[:count]):
                places = " ".join(self._pick(fact.location) for fact in run[:count])
                named = run[count] is self._name and len(run) > count + 1
                yield _Way(0.6, f"located {places}, " if named else f"{places} "), run[count:]

    def _introductions(self, run: Run, opened: bool) -> Iterator[_Way]:
        """Main clauses for the first sentence, where there is nothing yet to call "it"."""
        name = run.index(self._name) if self._name in run else len(run)
        for end in range(name + 1):
            rest, called = run[end:], ""
            if end == name < len(run):
                rest, called = rest[1:], f" called {run[name].noun[0]}"
            # "With low prices called X" would name the prices.
            if phrase := self._noun_phrase(run[:end], places_only=bool(called)):
                cost, text = phrase.cost + 1 + (not end), f"{_a(phrase.text)}{called}"
                if not rest:
                    yield _Way(cost, f"there is {text}")
                    continue
                more = self._verb_phrase(rest)
                far = any(not (f.adjective or f.noun) for f in run[:end])
                clumsy = 1.5 * far + 2 * (" that " in more.text)
                yield _Way(cost + more.cost + clumsy, f"there is {text} that {more.text}")
                if called and not far and len(rest) < 3 and all(fact.location for fact in rest):
                    places = " ".join(self._pick(fact.location) for fact in rest)
                    yield _Way(cost + 0.5, f"there is {text} {places}")
        if opened and run == (self._name,):
            yield _Way(1, f"you will find {run[0].noun[0]}")

    def _continuations(self, run: Run) -> Iterator[_Way]:
        """The ways to say a later sentence."""
        said = self._verb_phrase(run)
        yield _Way(said.cost, f"it {said.text}")
        for end in range(1, len(run)):
            is_a = run[end - 1].noun and run[end - 1] is not self._name
            if is_a and (phrase := self._noun_phrase(run[:end], modifiers=0)):
                more = self._verb_phrase(run[end:])
                yield _Way(phrase.cost + more.cost + 0.6, f"this {phrase.text} {more.text}")

    def _first_sentences(self, run: Run) -> Iterator[_Way]:
        for opening, rest in self._openings(run):
            ways = self._introductions(rest, bool(opening.text))
            if rest[0] is self._name and len(rest) > 1:
                said = self._verb_phrase(rest[1:])
                ways = iter([_Way(said.cost, f"{rest[0].noun[0]} {said.text}")])
            yield from (_Way(opening.cost + cost, opening.text + text) for cost, text in ways)

    def sentence(self, run: Run, first: bool) -> _Way:
        """Says all of `run` in one sentence."""
        cost, text = self._cheapest(
            self._first_sentences(run) if first else self._continuations(run)
        )
        return _Way(cost, f"{text[0].upper()}{text[1:]}.")

    def text(self, run: Run) -> tuple[tuple[int, ...], list[str]]:
        """Says all of `run`, and chooses where its sentences end."""
        best: list[tuple[float, tuple[int, ...], list[str]]] = [(0, (), [])]
        for end in range(1, len(run) + 1):
            ways = []
            for start in range(max(0, end - _MOST_PER_SENTENCE), end):
                (cost, breaks, texts), more = best[start], self.sentence(run[start:end], not start)
                cost += more.cost + self._sentence_cost[end - start]
                ways.append((cost, (*breaks, end), [*texts, more.text]))
            best.append(min(ways))
        return best[-1][1:]


def _a(phrase: str) -> str:
    return phrase if phrase.split()[0] == "one" else f"{indefinite_article(phrase)} {phrase}"


def _listed(parts: Sequence[str]) -> str:
    """Joins predicates. The last two of them may share their verb: "is cheap and near X"."""
    *others, last = parts
    verb = last.partition(" ")[0] + " "
    binding = ("is not", "is a ", "is an ", "is called", "is located", "is rated", "has been")
    shared = len(others) == 1 and verb in ("is ", "has ") and others[0].startswith(verb)
    if shared and not any(part.startswith(binding) for part in parts):
        last = last.removeprefix(verb)
    return listed([*others, last])


@dataclasses.dataclass(frozen=True)
class Composer:
    """A `Realizer` whose texts have the plan's facts, order and sentence breaks by construction."""

    schema: Schema
    templates: Templates
    draws: int = 4
    seed: int = 0
    name = "templates"

    def can_say(self, plan: Plan) -> bool:
        """Whether statements can do for a plan: its act has a closing, and it asks for no value."""
        closed = plan.act is None or self.templates.closing(plan.act) is not None
        return closed and all(fact.value for fact in plan.facts)

    def _units(self, plan: Plan) -> Iterator[tuple[Fact, int]]:
        """Each fact, or run of a list's items as one, and how many facts have then been said."""
        items = []
        for said, (name, value) in list(enumerate(plan.facts, 1))[plan.act is not None :]:
            items.append(value)
            goes_on = said < len(plan.facts) and plan.facts[said].attribute == name
            if not goes_on or said in plan.breaks or not self.templates.says_any(name):
                yield Fact(name, listed(items)), said
                items = []

    def compose(self, plan: Plan, rng: random.Random) -> tuple[tuple[int, ...], str]:
        """The sentence breaks and the text of a resolved plan, with placeholders."""
        (facts, ends), copied = zip(*self._units(plan), strict=True), self.schema.copied(plan)
        run, name = [self.templates.wording(f, f.attribute in copied) for f in facts], None
        for i, fact in enumerate(facts):
            if fact.attribute == self.schema.subject:
                slot = placeholder(fact.attribute)
                run[i] = name = Wording((f"is called {slot}",), noun=(slot,))
        grammar = _Grammar(name, self.templates, rng)
        if plan.breaks:
            breaks = tuple(i for i, said in enumerate(ends, 1) if said in plan.breaks)
            spans = itertools.pairwise((0, *breaks))
            texts = [grammar.sentence(tuple(run[a:b]), not a).text for a, b in spans]
        else:
            breaks, texts = grammar.text(tuple(run))
        closing = plan.act and self.templates.closing(plan.act)
        return tuple(ends[i - 1] for i in breaks), " ".join(filter(None, [*texts, closing]))

    def realize(self, plans: Sequence[Plan]) -> list[list[str]]:
        """Some wordings of each plan, which depend on the plan and the seed alone."""
        return [self._candidates(self.schema.resolve(plan)) for plan in plans]

    def _candidates(self, plan: Plan) -> list[str]:
        rng = random.Random(f"{self.seed} {Plan(self.schema.anonymous(plan), plan.breaks)}")
        draws = (_DRAWS_FOR_LENGTH if plan.length else self.draws) * self.can_say(plan)
        texts = dict.fromkeys(self.compose(plan, rng)[1] for _ in range(draws))
        return [fill(text, self.schema.copied(plan)) for text in texts]

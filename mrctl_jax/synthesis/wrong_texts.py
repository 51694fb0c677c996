"""Wrong texts for the verifier to learn from, each with what it should read there."""

import random
from collections.abc import Callable, Sequence

from mrctl_jax.data.codec import Codec
from mrctl_jax.data.lessons import Lesson
from mrctl_jax.data.lexicon import Lexicon
from mrctl_jax.data.markers import ASIDE, DENIED, GARBLED, MISCAST
from mrctl_jax.data.words import SENTENCE_ENDS, lower, tokenize
from mrctl_jax.plan import ACT, Fact, Templates
from mrctl_jax.plan.english import NEGATIONS, negations_of, placeholder
from mrctl_jax.synthesis.tagged import (
    Source,
    Tagged,
    TaggedCorpus,
    Word,
    ends,
    lower_words,
    marked,
    read,
    tag,
)

_UNKNOWN = "\ufffd"  # in no vocabulary
_OPPOSITES = {"yes": "no", "no": "yes"}
_REACH = 4  # a negated verb stands at most this many words before its fact
_USUAL = 1 / 2000  # a negation in this share of the texts is a way to state some other value
_BROKEN = 3  # a text with this many runs that the corpus lacks is garbled
_NEW_SENTENCE = ("It", "It", "It also", "However , it", "This place", "But it", "Also , it")
_NEW_CLAUSE = ("and", "and", ", and", "but", ", but it", "and it", ", which", "that", "and also")


class Spoiler:
    """Spoils right texts. Each way is a method, which gives None for a text that it cannot spoil.

    Some ways leave a text that is right for another plan, so that the verifier learns to read what
    was changed, and not that something was.
    """

    def __init__(
        self,
        codec: Codec,
        lexicon: Lexicon,
        templates: Templates,
        lessons: Sequence[Lesson],
        rng: random.Random,
    ) -> None:
        self._codec, self._lexicon, self._templates, self._rng = codec, lexicon, templates, rng
        self._facts = [fact for fact in codec.fact_ids if fact.attribute != ACT and fact.value]
        self._corpus = TaggedCorpus(lexicon, lessons)
        counts = self._corpus.words
        rare = (w for w in lower(codec.words) if 0 < counts[w] < len(lessons) / 1000)
        self._rare = [_UNKNOWN, *(w for w in rare if w not in lexicon.cues and w.isalpha())]
        clauses = (self._clause(fact) for fact in self._facts for _ in range(8))
        self._verbs = {"is", "are", "has", *(clause[0] for clause in clauses)}
        self._ways: dict[Callable[[Source], Tagged | None], float] = {
            self._extended: 9,
            self._reworded: 14,
            self._contradicted: 26,
            self._listed: 5,
            self._negated: 18,
            self._denied: 8,
            self._with_aside: 12,
            self._unreadable: 6,
            self._miscast: 6,
            self._swapped: 7,
            self._cut: 12,
            self._misplaced: 2,
            self._blurred: 4,
            self._scrambled: 4,
            self._unstopped: 3,
        }

    def spoil(self, count: int) -> list[Lesson]:
        """About `count` lessons: those too long for the codec are dropped."""
        made, codec = [], self._codec
        for way in self._rng.choices(list(self._ways), list(self._ways.values()), k=count):
            sources = (
                self._rng.choice(self._corpus.sources)
                for _ in range(8 * bool(self._corpus.sources))
            )
            tries = (read(text, source.act) for source in sources if (text := way(source)))
            lesson = next(tries, None)
            if lesson and codec.fits(lesson.plan) and len(lesson.words) <= codec.max_words:
                made.append(lesson)
        return made

    # Parts

    def _is_copied(self, fact: Fact) -> bool:
        return self._codec.schema[fact.attribute].copies(fact.value)

    def _names(self, source: Source) -> list[str]:
        copied = (fact.attribute for fact in source.spans if self._is_copied(fact))
        return [name for name in copied if self._codec.schema[name].copied]

    def _split(self, phrase: str, fact: Fact) -> list[str]:
        before, slot, after = phrase.partition(placeholder(fact.attribute))
        return [*tokenize(before), *[slot] * bool(slot), *tokenize(after)]

    def _clause(self, fact: Fact) -> list[str]:
        clauses = self._templates.wording(fact, self._is_copied(fact)).clause
        return self._split(self._rng.choice(clauses), fact)

    def _unknown_words(self, most: int) -> list[str]:
        """An unknown word, among others that are unknown or rare."""
        rng = self._rng
        others = (
            rng.choice([_UNKNOWN, rng.choice(self._rare)]) for _ in range(rng.randrange(most))
        )
        words = [_UNKNOWN, *others]
        return rng.sample(words, len(words))

    def _with_clause(self, text: Tagged, clause: Tagged) -> Tagged:
        """Adds a verb phrase: after the opening word, at a sentence's end, or as a sentence."""
        rng, end = self._rng, self._rng.choice(ends(text))
        chance = rng.random()
        if chance < 0.25 and text[0].says and text[1].word in self._verbs:
            around = rng.choice([((), ("and",)), ((), ("but",)), ((",", "which"), (",",))])
            return [text[0], *tag(around[0]), *clause, *tag(around[1]), *text[1:]]
        if chance < 0.4 and clause[0].word == "is" and len(clause) > 2:
            bare = [clause[1]._replace(says=clause[0].says), *clause[2:]]
            return [*text[:end], *[Word(",")] * rng.randint(0, 1), *bare, *text[end:]]
        if chance < 0.65:
            return [*text[:end], *tag(rng.choice(_NEW_CLAUSE).split()), *clause, *text[end:]]
        sentence = [*tag(rng.choice(_NEW_SENTENCE).split()), *clause, Word(".")]
        return [*text[: end + 1], *sentence, *text[end + 1 :]]

    def _with_fact(self, source: Source, facts: Sequence[Fact]) -> Tagged | None:
        """Adds one of `facts` as a sentence of the corpus, an adjective, a modifier or a clause."""
        subject = self._codec.schema.subject
        facts = [fact for fact in facts if fact.attribute != subject]
        if not facts:
            return None
        rng, text, fact = self._rng, source.text, self._rng.choice(facts)
        wording, chance = self._templates.wording(fact, self._is_copied(fact)), rng.random()
        end = rng.choice([*ends(text), len(text) - 1])
        if chance < 0.55 and self._corpus.sentences[fact]:
            return [*text[: end + 1], *rng.choice(self._corpus.sentences[fact]), *text[end + 1 :]]
        articles = [i + 1 for i, w in enumerate(text[:-1]) if w.word in ("a", "an")]
        nouns = [s.start for f, s in source.spans.items() if self._templates.wording(f).noun]
        if chance < 0.65 and wording.adjective and (places := [i for i in nouns if i in articles]):
            words = tag(self._split(rng.choice(wording.adjective), fact), fact)
            return [*text[: places[0]], *words, *text[places[0] :]]
        if chance < 0.75 and (phrases := wording.modifier or wording.location):
            return [*text[:end], *tag(self._split(rng.choice(phrases), fact), fact), *text[end:]]
        return self._with_clause(text, tag(self._clause(fact), fact))

    def _denial_of(self, fact: Fact) -> tuple[Fact, ...]:
        opposite = Fact(fact.attribute, _OPPOSITES.get(fact.value, ""))
        return (opposite,) if opposite in self._codec.fact_ids else (DENIED, fact)

    # Ways

    def _extended(self, source: Source) -> Tagged | None:
        said = {fact.attribute for fact in source.spans}
        return self._with_fact(source, [f for f in self._facts if f.attribute not in said])

    def _reworded(self, source: Source) -> Tagged | None:
        """Puts another text's words for an attribute in place of this one's."""
        text, other = source.text, self._rng.choice(self._corpus.sources)
        fact, span = self._rng.choice(list(source.spans.items()))
        others = [s for f, s in other.spans.items() if f.attribute == fact.attribute]
        if not others or other.text[others[0]] == text[span]:
            return None
        changed = [*text[: span.start], *other.text[others[0]], *text[span.stop :]]
        return changed * (
            self._corpus.strangeness(changed) - self._corpus.strangeness(text) < _BROKEN
        )

    def _contradicted(self, source: Source) -> Tagged | None:
        said = {fact.attribute for fact in source.spans}
        others = [f for f in self._facts if f.attribute in said and f not in source.spans]
        return self._with_fact(source, others)

    def _listed(self, source: Source) -> Tagged | None:
        """As in "French and Thai food"."""
        rng, text, fact = self._rng, source.text, self._rng.choice(list(source.spans))
        attribute = self._codec.schema[fact.attribute]
        quoted = self._lexicon.quoted(fact, lower_words(text))
        if not (attribute.open or attribute.copied) or attribute.required or len(quoted) != 1:
            return None
        values = [value for value in attribute.values if value not in (fact.value, "")]
        value = rng.choice([*values, *[attribute.stand_in] * (1 + len(values) // 2)])
        unknown = self._unknown_words(3 if attribute.copied else 1)
        words = tag(
            unknown if attribute.copies(value) else tokenize(value), Fact(fact.attribute, value)
        )
        link, span = tag(rng.choice(["and", "and", "or", "as well as"]).split()), quoted[0]
        if rng.random() < 0.3 and span.start == source.spans[fact].start:
            return [*text[: span.start], *words, *link, *text[span.start :]]
        return [*text[: span.stop], *link, *words, *text[span.stop :]]

    def _negated(self, source: Source) -> Tagged | None:
        """Negates the verb before a fact, or the fact itself."""
        rng, text = self._rng, list(source.text)
        fact, span = rng.choice(list(source.spans.items()))
        start = span.start
        while start > max(0, span.start - _REACH) and not (
            text[start - 1].says or text[start - 1].word in SENTENCE_ENDS
        ):
            start -= 1
        negated = [i for i in range(start, span.stop) if text[i].word.lower() in NEGATIONS]
        if negated and text[negated[0] - 1].word.lower() not in ("a", "an"):  # "a non-smoking"
            return None
        text[span.start] = Word(text[span.start].word)
        verbs = [i for i in range(start, span.start + 1) if text[i].word in self._verbs]
        if verbs and rng.random() < 0.85:
            place, words = verbs[-1], rng.choice(negations_of(text[verbs[-1]].word)).split()
        elif not self._is_copied(fact):
            place, words = (
                span.start,
                [rng.choice(["not", "non", "no", "without"]), text[span.start].word],
            )
        else:
            return None
        text[place : place + 1] = tag(words, *self._denial_of(fact))
        # The corpus may say "not expensive" for "cheap".
        end = span.stop + len(words) - 1
        said = [word for word, _ in text[place:end]]
        first = next(i for i, word in enumerate(said) if word in NEGATIONS)
        is_denial = DENIED in text[place].says
        count = self._corpus.runs[lower(said[first : first + 3])]
        usual = span.start <= place + 1 and count > _USUAL * len(self._corpus.sources)
        return None if is_denial and usual else text

    def _denied(self, source: Source) -> Tagged | None:
        """Adds a clause that denies a fact, whether the text has that fact or not."""
        fact = self._rng.choice(self._facts)
        denials = self._templates.wording(fact, self._is_copied(fact)).denial
        if not denials:
            return None
        clause = self._split(self._rng.choice(denials), fact)
        return self._with_clause(source.text, tag(clause, *self._denial_of(fact)))

    def _with_aside(self, source: Source) -> Tagged | None:
        """Adds a claim outside the schema, half of the time with some words unknown."""
        rng, asides = self._rng, self._templates.asides
        verb, *rest = tokenize(rng.choice(asides)) if asides else ["has", _UNKNOWN]
        is_sentence, end = verb[0].isupper(), rng.choice(ends(source.text))
        if rng.random() < 0.5:
            verb = rng.choice([verb, verb, _UNKNOWN])
            rest[-rng.randint(1, 2) :] = self._unknown_words(3)
        if is_sentence:
            sentence = tag([verb, *rest, "."], ASIDE)
            return [*source.text[: end + 1], *sentence, *source.text[end + 1 :]]
        if verb == "has" and rng.random() < 0.4:
            return [*source.text[:end], *tag(["with", *rest], ASIDE), *source.text[end:]]
        return self._with_clause(source.text, tag([verb, *rest], ASIDE))

    def _unreadable(self, source: Source) -> Tagged | None:
        """Puts unknown words for a value that could be any."""
        text, fact = source.text, self._rng.choice(list(source.spans))
        attribute = self._codec.schema[fact.attribute]
        quoted = self._lexicon.quoted(fact, lower_words(text))
        if not (attribute.open or attribute.copied) or len(quoted) != 1:
            return None
        words = self._unknown_words(3 if attribute.copied else 1)
        text = [Word(word, tuple(f for f in says if f != fact)) for word, says in text]
        text[quoted[0]] = tag(words, Fact(attribute.name, attribute.stand_in))
        return text

    def _with_value(self, source: Source, word: str, *says: Fact) -> Tagged | None:
        """Puts `word` for the word that tells a fact's value from the others of its attribute."""
        text, fact = source.text, self._rng.choice(list(source.spans))
        attribute, own = self._codec.schema[fact.attribute], self._lexicon.own_words(fact)
        span = source.spans[fact]
        places = [
            i
            for i in range(span.start, span.stop)
            if text[i].word.lower() in own and (len(own) == 1 or not text[i].word.isalpha())
        ]
        if not places or attribute.copied or (attribute.open and word == _UNKNOWN):
            return None
        text = [Word(w, says if fact in facts else facts) for w, facts in text]
        place = self._rng.choice(places)
        text[place] = text[place]._replace(word=word)
        return text

    def _blurred(self, source: Source) -> Tagged | None:
        """A value outside the schema, as in "a rating of 7 out of 5"."""
        return self._with_value(source, _UNKNOWN, ASIDE)

    def _misplaced(self, source: Source) -> Tagged | None:
        """A name in a value's place, as in "its rating is <name>"."""
        names = self._names(source)
        text = self._with_value(source, placeholder(self._rng.choice(names))) if names else None
        return text and marked(text, GARBLED)

    def _miscast(self, source: Source) -> Tagged | None:
        names = self._names(source)
        if len(names) < 2:
            return None
        a, b = map(placeholder, self._rng.sample(names, 2))
        text = [Word({a: b, b: a}.get(word, word), says) for word, says in source.text]
        return marked(text, MISCAST)

    def _swapped(self, source: Source) -> Tagged | None:
        if len(source.spans) < 2:
            return None
        text, spans = list(source.text), self._rng.sample(list(source.spans.values()), 2)
        first, second = sorted(spans, key=lambda span: span.start)
        if first.stop > second.start or all(
            len(text[s]) == 1 and "<" in text[s][0].word for s in spans
        ):
            return None
        text[second], text[first] = source.text[first], source.text[second]
        strangeness = self._corpus.strangeness(text) - self._corpus.strangeness(source.text)
        return marked(text, GARBLED) if strangeness >= _BROKEN else text * (strangeness < 2)

    def _cut(self, source: Source) -> Tagged | None:
        """Stops early, often after the last fact, at a place where texts seldom end."""
        rng, last = self._rng, max(span.start for span in source.spans.values())
        earliest = rng.choice([2, last + 1])
        if earliest > len(source.text) - 2:
            return None
        text = source.text[: rng.randint(earliest, len(source.text) - 2)]
        ending = lower((text[-2].word, text[-1].word)) if len(text) > 1 else ()
        share = self._corpus.runs[(*ending, ".")] / max(1, self._corpus.runs[ending])
        # Someone who ended one sentence with a full stop would have ended the next with one.
        if not ending or ending[-1] in SENTENCE_ENDS or share > (0.85 if ends(text) else 0.2):
            return None
        return marked(text + [Word(".")] * (not share and rng.random() < 0.3), GARBLED)

    def _scrambled(self, source: Source) -> Tagged | None:
        """Shuffles a few words, or says them twice."""
        rng, text = self._rng, list(source.text)
        start = rng.randrange(len(text))
        window = slice(start, min(start + rng.randint(4, 10), len(text) - 1))
        if len(words := text[window]) < 4:
            return None
        again = tag([word for word, _ in words[:3]]) * rng.randint(1, 3)
        text[window] = rng.choice([rng.sample(words, len(words)), words[:3] + again + words[3:]])
        return marked(text, GARBLED) if self._corpus.strangeness(text) >= _BROKEN else None

    def _unstopped(self, source: Source) -> Tagged | None:
        """People often leave out the last full stop."""
        return source.text[:-1]

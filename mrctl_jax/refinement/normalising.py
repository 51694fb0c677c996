"""Spacing, quotation marks and articles, and the spelling of quoted values."""

import re

from mrctl_jax.data.survey import Survey
from mrctl_jax.data.words import clean
from mrctl_jax.plan import Example
from mrctl_jax.plan.english import indefinite_article

_SLOT = "\ue000"  # stands for a quoted value, which no rule may touch
_RULES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        ("[\u2018\u2019`\u00b4]", "'"),
        ("[\u201c\u201d]", '"'),
        (r" (?=[,;:!?]|\.(?!\w))", ""),
        (r"(?<=[^\W\d]),(?=\w)|,,+ ?", ", "),
        (r"(?<=[a-z]{2})\.(?=[A-Z][a-z])|(?<!\.)\.\.(?!\.) ?", ". "),
        (r"(?i)\b(the|an?) \1\b", r"\1"),
        (rf"(?<=[\w{_SLOT}]),?$", "."),
    )
]
_ARTICLE = re.compile(r"\b(a|(?:^|(?<=[.!?] ))A)n?(?= (\w+))")


def _article(match: re.Match[str]) -> str:
    """That before a word in capitals or a number is left to the writer."""
    plain = match[2][1:].islower()
    return match[1] + indefinite_article(match[2])[1:] if plain else match[0]


def normalise(example: Example, survey: Survey) -> str:
    """The example's text, tidied, with each open value spelt as its plan has it."""
    text = clean(example.text.replace(_SLOT, ""))
    quotes = survey.quotes(Example(example.plan, text))[0]
    values = {span: fact.value for fact, spans in quotes.items() for span in spans}
    kept = []
    for span in sorted(values, key=lambda span: -span.start):
        said, after = text[span.start : span.stop], text[span.stop :]
        is_plural = said.lower().endswith("s") and not values[span].lower().endswith("s")
        kept.append(said if is_plural else values[span])
        text = f"{text[: span.start]}{_SLOT}{' ' * after[:1].isalpha()}{after}"
    for pattern, replacement in _RULES:
        text = pattern.sub(replacement, text)
    text = re.sub(_SLOT, lambda _: kept.pop(), _ARTICLE.sub(_article, text.strip()))
    return re.sub(r"(?<=[^.]\.)\.$", "", text)

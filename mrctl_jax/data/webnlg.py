"""WebNLG's XML (Gardent et al., 2017), as released or as enriched with plans."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from mrctl_jax.data.rdf import triple_of
from mrctl_jax.errors import InputError
from mrctl_jax.plan import Plan, Triple


def parse_triple(line: str) -> Triple:
    """Reads `subject | predicate | object`."""
    parts = [part.strip() for part in line.split(" | " if line.count(" | ") > 1 else "|", 2)]
    if len(parts) != 3 or not all(parts):
        raise InputError(f"{line[:80]!r} is not subject | predicate | object")
    return triple_of(*parts)


def _labelled(lex: ElementTree.Element, given: Plan) -> Plan:
    """The plan of an enriched text, if it has each of the entry's triples once."""
    sentences = [
        said
        for sentence in lex.iterfind("sortedtripleset/sentence")
        if (said := [parse_triple(triple.text or "") for triple in sentence])
    ]
    facts = tuple(itertools.chain(*sentences))
    if len(facts) != len(given.facts) or set(facts) != set(given.facts):
        return given
    return Plan(facts, tuple(itertools.accumulate(map(len, sentences))))


def entries(content: bytes, path: str | Path) -> Iterator[tuple[Plan, list[tuple[Plan, str]]]]:
    """Each entry's triples, and its texts. A text's plan has breaks if its order is labelled."""
    try:
        found = list(ElementTree.fromstring(content).iter("entry"))
        for entry in found:
            lines = (triple.text or "" for triple in entry.iterfind("modifiedtripleset/mtriple"))
            given = Plan(tuple(map(parse_triple, lines)))
            texts = [(lex, lex.findtext("text") or lex.text or "") for lex in entry.iterfind("lex")]
            yield given, [(_labelled(lex, given), t.strip()) for lex, t in texts if t.strip()]
    except (ElementTree.ParseError, InputError) as error:
        raise InputError(f"{path} is not WebNLG XML: {error}") from error
    if not found:
        raise InputError(f"{path} is not WebNLG XML: it has no entry")

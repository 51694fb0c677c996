"""Triples as RDF tools write them, with their resources called by their local names."""

import re
from urllib.parse import unquote

from mrctl_jax.plan import Triple
from mrctl_jax.plan.english import attribute_words
from mrctl_jax.plan.notation import as_attribute

_IRI = re.compile(r"<?(?P<space>https?://[^\s<>]+[/#])(?P<name>[^\s<>/#]+)>?")
_PREFIXED = re.compile(r"(?P<space>[a-z][a-z0-9]*:)(?P<name>[^\s:/][^\s:]*)")
_BRACKETED = re.compile(r"<\w+:\S+>")
_PAGE = re.compile(r"\b(?:home|web)?(?:page|site|url|link)s?\b", re.IGNORECASE)


def _resource(term: str) -> re.Match[str] | None:
    return _IRI.fullmatch(term) or _PREFIXED.fullmatch(term)


def _is_name(value: re.Match[str], subject: re.Match[str] | None, predicate: str) -> bool:
    """Whether an object stands for a thing, where it might be an address to be quoted."""
    is_kin = subject is not None and value["space"] == subject["space"]
    return predicate == "type" or (is_kin and not _PAGE.search(attribute_words(predicate)))


def triple_of(subject: str, predicate: str, value: str) -> Triple:
    """Names are shortened only where the predicate is an IRI or has a prefix.

    >>> print(triple_of("<http://x.org/Ann>", "ex:home", "http://x.org/Krak%C3%B3w"))
    [Ann] home[Kraków]
    >>> print(triple_of("ex:Ann", "foaf:homepage", "<http://x.org/ann>"))
    [Ann] homepage[http://x.org/ann]
    """
    if relation := _resource(predicate):
        about, named, predicate = _resource(subject), _resource(value), unquote(relation["name"])
        subject = unquote(about["name"]) if about else subject
        if named and _is_name(named, about, predicate):
            value = unquote(named["name"])
        elif _BRACKETED.fullmatch(value):
            value = value[1:-1]
    return Triple(subject, as_attribute(predicate), value)

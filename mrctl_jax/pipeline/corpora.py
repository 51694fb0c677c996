"""The corpus of a run: as it was published, or refined and labelled."""

import collections
import functools
import json
import logging
from pathlib import Path
from typing import Any, NamedTuple

from mrctl_jax import processes
from mrctl_jax.data.corpus import DataSettings, load_corpus
from mrctl_jax.data.sources import Corpus
from mrctl_jax.data.tables import read_templates
from mrctl_jax.errors import InputError
from mrctl_jax.files import replacing
from mrctl_jax.plan import Example, Templates
from mrctl_jax.refinement import refine
from mrctl_jax.refinement.clauses import learn_clauses

MAX_FACTS = 20
_log = logging.getLogger(__name__)


class Prepared(NamedTuple):
    """The splits, their templates, and what refining changed."""

    corpus: Corpus
    templates: Templates
    changes: list[dict[str, Any]]

    def write_changes(self, path: Path) -> None:
        """Writes the report of every change, if the corpus was refined."""
        if self.changes:
            with replacing(path) as file:
                file.writelines(json.dumps(c, ensure_ascii=False) + "\n" for c in self.changes)


def _refined(raw: Corpus, data: DataSettings) -> Prepared:
    """The test split keeps its facts and texts as given, and only gets their order."""
    names = [name for name in raw if name != "test" for _ in raw[name]]
    given = [example for name in raw if name != "test" for example in raw[name]]
    _log.info("Refining and labelling %s pairs", f"{len(given):,}")
    refined = refine(given, most_facts=MAX_FACTS, most_words=data.max_words)
    corpus: Corpus = {name: [] for name in raw}
    for i, example in refined.examples.items():
        corpus[names[i]].append(example)
    actions = collections.Counter(change.action for change in refined.changes)
    _log.info("Kept %d%s", len(refined.examples), "".join(f"; {n} {a}" for a, n in actions.items()))
    if empty := [name for name in corpus if name != "test" and not corpus[name]]:
        raise InputError(f"refining left no pair for {empty[0]}: `mrctl refine` shows why")
    test = refined.aligner.survey.itemise(raw["test"])
    for (plan, text), labels in zip(test, refined.aligner.annotate(test), strict=True):
        corpus["test"].append(Example(plan if labels.missing else labels.plan, text))
    train = [
        (e.text, refined.annotations[i]) for i, e in refined.examples.items() if names[i] == "train"
    ]
    templates = learn_clauses(train, refined.aligner.survey.open_ended)
    changes = [
        {"split": names[c.index], "mr": str(given[c.index].plan)} | c.to_json()
        for c in refined.changes
    ]
    return Prepared(corpus, templates, changes)


def prepare(data: DataSettings) -> Prepared:
    """The first process reads the corpus before the others, since that may build it."""
    load = functools.cache(lambda: load_corpus(data))
    own = read_templates(data.templates) if data.templates else None
    processes.on_first(load)
    found = (
        _refined(load(), data) if data.is_own else Prepared(load(), data.shipped_templates(), [])
    )
    return found._replace(templates=own.over(found.templates)) if own else found

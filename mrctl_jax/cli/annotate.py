"""Find the words, the order and the sentence of each fact, for each pair of a file."""

import argparse
from pathlib import Path

from mrctl_jax.cli import options
from mrctl_jax.cli.rows import examples_of
from mrctl_jax.data.export import table_writer
from mrctl_jax.data.tables import read_rows
from mrctl_jax.errors import InputError
from mrctl_jax.files import replacing
from mrctl_jax.plan import Example
from mrctl_jax.plan.annotation import Annotation

_FEW = 200  # pairs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the options of `mrctl annotate`."""
    add = parser.add_argument
    add("--input", metavar="FILE", required=True, help="a table of facts and texts")
    add("--output", metavar="FILE", required=True, help="a table, or with --draw an SVG file")
    add("--examples", metavar="FILE", help="more pairs to learn from, which need no labels")
    add("--method", choices=("words", "attention"), default="words", help="attention is Toyama's")
    add("--draw", type=int, metavar="LINE", help="draw the pair on this line of the input")


def _annotate(examples: list[Example], arguments: argparse.Namespace) -> list[Annotation]:
    from mrctl_jax.verification.aligning import annotate, has_triples

    others = []
    if path := arguments.examples:
        others = list(examples_of(read_rows(path, with_text=True), path)[0].values())
    if arguments.method == "words":
        if len(examples + others) < _FEW and not all(map(has_triples, examples)):
            options.note(f"With under {_FEW} pairs, little more than quoted values can be found")
        return annotate(examples, others)
    if any(map(has_triples, examples + others)):
        raise InputError("the method attention takes no triples")
    from mrctl_jax.refinement.attention import AttentionAligner

    return AttentionAligner(others + examples).annotate(examples)


def run(arguments: argparse.Namespace) -> int:
    """Writes a record for each row. Its `mr` has the facts in the order of its text."""
    options.spare_inputs([arguments.output], [arguments.input, arguments.examples])
    write = table_writer(arguments.output) if arguments.draw is None else None
    rows = read_rows(arguments.input, with_text=True)
    examples, errors = examples_of(rows, arguments.input)
    drawn = [i for i in examples if rows[i].line == arguments.draw]
    if not (write or drawn):
        raise InputError(f"{arguments.input} has no usable pair on line {arguments.draw}")
    labels = dict(zip(examples, _annotate(list(examples.values()), arguments), strict=True))
    if write is None:
        from mrctl_jax.refinement.drawing import draw

        with replacing(Path(arguments.output).expanduser()) as file:
            file.write(draw(examples[drawn[0]].text, labels[drawn[0]]))
        return 0
    write(
        [
            {"mr": row.mr, "text": row.text}
            | ({"error": errors[i]} if i in errors else labels[i].to_json())
            for i, row in enumerate(rows)
        ]
    )
    whole = sum(not found.missing for found in labels.values())
    options.note(f"Every fact was found in {whole:,} of {len(rows):,} texts")
    return int(bool(errors))

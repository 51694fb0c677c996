"""Tidy a noisy corpus, correct or drop its unfaithful pairs, and report every change."""

import argparse
import collections
from pathlib import Path

from mrctl_jax.cli import options
from mrctl_jax.cli.rows import examples_of
from mrctl_jax.data.export import table_writer
from mrctl_jax.data.tables import read_rows


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the options of `mrctl refine`."""
    add = parser.add_argument
    add("--input", metavar="FILE", required=True, help="a table of facts and texts")
    add("--output", metavar="FILE", required=True, help="a table for the pairs that are kept")
    add(
        "--report",
        metavar="FILE",
        help="a table for the changes (the output's name, with -changes)",
    )


def run(arguments: argparse.Namespace) -> int:
    """Writes the pairs and the report, and prints how many changes of each kind there were."""
    from mrctl_jax.refinement import refine

    output = Path(arguments.output)
    report = arguments.report or output.with_name(f"{output.stem}-changes{output.suffix}")
    write_pairs, write_changes = table_writer(output), table_writer(report)
    options.spare_inputs([output, report], [arguments.input])
    rows = read_rows(arguments.input, with_text=True)
    examples, errors = examples_of(rows, arguments.input)
    refined, kept = refine(list(examples.values())), [rows[i] for i in examples]
    changes = [(kept[change.index], change.to_json()) for change in refined.changes]
    changes += [
        (rows[i], {"action": "dropped", "before": rows[i].text, "reason": e})
        for i, e in errors.items()
    ]
    changes.sort(key=lambda change: change[0].line)
    write_changes([{"line": row.line, "mr": row.mr} | change for row, change in changes])
    write_pairs([{"mr": str(plan), "text": text} for plan, text in refined.examples.values()])
    print(f"kept: {len(refined.examples):,} of {len(rows):,}")
    for action, count in collections.Counter(change["action"] for _, change in changes).items():
        print(f"{action}: {count:,}")
    return int(bool(errors))

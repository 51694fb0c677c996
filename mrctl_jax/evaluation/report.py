"""An evaluation as files, and as text."""

import importlib.resources
import json
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from mrctl_jax.evaluation.accuracy import to_json
from mrctl_jax.evaluation.scores import METRICS
from mrctl_jax.evaluation.suite import Evaluation
from mrctl_jax.files import replacing, write_json

REPORT = "report.json"
_ERRORS = ("texts", "deletions", "insertions", "substitutions", "order")


class Table(NamedTuple):
    """A title, a header and rows, and the rows to plot as bars, if any."""

    title: str
    header: list[str]
    rows: list[list[str]]
    bars: tuple[tuple[str, float], ...] = ()


def percent(share: float | None) -> str:
    """A share as a cell of a table."""
    return "-" if share is None else f"{share:.2%}"


def _words(name: str) -> str:
    return name.replace("_", " ")


def _score_table(report: dict[str, Any]) -> Table:
    rows = []
    for kind, s in report["scores"].items():
        if s:
            scores = ("-" if s[m] is None else f"{s[m]:.4f}" for m in METRICS)
            spans = ("-".join(f"{end:.3f}" for end in s["intervals"].get(m, ())) for m in METRICS)
            rows += [[_words(kind), f"{s['scored']:,}", *scores], ["95% interval", "", *spans]]
    return Table("Scores", ["References", "Scored", *METRICS], rows)


def _fluency_table(found: dict[str, Any]) -> Table:
    row = [f"{found['texts']:,}", f"{found['perplexity']:.2f}", f"{found['PLL']:.2f}"]
    return Table("Fluency", ["Texts", "GPT-2 perplexity", "BERT PLL"], [row])


def _accuracy_table(sets: dict[str, Any]) -> Table:
    rows = [
        [
            _words(name),
            f"{entry['count']:,}",
            *(percent(entry[column]) for column in ("first_try", "verified", "judged")),
            percent(entry["by_judge"] and entry["by_judge"]["slot_error_rate"]),
            percent(entry["copies_in_order"]),
        ]
        for name, entry in sets.items()
    ]
    header = [
        "Plans",
        "Count",
        "First try",
        "Final, verifier",
        "Final, judge",
        "Slot errors, judge",
        "Copies in order",
    ]
    return Table("Facts and order right", header, rows)


def _error_tables(sets: dict[str, Any]) -> list[Table]:
    tables = []
    for name, entry in sets.items():
        for party in ("by_verifier", "by_judge"):
            if entry[party] and not name.startswith("reordered_"):
                counts = entry[party]["errors_by_facts"].items()
                rows = [[str(n), *(f"{row[kind]:,}" for kind in _ERRORS)] for n, row in counts]
                bars = tuple((f"{n} facts", 1 - row["failed"] / row["texts"]) for n, row in counts)
                header = ["Facts", *map(str.capitalize, _ERRORS)]
                tables.append(Table(f"Errors: {name}, {_words(party)}", header, rows, bars))
    return tables


def _verifier_tables(verifier: dict[str, Any]) -> list[Table]:
    right, wrong = verifier["right_texts"], verifier["wrong_texts"].items()
    keys = ("accepted", "values_and_order", "values", "order", "by_judge")
    shares = [percent(right[key]) for key in keys]
    rows = [
        [_words(kind), f"{e['count']:,}", percent(e["rejected"]), percent(e["rejected_by_judge"])]
        for kind, e in wrong
    ]
    bars = tuple((_words(kind), e["rejected"]) for kind, e in wrong if e["count"])
    header = ["Count", "Verifier", "Values and order", "Values", "Order", "Judge"]
    return [
        Table("Right texts accepted", header, [[f"{right['count']:,}", *shares]]),
        Table("Wrong texts rejected", ["Kind", "Count", "Verifier", "Judge"], rows, bars),
    ]


def _tables(report: dict[str, Any]) -> list[Table]:
    checks = report["mrcheck"]
    header = [_words(name).capitalize() for name in checks]
    return [
        _score_table(report),
        *([_fluency_table(report["fluency"])] if "fluency" in report else []),
        _accuracy_table(report["sets"]),
        Table(f"MRcheck: {report['split']}", header, [list(map(percent, checks.values()))]),
        *(_verifier_tables(report["verifier"]) if "verifier" in report else []),
        *_error_tables(report["sets"]),
    ]


def _notes(report: dict[str, Any]) -> list[str]:
    notes = []
    for kind, scores in report["scores"].items():
        if not scores:
            notes.append(f"No text has {_words(kind)} references in this split.")
            continue
        notes += [f"{name} is unavailable: {why}." for name, why in scores["unavailable"].items()]
        if lacking := scores["without_references"]:
            notes.append(
                f"{lacking:,} texts have no {_words(kind)} references, and are not scored."
            )
        notes.append(f"Signature, {_words(kind)}: {scores['signature']}")
    if report["sets"][report["split"]]["judged"] is None:
        notes.append("This domain has no independent judge. Only the copied values were checked.")
    if report["left_out"]:
        notes.append(f"{report['left_out']:,} examples are outside the model's schema or limits.")
    return list(dict.fromkeys(notes))


def as_text(tables: list[Table]) -> str:
    """Tables in aligned columns."""
    blocks = []
    for title, header, rows, _ in tables:
        first, *widths = (max(map(len, column)) for column in zip(header, *rows, strict=True))
        lines = [
            "  ".join([name.ljust(first), *map(str.rjust, cells, widths)])
            for name, *cells in (header, *rows)
        ]
        blocks.append("\n".join([title, *lines]))
    return "\n\n".join(blocks)


def summary(report: dict[str, Any]) -> str:
    """The report's tables and notes, as plain text."""
    return "\n".join([as_text(_tables(report)), "", *_notes(report)])


def write(evaluation: Evaluation, folder: Path) -> None:
    """Writes `outputs/SET.jsonl`, `report.html` and, last, `report.json`."""
    report = evaluation.report
    (folder / REPORT).unlink(missing_ok=True)
    for name, items in evaluation.items.items():
        with replacing(folder / "outputs" / f"{name}.jsonl") as file:
            file.writelines(json.dumps(to_json(item), ensure_ascii=False) + "\n" for item in items)
    source = importlib.resources.files(__package__).joinpath("report.html").read_text("utf-8")
    page = jinja2.Template(
        source, autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined
    )
    with replacing(folder / "report.html") as file:
        file.write(page.render(report=report, tables=_tables(report), notes=_notes(report)))
    write_json(folder / REPORT, report)

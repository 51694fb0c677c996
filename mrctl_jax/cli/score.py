"""Score a system's outputs with BLEU, NIST, METEOR, ROUGE-L and CIDEr."""

import argparse
import json
from typing import Any

from mrctl_jax.cli import options
from mrctl_jax.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the options of `mrctl score`."""
    add = parser.add_argument
    add("--references", metavar="FILE", required=True, help="a table, or blocks of lines")
    add("--outputs", metavar="FILE", required=True, help="a table, or one text to a line")
    add("--baseline", metavar="FILE", help="another system's outputs, for a paired bootstrap")
    add("--samples", type=int, default=1000, metavar="N", help="of the bootstrap (1000)")
    add("--seed", type=int, default=0, metavar="N", help="of the bootstrap (0)")
    options.add_fluency(parser)
    options.add_meteor(parser)
    options.add_format(parser, "json")


def _line(metric: str, report: dict[str, Any]) -> str:
    if report[metric] is None:
        return f"{metric}: unavailable ({report['unavailable'][metric]})"
    line = f"{metric}: {report[metric]:.4f}"
    if against := report.get("comparison", {}).get(metric):
        low, high = against["difference_interval"]
        line += f"  baseline {against['baseline']:.4f}  difference {against['difference']:+.4f}"
        line += f" (95%: {low:+.4f} to {high:+.4f})  p = {against['p_value']:.4f}"
    return line


def run(arguments: argparse.Namespace) -> int:
    """Prints the scores and their signature."""
    from mrctl_jax.evaluation.inputs import pair, read_references
    from mrctl_jax.evaluation.scores import METRICS, compare, score

    references = read_references(arguments.references)
    paired = [pair(path, references) for path in (arguments.outputs, arguments.baseline) if path]
    if len({tuple(places) for _, places in paired}) != 1:
        raise InputError("--outputs and --baseline must have as many outputs for each MR")
    system, *baseline = (
        score(outputs, [references.texts[i] for i in places], with_meteor=arguments.meteor)
        for outputs, places in paired
    )
    report = system.to_json()
    if baseline:
        samples, seed = arguments.samples, arguments.seed
        report["comparison"] = compare(system, baseline[0], samples=samples, seed=seed)
        report["signature"] += f"|bootstrap:{samples},seed:{seed}"
    lines = [_line(metric, report) for metric in METRICS]
    if arguments.fluency is not None:
        from mrctl_jax.evaluation.fluency import fluency

        report["fluency"] = found = fluency(paired[0][0], arguments.fluency)
        lines += [
            f"{name}: {found[name]:.2f} ({found['texts']} texts)" for name in ("perplexity", "PLL")
        ]
    if arguments.format == "json":
        print(json.dumps(report, indent=2))
    else:
        print(*lines, report["signature"], sep="\n")
    return 0

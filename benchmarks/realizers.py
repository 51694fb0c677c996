"""BLEU, lost names and NLI omissions of realizers on WebNLG, with the planner's order."""

import argparse
import collections
import json
import random
import time
from pathlib import Path

from mrctl_jax import Plan
from mrctl_jax.data import webnlg
from mrctl_jax.evaluation.scores import score
from mrctl_jax.generation.open_model import NO_VERIFIER, OpenModel
from mrctl_jax.plan.anchors import Anchors
from mrctl_jax.storage.parts import Parts


def read_inputs(path: Path) -> tuple[list[Plan], list[list[str]]]:
    """The entries of a WebNLG file or folder, each with its references."""
    found = [
        (Plan(tuple(dict.fromkeys(plan.facts))), [text for _, text in pairs])
        for file in (sorted(path.rglob("*.xml")) if path.is_dir() else [path])
        for plan, pairs in webnlg.entries(file.read_bytes(), file)
    ]
    return [plan for plan, texts in found if texts], [texts for _, texts in found if texts]


def measure(model: OpenModel, plans: list[Plan], references: list[list[str]], gated: bool) -> dict:
    """The figures of a model, under NLI or else the check of names alone, and of its templates."""
    began = time.perf_counter()
    results = model.generate_many(plans, order="natural", verifier=None if gated else NO_VERIFIER)
    seconds, texts = time.perf_counter() - began, [result.text for result in results]
    plain = [r.text for r in model.generate_many(plans, order="natural", realizer="templates")]
    verdicts = Anchors(model.statements).verify(plans, texts)
    return {
        "inputs": len(plans),
        "BLEU": score(texts, references, with_meteor=False)["BLEU"],
        "BLEU of its templates": score(plain, references, with_meteor=False)["BLEU"],
        "texts that lack a name": sum(bool(verdict.missing) for verdict in verdicts),
        "methods": collections.Counter(result.method for result in results),
        "seconds": round(seconds),
        "texts": texts,
    }


def doubts(judge: OpenModel, plans: list[Plan], texts: list[str], count: int) -> dict[str, float]:
    """In a fixed sample, the share of facts that NLI misses, and of texts that it finds to add."""
    sample = random.Random(0).sample(range(len(plans)), min(count, len(plans)))
    verdicts = judge.check_many([plans[i] for i in sample], [texts[i] for i in sample])
    facts = sum(len(plans[i].facts) for i in sample)
    return {
        "omissions": sum(len(verdict.missing) for verdict in verdicts) / facts,
        "additions": sum(bool(verdict.added) for verdict in verdicts) / len(sample),
        "rejected": sum(not verdict.ok for verdict in verdicts) / len(sample),
    }


def plot(found: dict[Path, dict], path: Path) -> None:
    """BLEU and omissions against the number of examples, for each way to start T5."""
    from matplotlib.figure import Figure

    series = collections.defaultdict(dict)
    for directory, figures in found.items():
        config = Parts(directory).config
        data, is_fused = config["data"], Path(config["start"]).is_dir()
        place = 0 if data["corpus"] == "wikisplit" else 1 if data["examples"] else 2
        kind = "fusion" if is_fused or not place else "templates, no WikiSplit"
        if config["realizer"] == "fusion":
            series["linearised" if config["linearised"] else kind][place] = figures
    figure = Figure(figsize=(8, 3), layout="constrained")
    titles = {"BLEU": "BLEU", "omissions": "Facts that NLI finds omitted, %"}
    for axes, (key, title) in zip(figure.subplots(1, 2), titles.items(), strict=True):
        for (name, points), marker in zip(series.items(), "o^s", strict=False):
            places = sorted(points)
            axes.plot(places, [100 * points[x][key] for x in places], marker=marker, label=name)
        axes.set(title=title, xlabel="Examples", xticks=range(3), xticklabels=["0", "100", "all"])
    figure.axes[0].legend()
    figure.savefig(path, dpi=110)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", type=Path, help="a WebNLG file or folder, with references")
    parser.add_argument("models", nargs="+", type=Path, help="each gets a file INPUTS.json")
    parser.add_argument("--judge", help="a model whose templates NLI should use, for omissions")
    parser.add_argument("--sample", type=int, default=300, help="of inputs that NLI reads (300)")
    parser.add_argument("--gated", action="store_true", help="generate under NLI, as by default")
    parser.add_argument("--every", type=int, default=1, help="take every nth input")
    parser.add_argument("--plot", type=Path, help="a picture to write; it needs --judge")
    arguments, results = parser.parse_args(), {}
    inputs, texts = (some[:: arguments.every] for some in read_inputs(arguments.inputs))
    judge = arguments.judge and OpenModel(arguments.judge)
    stem = f"{arguments.inputs.stem}-{arguments.every}{'-nli' * arguments.gated}"
    for directory in arguments.models:
        path = directory / f"{stem}.json"
        figures = json.loads(path.read_bytes()) if path.exists() else None
        figures = figures or measure(OpenModel(directory), inputs, texts, arguments.gated)
        if judge and "omissions" not in figures:
            figures |= doubts(judge, inputs, figures["texts"], arguments.sample)
        path.write_text(json.dumps(figures, indent=1, ensure_ascii=False), "utf-8")
        print(directory, {name: x for name, x in figures.items() if name != "texts"}, flush=True)
        results[directory] = figures
    if arguments.plot:
        plot(results, arguments.plot)

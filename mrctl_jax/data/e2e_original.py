"""The original E2E corpus (Novikova, Dušek and Rieser, 2017). Its MRs are not in spoken order."""

import zipfile
from pathlib import Path

from mrctl_jax.data.tables import parse_examples
from mrctl_jax.errors import InputError
from mrctl_jax.plan import Example, Fact, Plan

_FILES = {"train": "trainset.csv", "validation": "devset.csv", "test": "testset_w_refs.csv"}
_AS_REFINED = {
    Fact("priceRange", "high"): Fact("priceRange", "expensive"),
    Fact("food", "Fast food"): Fact("food", "fast food"),
}


def _content(source: Path, name: str) -> bytes:
    if source.is_dir() and (found := sorted(source.rglob(name))):
        return found[0].read_bytes()
    for path in sorted(source.glob("*.zip")) if source.is_dir() else [source]:
        try:
            with zipfile.ZipFile(path) as archive:
                for member in archive.namelist():
                    if Path(member).name == name:
                        return archive.read(member)
        except zipfile.BadZipFile as error:
            raise InputError(f"{path} is not a readable zip archive ({error})") from error
    raise InputError(f"{source} is not the E2E release: it has no {name}")


def read(source: str) -> dict[str, list[Example]]:
    """The splits of the release, from its archive or a folder, spelt as in E2E refined."""
    if not source:
        raise InputError("name a local copy of the original E2E corpus as data.source")
    folder, corpus = Path(source).expanduser(), {}
    for split, name in _FILES.items():
        examples = parse_examples(_content(folder, name), folder / name)
        corpus[split] = [
            Example(Plan(tuple(_AS_REFINED.get(fact, fact) for fact in plan.facts)), text)
            for plan, text in examples
        ]
    return corpus

"""Fetching, checking and reading the publisher's archive."""

import contextlib
import hashlib
import json
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import requests

NAME = "e2e_refined_dataset_v1_0_0.zip"
URL = (
    "https://raw.githubusercontent.com/KSKTYM/E2E-refined-dataset/"
    f"ef2a63476af6d1cc3066c9d644bec3776e14442b/release/{NAME}"
)
GIT_BLOB_ID = "bd041e96f4ea950db4acc34e4e60ac10c9cc3cd2"
FILES = {"train": "e2e_train.json", "validation": "e2e_valid.json", "test": "e2e_test.json"}
SIZES = {"train": 40_560, "validation": 4_489, "test": 4_555}


class ArchiveError(ValueError):
    """The archive is missing, cut off or not the release."""

    def __init__(self, problem: str, place: Path) -> None:
        super().__init__(f"{problem}. Fetch {URL} and save it as {place}")


def download(place: Path) -> None:
    """Saves the archive as `place`, if its bytes are those of the pinned commit."""
    try:
        response = requests.get(URL, timeout=30)
        response.raise_for_status()
    except requests.RequestException as error:
        reason = error.response.status_code if error.response is not None else type(error).__name__
        raise ArchiveError(f"E2E refined could not be downloaded ({reason})", place) from error
    content = response.content
    if hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest() != GIT_BLOB_ID:
        raise ArchiveError("the download of E2E refined is cut off or is another file", place)
    place.parent.mkdir(parents=True, exist_ok=True)
    partial = place.with_suffix(".partial")
    partial.write_bytes(content)
    partial.replace(place)


def _read_file(source: Path, name: str) -> bytes:
    if source.is_dir():
        if unpacked := sorted(source.rglob(name)):
            return unpacked[0].read_bytes()
        source /= NAME
    with zipfile.ZipFile(source) as archive:
        for member in archive.namelist():
            if Path(member).name == name:
                return archive.read(member)
    raise ValueError(f"it has no {name}")


@contextlib.contextmanager
def reading(source: Path, place: Path) -> Iterator[None]:
    """Turns a failure to read `source` into an error that says to put a good copy at `place`."""
    try:
        yield
    except FileNotFoundError as error:
        raise ArchiveError(f"there is no E2E refined archive at {source}", place) from error
    except (ValueError, TypeError, AttributeError, zipfile.BadZipFile, zlib.error) as error:
        raise ArchiveError(f"{source} is cut off or is not E2E refined ({error})", place) from error


def fingerprint(source: Path) -> str:
    """A checksum of the records, however they are packed."""
    digest = hashlib.sha256()
    for name in FILES.values():
        digest.update(_read_file(source, name))
    return digest.hexdigest()


def read(source: Path, split: str) -> list[dict[str, Any]]:
    """The records of a split, from a zip, a folder that holds it, or a folder of its files."""
    records = json.loads(_read_file(source, FILES[split]))
    if len(records) != SIZES[split]:
        raise ValueError(f"{FILES[split]} has {len(records):,} records, not {SIZES[split]:,}")
    if any(record.keys() != {"id", "mr", "txt", "txt_lex"} for record in records):
        raise ValueError(f"{FILES[split]} has records with other fields")
    return records

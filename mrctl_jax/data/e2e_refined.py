"""The E2E refined corpus, read through TFDS."""

import contextlib
import importlib.util
import sys
from pathlib import Path

from mrctl_jax.errors import InputError
from mrctl_jax.plan import Example, Fact, Plan

if not importlib.util.find_spec("tensorflow_datasets"):
    raise InputError(
        "E2E refined is read through tensorflow-datasets, which is not installed: install "
        "mrctl_jax with Python 3.14 on Linux, WSL or an Apple silicon Mac, where it has a build"
    )

import tensorflow_datasets as tfds
from tensorflow_datasets.proto import tf_example_pb2

from tfds_e2e_refined import ATTRIBUTES, ArchiveError, E2eRefined


def prepare(source: str = "", data_dir: str = "") -> E2eRefined:
    """Builds the dataset in `data_dir` unless it is there, from `source` or else a download."""
    builder = E2eRefined(source=source, data_dir=data_dir or None)
    try:
        if (
            source
            and builder.is_prepared()
            and not builder.was_built_from(Path(source).expanduser())
        ):
            raise InputError(
                f"{builder.data_dir} was built from other records than {source}: "
                "remove it, or name another data directory"
            )
        with contextlib.redirect_stdout(sys.stderr):  # TFDS reports its progress with print
            builder.download_and_prepare(
                download_config=tfds.download.DownloadConfig(try_download_gcs=False)
            )
    except ArchiveError as error:
        raise InputError(f"{error}, or name a local copy as the source") from error
    return builder


def _example(record: bytes) -> Example:
    fields = tf_example_pb2.Example.FromString(record).features.feature

    def number(key: str) -> int:
        return fields[key].int64_list.value[0]

    def text(key: str) -> str:
        return fields[key].bytes_list.value[0].decode()

    said = sorted((place, name) for name in ATTRIBUTES if (place := number(f"mr/order/{name}")))
    facts = tuple(Fact(name, text(f"mr/value/{name}")) for _, name in said)
    sentences = [number(f"mr/idx_sen/{name}") for _, name in said]
    breaks = [i for i in range(1, len(facts)) if sentences[i] != sentences[i - 1]]
    return Example(Plan(facts, (*breaks, len(facts))), text("txt"))


def read(source: str = "", data_dir: str = "") -> dict[str, list[Example]]:
    """The published splits."""
    # Reading the few fields that we need from the raw record is ten times faster than decoding all.
    splits = prepare(source, data_dir).as_data_source(
        deserialize_method=tfds.decode.DeserializeMethod.RAW_BYTES
    )
    return {
        str(name): [_example(record) for record in records.__getitems__(range(len(records)))]
        for name, records in splits.items()
    }

"""The TFDS builder."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import tensorflow_datasets as tfds

from tfds_e2e_refined import archive

ATTRIBUTES = (
    "name",
    "eatType",
    "food",
    "priceRange",
    "customer rating",
    "area",
    "familyFriendly",
    "near",
)

_DESCRIPTION = """Restaurant descriptions with their meaning representations: the E2E corpus of
Novikova, Dušek and Rieser, corrected by Toyama, Sudoh and Nakamura, who also labelled the order and
the sentence of each fact. Fields that end in `_lex` are delexicalised. An attribute that a text
does not mention has the value "" and the order 0."""

_CITATION = r"""@article{toyama2022e2e,
  author = {Toyama, Keisuke and Sudoh, Katsuhito and Nakamura, Satoshi},
  title = {{E2E} Refined Dataset},
  journal = {arXiv:2211.00513},
  year = {2022},
}
@inproceedings{novikova2017e2e,
  author = {Novikova, Jekaterina and Du{\v{s}}ek, Ond{\v{r}}ej and Rieser, Verena},
  title = {The {E2E} Dataset: New Challenges for End-to-End Generation},
  booktitle = {Proceedings of SIGDIAL},
  year = {2017},
}"""


class E2eRefined(tfds.core.GeneratorBasedBuilder):
    """E2E refined 1.0.0, stored as ArrayRecord files, which need no TensorFlow.

    Args:
        source: A local zip or folder. Without one, the archive is taken from TFDS's folder of
            manual downloads, and downloaded into it if it is not there.
        **kwargs: As for any `DatasetBuilder`.
    """

    VERSION = tfds.core.Version("1.0.0")
    RELEASE_NOTES: ClassVar = {"1.0.0": "The publisher's release 1.0.0."}

    def __init__(self, *, source: str | Path | None = None, **kwargs: Any) -> None:
        self._source = Path(source).expanduser() if source else None
        super().__init__(**kwargs | {"file_format": kwargs.get("file_format") or "array_record"})

    def _info(self) -> tfds.core.DatasetInfo:
        texts = {name: tfds.features.Text() for name in ATTRIBUTES}
        numbers = dict.fromkeys(ATTRIBUTES, np.int32)
        mr = {"value": texts, "value_lex": texts, "order": numbers, "idx_sen": numbers}
        features = {
            "id": np.int32,
            "mr": mr | {"num_sen": np.int32},
            "txt": tfds.features.Text(),
            "txt_lex": tfds.features.Text(),
        }
        return tfds.core.DatasetInfo(
            builder=self,
            description=_DESCRIPTION,
            features=tfds.features.FeaturesDict(features),
            homepage="https://github.com/KSKTYM/E2E-refined-dataset",
            citation=_CITATION,
            license="CC BY-SA 4.0",
            disable_shuffling=True,
            metadata=tfds.core.MetadataDict(),
        )

    @property
    def _place(self) -> Path:
        return Path(self.data_dir_root, "downloads", "manual", archive.NAME)

    def was_built_from(self, source: Path) -> bool:
        """Whether the prepared dataset has the same records as `source`."""
        with archive.reading(source, self._place):
            return archive.fingerprint(source) == self.info.metadata["source"]

    def _split_generators(self, dl_manager: tfds.download.DownloadManager) -> dict[str, Any]:
        if self._source is None and not self._place.exists():
            archive.download(self._place)
        source = self._source or self._place
        with archive.reading(source, self._place):
            self.info.metadata["source"] = archive.fingerprint(source)
            splits = {split: archive.read(source, split) for split in archive.FILES}
        return {split: self._generate_examples(records) for split, records in splits.items()}

    def _generate_examples(self, records: list[dict[str, Any]]) -> Iterator[tuple[int, dict]]:
        yield from enumerate(records)

"""The E2E refined dataset for TensorFlow Datasets. Importing this registers `e2e_refined`."""

from tfds_e2e_refined.archive import ArchiveError
from tfds_e2e_refined.builder import ATTRIBUTES, E2eRefined

__all__ = ["ATTRIBUTES", "ArchiveError", "E2eRefined"]

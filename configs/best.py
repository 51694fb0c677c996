"""The best scores: the shipped model's config, with each text chosen by consensus of its samples.

    mrctl train --config best --workdir runs/best

docs/reproducing.md has its scores. A workdir of `compact` becomes this with no more training.
"""

from ml_collections import ConfigDict
from mrctl_jax.configs import compact


def get_config() -> ConfigDict:
    """What differs from `compact`."""
    config = compact.get_config()
    config.consensus = 128
    return config

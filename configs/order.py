"""Order in the encoder, without augmentation (Toyama, section 4.4.4).

    mrctl train --config order --workdir runs/order

docs/reproducing.md has its scores.
"""

from ml_collections import ConfigDict
from mrctl_jax.configs import paper


def get_config() -> ConfigDict:
    """What differs from `paper`."""
    config = paper.get_config()
    config.stages = ("verifier", "generator", "evaluate")
    return config

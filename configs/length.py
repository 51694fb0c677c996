"""Order and length (Toyama, section 5.2.1).

    mrctl train --config length --workdir runs/length

docs/reproducing.md has its scores.
"""

from ml_collections import ConfigDict
from mrctl_jax.configs import order


def get_config() -> ConfigDict:
    """What differs from `order`."""
    config = order.get_config()
    config.controls = ("length",)
    return config

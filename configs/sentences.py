"""Order, and the number of sentences and their breaks (Toyama, section 5.2.1).

    mrctl train --config sentences --workdir runs/sentences

docs/reproducing.md has its scores.
"""

from ml_collections import ConfigDict
from mrctl_jax.configs import order


def get_config() -> ConfigDict:
    """What differs from `order`."""
    config = order.get_config()
    config.controls = ("sentences",)
    return config

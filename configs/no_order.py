"""A generator and a verifier that know nothing of order (Toyama, section 4.4.3).

    mrctl train --config no_order --workdir runs/no_order

docs/reproducing.md has its scores.
"""

from ml_collections import ConfigDict
from mrctl_jax.configs import order


def get_config() -> ConfigDict:
    """What differs from `order`."""
    config = order.get_config()
    config.order = "none"
    return config

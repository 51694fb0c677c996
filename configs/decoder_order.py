"""Order in the decoder (Toyama, section 4.4.5).

    mrctl train --config decoder_order --workdir runs/decoder_order

docs/reproducing.md has its scores.
"""

from ml_collections import ConfigDict
from mrctl_jax.configs import order


def get_config() -> ConfigDict:
    """What differs from `order`."""
    config = order.get_config()
    config.order = "decoder"
    return config

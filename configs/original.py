"""No order, on the original E2E corpus in place of the refined one (Toyama, section 3.6).

    mrctl train --config original --workdir runs/original --config.data.source=ZIP_OR_DIR

docs/reproducing.md has its scores.
"""

from ml_collections import ConfigDict
from mrctl_jax.configs import no_order


def get_config() -> ConfigDict:
    """What differs from `no_order`."""
    config = no_order.get_config()
    config.stages = ("verifier", "generator")
    config.data.corpus = "e2e_original"
    return config

"""ViGGO: video games, with dialogue acts, lists and empty values (Juraska et al., 2019).

    mrctl train --config viggo --workdir runs/viggo --config.data.source=DIR

docs/own-data.md has its run time and scores.
"""

from ml_collections import ConfigDict
from mrctl_jax.configs import own


def get_config() -> ConfigDict:
    """What differs from `own`."""
    config = own.get_config()
    config.data.judge = "viggo"
    return config

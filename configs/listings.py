"""2,000 synthetic property listings, tested on numbers and addresses that training never had.

    mrctl train --config listings --workdir runs/listings

docs/own-data.md has its run time and scores.
"""

from ml_collections import ConfigDict
from mrctl_jax.configs import own


def get_config() -> ConfigDict:
    """What differs from `own`."""
    config = own.get_config()
    config.data.update(corpus="listings", size=2000, judge="listings", composed=500, wrong=10_000)
    config.generator.train.epochs = 8
    return config

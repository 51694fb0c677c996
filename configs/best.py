"""The best scores: the paper config, with each text chosen by the consensus of its samples.

    mrctl train --config best --workdir runs/best

docs/reproducing.md has its run time and scores.
"""

from ml_collections import ConfigDict
from mrctl_jax.configs import paper


def get_config() -> ConfigDict:
    """What differs from `paper`."""
    config = paper.get_config()
    config.consensus = 128
    config.data.development = True
    config.verifier.train.epochs, config.verifier.retrain_epochs = 5, 1
    config.generator.train.epochs, config.generator.retrain_epochs = 7, 2
    return config

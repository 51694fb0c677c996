"""ViGGO: video games, with dialogue acts, lists and empty values (Juraska et al., 2019).

    mrctl train --config viggo --workdir runs/viggo --config.data.source=DIR

docs/own-data.md has its run time and scores.
"""

from ml_collections import ConfigDict
from mrctl_jax.configs import own

from mrctl_jax import SHIPPED


def get_config() -> ConfigDict:
    """What differs from `own`."""
    config = own.get_config()
    config.update(start=str(SHIPPED), consensus=64)  # what it knows of English carries over
    config.data.update(judge="viggo", composed=600)
    config.generator.model.dropout, config.generator.retrain_epochs = 0.15, 0
    config.generator.train.epochs, config.verifier.train.epochs = 10, 3
    return config

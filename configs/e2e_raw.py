"""The original E2E corpus, with none of E2E refined's labels, corrections or templates.

    mrctl train --config e2e_raw --workdir runs/e2e_raw --config.data.source=ZIP_OR_DIR

docs/own-data.md has its run time and scores.
"""

from ml_collections import ConfigDict
from mrctl_jax.configs import own


def get_config() -> ConfigDict:
    """What differs from `own`."""
    config = own.get_config()
    config.data.update(judge="e2e", min_count=5, composed=3000, wrong=60_000)
    config.verifier.train.update(epochs=1, batch_size=256)
    config.generator.train.update(epochs=2, batch_size=256)
    config.generator.retrain_epochs = 0
    return config

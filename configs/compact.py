"""Small models for E2E refined that train in minutes. It holds out the development set.

    mrctl train --config compact --workdir runs/compact

docs/results.md has its run time and scores.
"""

from ml_collections import ConfigDict
from mrctl_jax.configs import paper


def get_config() -> ConfigDict:
    """The paper config at half the width, with fewer layers, one key-value head and phrases."""
    config = paper.get_config()
    config.data.update(development=True, min_count=5, phrases=100)
    for role in (config.verifier, config.generator):
        role.model.update(width=128, hidden=256, heads=4, kv_heads=1, encoder_layers=2)
        role.train.update(learning_rate=2e-3, epochs=7, shapes=4)
        role.retrain_epochs = 3
    config.generator.model.decoder_layers = 2
    config.verifier.model.decoder_layers = 1
    return config

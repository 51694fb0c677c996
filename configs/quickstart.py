"""The whole loop on a small synthetic corpus of walking trails. It needs no download.

    mrctl train --config quickstart --workdir runs/quickstart

docs/results.md has its run time.
"""

from ml_collections import ConfigDict
from mrctl_jax.configs import paper


def get_config() -> ConfigDict:
    """The paper config, made small."""
    config = paper.get_config()
    config.data.update(corpus="synthetic", min_count=1, aliases=())
    for role in (config.verifier, config.generator):
        role.model.update(
            width=64,
            hidden=128,
            heads=4,
            kv_heads=4,
            encoder_layers=1,
            decoder_layers=2,
            dropout=0.0,
        )
        role.train.update(learning_rate=3e-3, batch_size=32, average=0.98, epochs=6, shapes=1)
        role.retrain_epochs = 2
    config.example = "name[Curlew Round], terrain[coast], duration[half a day], dogs[no]"
    return config

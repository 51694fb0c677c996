"""The model that ships: small, with every control, and taught on right and wrong made texts too.

    mrctl train --config compact --workdir runs/compact

docs/results.md has its run time and scores.
"""

from ml_collections import ConfigDict
from mrctl_jax.configs import paper


def get_config() -> ConfigDict:
    """The paper config at half the width. Composed texts do the work of augmentation."""
    config = paper.get_config()
    config.stages = ("verifier", "generator", "evaluate")
    config.controls = ("sentences", "length")
    config.data.update(development=True, min_count=5, written_words=500, relative_length=True)
    config.data.update(curated=True, swapped=1000, composed=5000, wrong=270_000)
    for role in (config.verifier, config.generator):
        role.model.update(width=128, hidden=320, heads=4, kv_heads=1, dropout=0.05)
        role.model.update(encoder_layers=2, decoder_layers=2)
        role.train.update(muon=True, learning_rate=4e-3, batch_size=256, shapes=4)
    config.generator.train.update(epochs=6, average=0.99, smoothing=0.1)
    config.verifier.train.update(epochs=3, average=0.998)
    config.verifier.model.update(context=3, dropout=0.1)
    return config

"""The fusion realizer, tuned further on many of your examples. For few, there is `fusion_few`.

    mrctl train --config fusion_tuned --workdir runs/tuned --config.data.source=FILE_OR_DIR

It starts from runs/fusion, which the config `fusion` builds. docs/realizers.md has its scores.
"""

from ml_collections import ConfigDict
from mrctl_jax.configs import fusion


def get_config() -> ConfigDict:
    """What differs from `fusion`."""
    config = fusion.get_config()
    config.start = "./runs/fusion"
    config.data.update(corpus="files", epoch=400)
    config.train.update(epochs=2, batch_size=32, average=0.995)
    return config

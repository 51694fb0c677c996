"""The fusion realizer, tuned further on a few hundred of your examples, or fewer.

    mrctl train --config fusion_few --workdir runs/few --config.data.source=FILE_OR_DIR

It starts from runs/fusion, which the config `fusion` builds. docs/realizers.md has its scores.
"""

from ml_collections import ConfigDict
from mrctl_jax.configs import fusion_tuned


def get_config() -> ConfigDict:
    """What differs from `fusion_tuned`: small steps, so that T5 does not forget to copy."""
    config = fusion_tuned.get_config()
    config.train.update(learning_rate=2e-4, batch_size=16, shapes=2)
    return config

"""The baseline: T5 tuned on bare facts, with no templates and no WikiSplit (Kasner, section 4.2).

    mrctl train --config linearised --workdir runs/linearised --config.data.source=FILE_OR_DIR

docs/realizers.md has its scores.
"""

from ml_collections import ConfigDict
from mrctl_jax.configs import fusion, fusion_tuned


def get_config() -> ConfigDict:
    """What differs from `fusion_tuned`."""
    config = fusion_tuned.get_config()
    config.update(start=fusion.get_config().start, linearised=True)
    return config

"""Your own pairs of facts and texts. They are refined and labelled, and need no schema.

    mrctl train --config own --workdir runs/own --config.data.source=FILE_OR_DIR

docs/tutorial.md walks through it.
"""

from ml_collections import ConfigDict
from mrctl_jax.configs import compact, paper


def get_config() -> ConfigDict:
    """The compact model, in smaller batches and for more epochs, as a few thousand pairs need."""
    config = compact.get_config()
    config.update(stages=paper.get_config().stages, example="", orders=2)
    config.data.update(corpus="files", development=False, aliases=(), min_count=2, max_words=190)
    config.data.update(written_words=0, curated=False, swapped=100, composed=1000, wrong=20_000)
    config.verifier.train.update(epochs=5, average=0.99, batch_size=128, shapes=3)
    config.generator.train.update(epochs=12, batch_size=128, shapes=3)
    config.generator.model.dropout = 0.1
    config.verifier.retrain_epochs, config.generator.retrain_epochs = 0, 2
    return config

"""The editing realizer: a tagger on a pretrained encoder, with GPT-2 to pick among its edits.

    mrctl train --config editing --workdir runs/editing --config.data.source=FILE_OR_DIR

docs/realizers.md has its run time and scores.
"""

from ml_collections import ConfigDict
from mrctl_jax.configs import fusion


def get_config() -> ConfigDict:
    """What differs from `fusion`."""
    config = fusion.get_config()
    config.update(realizer="editing", start="sentence-transformers/all-MiniLM-L6-v2")
    config.update(phrases=100, language_model="distilbert/distilgpt2")
    config.data.corpus = "files"
    config.train.update(learning_rate=6e-4, batch_size=32, epochs=10, average=0.98, shapes=3)
    return config

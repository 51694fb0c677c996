"""The fusion realizer, taught on WikiSplit alone. It needs no example from your domain.

    mrctl train --config fusion --workdir runs/fusion

docs/realizers.md has its run time and scores.
"""

from ml_collections import ConfigDict


def get_config() -> ConfigDict:
    """The base of the configs that start from a pretrained model."""
    config = {
        "realizer": "fusion",
        "seed": 0,
        "start": "google-t5/t5-small",
        "data": {"corpus": "wikisplit", "source": "", "examples": 0, "epoch": 1, "templates": ""},
        "train": {
            "learning_rate": 5e-4,
            "clip_norm": 1.0,
            "batch_size": 48,
            "average": 0.98,
            "epochs": 1,
            "patience": 2,
            "shapes": 4,
        },
        "dropout": 0.1,
        "linearised": False,
        "phrases": 0,
        "language_model": "",
    }
    return ConfigDict(config).lock()

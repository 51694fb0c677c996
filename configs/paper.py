"""The order-controlled Transformer of Toyama's dissertation (section 4.5.2), on E2E refined.

    mrctl train --config paper --workdir runs/paper

docs/reproducing.md has its run time and scores.
"""

from ml_collections import ConfigDict


def _role() -> dict:
    return {
        "model": {
            "width": 256,
            "hidden": 512,
            "heads": 8,
            "kv_heads": 8,
            "encoder_layers": 3,
            "decoder_layers": 3,
            "dropout": 0.1,
            "context": 0,
        },
        "train": {
            "learning_rate": 5e-4,
            "clip_norm": 1.0,
            "batch_size": 128,
            "average": 0.995,
            "epochs": 100,
            "patience": 2,
            "shapes": 6,
            "muon": False,
            "smoothing": 0.0,
        },
        "retrain_epochs": 100,
    }


def get_config() -> ConfigDict:
    """The base of the other configs. It is locked, so a misspelt key fails where it is set."""
    config = {
        "seed": 0,
        "start": "",
        "stages": ("verifier", "generator", "augment", "retrain", "evaluate"),
        "data": {
            "corpus": "e2e_refined",
            "source": "",
            "data_dir": "",
            "size": 4000,
            "development": False,
            "min_count": 3,
            "max_words": 126,
            "phrases": 0,
            "aliases": ("priceRange[high] = expensive",),  # as the original E2E corpus spells it
            "phrase_share": 0.0,
            "written_words": 0,
            "relative_length": False,
            "curated": False,
            "swapped": 0,
            "composed": 0,
            "wrong": 0,
            "templates": "",
            "judge": "",
        },
        "order": "encoder",
        "controls": (),
        "verifier": _role(),
        "generator": _role(),
        "beams": 5,
        "consensus": 0,
        "orders": 16,
        "example": "name[Juniper], eatType[pub], food[French], near[The Old Mill]",
    }
    return ConfigDict(config).lock()

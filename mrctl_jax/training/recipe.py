"""How a model is trained."""

import dataclasses

import jax
import optax

from mrctl_jax.models.transformer import Params


@dataclasses.dataclass(frozen=True)
class Recipe:
    """The optimiser and the schedule. docs/training.md describes each field."""

    learning_rate: float
    clip_norm: float
    batch_size: int
    average: float
    epochs: int
    patience: int
    shapes: int
    muon: bool = False
    smoothing: float = 0.0

    def __post_init__(self) -> None:
        if (
            min(self.learning_rate, self.clip_norm, self.batch_size, self.patience, self.shapes)
            <= 0
        ):
            raise ValueError("learning_rate, clip_norm, batch_size, patience, shapes must exceed 0")
        if self.epochs < 1 or not (0 <= self.average < 1 and 0 <= self.smoothing < 1):
            raise ValueError("epochs must be positive, and average and smoothing from 0 to below 1")

    def optimizer(self) -> optax.GradientTransformation:
        """Adam on clipped gradients, or with `muon`, Muon for the matrices of the blocks."""
        update = optax.adam(self.learning_rate)
        if self.muon:
            # At this scale Muon's steps are as large as Adam's, so one learning rate serves both.
            muon = optax.contrib.muon(self.learning_rate, beta=0.9, consistent_rms=0.2)
            update = optax.partition({"muon": muon, "adam": update}, _optimizer_of_each)
        return optax.chain(optax.clip_by_global_norm(self.clip_norm), update)


def _optimizer_of_each(params: Params) -> Params:
    def name(path: tuple, _: object) -> str:
        return "muon" if path[-1].key == "kernel" and path[-2].key != "logits" else "adam"

    return jax.tree.map_with_path(name, params)

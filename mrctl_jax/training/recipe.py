"""How a model is trained."""

import dataclasses

import optax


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

    def __post_init__(self) -> None:
        if (
            min(self.learning_rate, self.clip_norm, self.batch_size, self.patience, self.shapes)
            <= 0
        ):
            raise ValueError("learning_rate, clip_norm, batch_size, patience, shapes must exceed 0")
        if self.epochs < 1 or not 0 <= self.average < 1:
            raise ValueError("epochs must be positive, and average at least 0 and below 1")

    def optimizer(self) -> optax.GradientTransformation:
        """Adam on clipped gradients."""
        return optax.chain(
            optax.clip_by_global_norm(self.clip_norm), optax.adam(self.learning_rate)
        )

"""The hyperparameters of an encoder-decoder."""

import dataclasses


@dataclasses.dataclass(frozen=True)
class Sizes:
    """How large a model is, whatever it reads and writes.

    `context` is how many neighbours on each side are mixed into the embedding of a source token.
    """

    width: int
    hidden: int
    heads: int
    kv_heads: int
    encoder_layers: int
    decoder_layers: int
    dropout: float
    context: int = 0

    def __post_init__(self) -> None:
        if min(dataclasses.astuple(self)[:-2]) < 1 or self.context < 0 or not 0 <= self.dropout < 1:
            raise ValueError("sizes must be positive, and dropout at least 0 and below 1")
        if self.width % 2 or self.width % self.heads or self.heads % self.kv_heads:
            raise ValueError("width must be even and a multiple of heads, and heads of kv_heads")

    @property
    def depth(self) -> int:
        """The width of one attention head."""
        return self.width // self.heads


@dataclasses.dataclass(frozen=True)
class Side:
    """What a model reads, or what it writes."""

    vocabulary: int
    max_length: int

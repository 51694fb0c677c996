"""The hyperparameters of a Transformer."""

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
        if self.width % 2 or self.heads % self.kv_heads:
            raise ValueError("width must be even, and heads a multiple of kv_heads")

    @property
    def depth(self) -> int:
        """The width of one attention head."""
        return self.width // self.heads


@dataclasses.dataclass(frozen=True)
class Side:
    """What a model reads, or what it writes."""

    vocabulary: int
    max_length: int


@dataclasses.dataclass(frozen=True)
class Style:
    """How the blocks of a family of models differ from the project's own, which are the default.

    Attributes:
        centred: Whether norms are LayerNorm, and linear layers have biases. Else they are RMSNorm.
        epsilon: Of the norms.
        norm_last: Whether a norm follows each residual sum, as in BERT, or precedes each layer.
        activation: `relu`, `gelu`, or `gelu_new` for its tanh approximation.
        gated: Whether the activation is multiplied by a second projection.
        depth: The width of a head, if it is not the width over the heads.
        scaled: Whether attention scores are divided by the root of the depth.
    """

    centred: bool = False
    epsilon: float = 1e-6
    norm_last: bool = False
    activation: str = "relu"
    gated: bool = False
    depth: int = 0
    scaled: bool = True


OWN_STYLE = Style()

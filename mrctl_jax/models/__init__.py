"""The encoder-decoder, in pure Flax Linen: arrays in, arrays out."""

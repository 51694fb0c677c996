"""The encoder-decoder and the pretrained families, in pure Flax Linen: arrays in, arrays out."""

"""A pretrained model's tokenizer."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from mrctl_jax.errors import InputError, require_extra

if TYPE_CHECKING:
    from tokenizers import Encoding


class Tokenizer:
    """That of a `tokenizer.json`. It never cuts or pads a text.

    A `[SEP]` or `</s>` in a text is spelt out. T5 has its own as plain pieces too: see `Pieces`.

    Attributes:
        json: The file's content.
    """

    def __init__(self, json: str) -> None:
        require_extra("pretrained", "tokenizers")
        import tokenizers

        try:
            editable = tokenizers.Tokenizer.from_str(json)
            editable.padding = editable.truncation = None
            self._compiled = editable.compile()
        except ValueError as error:
            raise InputError(f"the tokenizer is damaged ({error})") from error
        self.json = json
        self.decode = self._compiled.decode
        self.token_to_id, self.id_to_token = self._compiled.token_to_id, self._compiled.id_to_token

    def encode(self, text: str | tuple[str, str]) -> list[int]:
        """The tokens of a text or a pair, with those that the model has around it."""
        return self._compiled.encode(text, encode_special_tokens=True).ids

    def encode_many(self, texts: Sequence[str | tuple[str, str]]) -> "list[Encoding]":
        """The same for many, each with its `ids` and `type_ids`."""
        return self._compiled.encode_batch(texts, encode_special_tokens=True)

    def encode_words(self, words: Sequence[str]) -> tuple[list[int], list[int]]:
        """The tokens of a text for BERT or RoBERTa, and the place of each word's first, or 0."""
        around = self.encode("")
        tokens, firsts = around[:1], []
        for word in words:
            own = self._compiled.encode(word, add_special_tokens=False, encode_special_tokens=True)
            firsts.append(len(tokens) if len(own) else 0)
            tokens += own.ids
        return tokens + around[1:], firsts

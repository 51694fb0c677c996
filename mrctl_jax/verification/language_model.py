"""How likely a pretrained model finds texts (Toyama, section 2.3.2)."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Float

from mrctl_jax import devices
from mrctl_jax.decoding.packing import PackedReader, Query
from mrctl_jax.errors import InputError
from mrctl_jax.models.encoder import MASKED, NEXT
from mrctl_jax.storage.hub import Published
from mrctl_jax.storage.pretrained import load_encoder

_TEXTS_AT_ONCE = 512

type LogProbabilities = Float[np.ndarray, " tokens"]


class LanguageModel:
    """GPT-2, or with `masked` BERT or RoBERTa, by its name or folder."""

    def __init__(self, name: str, *, masked: bool = False) -> None:
        devices.start()
        published = Published(name)
        network = load_encoder(published, MASKED if masked else NEXT)
        self._name, self._masked = name, masked
        self._tokenizer, self._reader = published.tokenizer(), PackedReader(*network)
        special = ("[MASK]", "<mask>") if masked else ("<|endoftext|>",)
        ids = [i for i in map(self._tokenizer.token_to_id, special) if i is not None]
        if not ids:
            raise InputError(f"the tokenizer of {name} has no token {special[0]}")
        self._special = ids[0]

    def _queries(self, text: str) -> list[Query]:
        ids = self._tokenizer.encode(text)
        if len(ids) > (most := self._reader.model.side.max_length):
            raise InputError(f"a text is longer than the {most} tokens of {self._name}")
        if not self._masked:
            return [Query([self._special, *ids[:-1]], range(len(ids)), ids)] if ids else []
        places = range(1, len(ids) - 1)
        return [Query([*ids[:i], self._special, *ids[i + 1 :]], [i], [ids[i]]) for i in places]

    def __call__(self, texts: Sequence[str]) -> list[LogProbabilities]:
        """That of each token: given the tokens before it, or if `masked` given all the others."""
        distinct, logs = list(dict.fromkeys(texts)), {}
        for first in range(0, len(distinct), _TEXTS_AT_ONCE):
            queries = {
                text: self._queries(text) for text in distinct[first : first + _TEXTS_AT_ONCE]
            }
            found = iter(self._reader([query for some in queries.values() for query in some]))
            for text, some in queries.items():
                logs[text] = np.concatenate([[], *(next(found)[:, 0] for _ in some)])
        return [logs[text] for text in texts]

"""GPT-2's perplexity and BERT's pseudo-log-likelihood (Toyama, section 2.3.2)."""

import random
from collections.abc import Sequence
from typing import Any

import numpy as np

from mrctl_jax.errors import InputError
from mrctl_jax.verification.language_model import LanguageModel

CAUSAL, MASKED = "openai-community/gpt2", "google-bert/bert-base-uncased"


def fluency(
    texts: Sequence[str], sample: int = 200, causal: str = CAUSAL, masked: str = MASKED
) -> dict[str, Any]:
    """The means over a fixed sample of the texts that are not empty.

    A text's perplexity is exp(-mean log p(token | those before)). Its pseudo-log-likelihood is the
    sum of log p(token | all the others), which takes a pass for each token.
    """
    texts = [text for text in texts if text.strip()]
    if sample < 1 or not texts:
        raise InputError("fluency needs a sample of one text or more")
    texts = random.Random(0).sample(texts, min(sample, len(texts)))
    return {
        "perplexity": float(
            np.mean([np.exp(-logs.mean()) for logs in LanguageModel(causal)(texts)])
        ),
        "PLL": float(np.mean([logs.sum() for logs in LanguageModel(masked, masked=True)(texts)])),
        "texts": len(texts),
        "models": [causal, masked],
    }

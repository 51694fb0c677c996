"""Starting from another model's weights, whose vocabularies may differ."""

import dataclasses
from collections.abc import Hashable, Sequence

import numpy as np
from flax import traverse_util

from mrctl_jax.data.codec import Codec
from mrctl_jax.errors import InputError
from mrctl_jax.storage import ModelDirectory, Network


def _tokens(codec: Codec, role: str) -> dict[str, Sequence[Hashable]]:
    """What each row of a weight stands for, by the weight's module."""
    if role == "generator":
        source, target = codec.plan_tokens, codec.words[: codec.written]
        return {"source_embedding": source, "target_embedding": target, "logits": target}
    plan = codec.plan_tokens
    return {"source_embedding": codec.words, "target_embedding": plan, "logits": plan}


def transfer(directory: ModelDirectory, role: str, fresh: Network, codec: Codec) -> Network:
    """`fresh`, with the directory's blocks, and its rows for the tokens that both know."""
    old = directory.network(role)
    ours, theirs = (dataclasses.replace(n.model.sizes, dropout=0) for n in (fresh, old))
    if ours != theirs:
        raise InputError(f"the {role} in {directory.path} has {theirs}, but the config has {ours}")
    before, after = _tokens(directory.codec, role), _tokens(codec, role)
    stored, params = (traverse_util.flatten_dict(network.params) for network in (old, fresh))
    for path, weight in params.items():
        params[path] = weight = np.array(weight)
        if path[1] not in before or path[-1] in ("positions", "neighbours"):
            rows = min(len(weight), len(stored[path]))
            weight[:rows] = stored[path][:rows]
            continue
        known = {token: i for i, token in enumerate(before[path[1]])}
        new, same = np.array([(i, known[t]) for i, t in enumerate(after[path[1]]) if t in known]).T
        axis = int(path[-1] == "kernel")
        weight.swapaxes(0, axis)[new] = stored[path].swapaxes(0, axis)[same]
    return Network(fresh.model, traverse_util.unflatten_dict(params))

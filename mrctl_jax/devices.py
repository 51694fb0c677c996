"""The devices that work is spread over, and the compilation cache."""

import contextlib
import functools
import os
from typing import TypeVar

import jax
import numpy as np
import platformdirs
from numpy._core._multiarray_umath import __cpu_features__

AXIS = "devices"
_MOST_CPU_DEVICES = 16
HAS_BFLOAT16 = __cpu_features__.get("AVX512BF16", False)
_LEAST_NARROWED = 128  # a matrix with a shorter side gains nothing by bfloat16
_KERNEL = jax.tree_util.DictKey("kernel")

Tree = TypeVar("Tree")


def split_cpu(among: int = 1) -> None:
    """Makes a device of each core, or of this process's share if the cores are `among` several.

    A shard for each core is faster than threads on one batch. Whatever the user has set, or a
    running JAX has found, is kept.
    """
    asked = "xla_force_host_platform_device_count" in os.environ.get("XLA_FLAGS", "")
    if jax.config.values["jax_num_cpu_devices"] < 0 and not asked:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        share = max(1, (cores or 1) // among)
        with contextlib.suppress(RuntimeError):  # JAX is running already
            jax.config.update("jax_num_cpu_devices", min(share, _MOST_CPU_DEVICES))


@functools.cache
def start() -> int:
    """Starts JAX, if the caller has not, and returns the number of this process's devices."""
    if jax.config.values["jax_compilation_cache_dir"] is None:
        cache = platformdirs.user_cache_path("mrctl_jax") / "compiled"
        jax.config.update("jax_compilation_cache_dir", str(cache))
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.2)
    split_cpu()
    return jax.local_device_count()


def on_cpu() -> bool:
    """Whether the devices are CPU cores, which like small batches that stay in their caches."""
    start()
    return jax.default_backend() == "cpu"


def for_compute(params: Tree) -> Tree:
    """Weights in bfloat16: all on an accelerator, and large matrices on a CPU that has it."""

    def cast(path: tuple, weight: np.ndarray) -> np.ndarray:
        gains = HAS_BFLOAT16 and path[-1:] == (_KERNEL,) and min(weight.shape) >= _LEAST_NARROWED
        narrowed = gains or (not on_cpu() and weight.dtype.kind == "f")
        return weight.astype(jax.numpy.bfloat16, copy=False) if narrowed else weight

    return jax.tree.map_with_path(cast, params)


def replicate(tree: Tree) -> Tree:
    """Puts a copy on each device, for a `pmap` argument with `in_axes=None`."""
    start()
    mesh = jax.sharding.Mesh(np.array(jax.local_devices()), AXIS)
    return jax.device_put(tree, jax.NamedSharding(mesh, jax.P()))

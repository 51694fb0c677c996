"""The devices that work is spread over, and the compilation cache."""

import contextlib
import functools
import logging
import os
from pathlib import Path

import jax
import numpy as np
import platformdirs

AXIS = "devices"
_MOST_CPU_DEVICES = 16
_LEAST_NARROWED = 128  # a matrix with a shorter side gains nothing by bfloat16
_KERNEL = jax.tree_util.DictKey("kernel")
_CPU_INFO = Path("/proc/cpuinfo")
_SIGNS_OF_NVIDIA = (Path("/dev/nvidiactl"), Path("/usr/lib/wsl/lib/nvidia-smi"))
_log = logging.getLogger(__name__)


@functools.cache
def cpu_has_bfloat16() -> bool:
    """Whether the CPU multiplies in bfloat16, which only Linux tells."""
    return _CPU_INFO.exists() and b"avx512_bf16" in _CPU_INFO.read_bytes()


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
    # JAX would say this before each plan, and not what to do. `announce` says it for long jobs.
    jax_log = logging.getLogger("jax._src.xla_bridge")
    jax_log.addFilter(lambda record: "An NVIDIA GPU may be present" not in str(record.msg))
    return jax.local_device_count()


def on_cpu() -> bool:
    """Whether the devices are CPU cores, which like small batches that stay in their caches."""
    start()
    return jax.default_backend() == "cpu"


def describe() -> str:
    """The devices of the job, and the number type of their products."""
    on_cores, count = on_cpu(), jax.device_count()
    if not on_cores:
        return f"{count} x {jax.devices()[0].device_kind}, in bfloat16"
    kind = "float32, and bfloat16 for large matrices" if cpu_has_bfloat16() else "float32"
    return f"{count} CPU device{'s' * (count > 1)}, in {kind}"


@functools.cache
def announce() -> None:
    """Says what a long job runs on, and whether a GPU goes unused. It does so once a process."""
    _log.info("Running on %s", describe())
    chosen = jax.config.values["jax_platforms"]
    if on_cpu() and not chosen and any(path.exists() for path in _SIGNS_OF_NVIDIA):
        _log.warning(
            "This machine has an NVIDIA GPU that JAX does not see: in the checkout, run "
            'pip install ".[cuda]", or set JAX_PLATFORMS=cpu to go without it'
        )


def for_compute[Tree](params: Tree) -> Tree:
    """Weights in bfloat16: all on an accelerator, and large matrices on a CPU that has it."""

    def cast(path: tuple, weight: np.ndarray) -> np.ndarray:
        large = path[-1:] == (_KERNEL,) and min(weight.shape) >= _LEAST_NARROWED
        narrowed = large and cpu_has_bfloat16() if on_cpu() else weight.dtype.kind == "f"
        return weight.astype(jax.numpy.bfloat16, copy=False) if narrowed else weight

    return jax.tree.map_with_path(cast, params)


def replicate[Tree](tree: Tree) -> Tree:
    """Puts a copy on each device, for a `pmap` argument with `in_axes=None`."""
    start()
    mesh = jax.sharding.Mesh(np.array(jax.local_devices()), AXIS)
    return jax.device_put(tree, jax.NamedSharding(mesh, jax.P()))

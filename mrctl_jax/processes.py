"""Several processes as one job. All run the same program in step, and only the first writes.

Until `join` has been called a process is alone, even if its caller has started JAX on a cluster.
"""

import contextlib
import os
import signal
import sys
from collections.abc import Callable, Iterator
from typing import Any

import jax
import numpy as np
from jax.experimental.multihost_utils import process_allgather

from mrctl_jax import devices
from mrctl_jax.errors import InputError, unknown

_LOOPBACK = "127.0.0.1"
_DETECTED = ("slurm", "gcetpu", "gketpu")
_PATIENCE: dict[str, Any] = {"heartbeat_timeout_seconds": 20, "shutdown_timeout_seconds": 20}


_joined = False


def _join_on_this_machine() -> None:
    try:
        port, total, number = (
            int(os.environ[f"MRCTL_{name}"]) for name in ("PORT", "PROCESSES", "PROCESS")
        )
    except (KeyError, ValueError):
        raise InputError("set MRCTL_PORT, MRCTL_PROCESSES and MRCTL_PROCESS to numbers") from None
    address = f"{_LOOPBACK}:{port}"
    jax.distributed.initialize(
        address,
        total,
        number,
        [number],
        "deactivate",
        coordinator_bind_address=address,
        **_PATIENCE,
    )
    devices.split_cpu(among=total)

    # JAX has no setting for the address of CPU collectives, which would be the host name's.
    from jax._src import distributed, xla_bridge
    from jaxlib._jax import make_gloo_tcp_collectives

    client: Any = distributed.global_state.client
    collectives = make_gloo_tcp_collectives(client, hostname=_LOOPBACK)
    xla_bridge.register_backend_factory(
        "cpu", lambda: xla_bridge.make_cpu_client(collectives), fail_quietly=False
    )


@contextlib.contextmanager
def join() -> Iterator[None]:
    """Joins the job that `MRCTL_CLUSTER` names, if any. It must come before any use of JAX."""
    global _joined
    if not (cluster := os.environ.get("MRCTL_CLUSTER")):
        yield
        return
    jax.config.update("jax_enable_preemption_service", False)  # it would swallow SIGTERM
    if cluster == "local":
        _join_on_this_machine()
    elif cluster in _DETECTED:
        jax.distributed.initialize(cluster_detection_method=cluster, **_PATIENCE)
    else:
        raise unknown("MRCTL_CLUSTER", cluster, ("local", *_DETECTED))
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # says goodbye first
    devices.start()
    _joined = True
    try:
        yield
    except (jax.errors.JaxRuntimeError, ValueError) as error:
        if "Gloo" not in str(error):
            raise
        raise InputError("another process of this job has died: start the job again") from error


def count() -> int:
    """How many processes the job has."""
    return jax.process_count() if _joined else 1


def is_first() -> bool:
    """Whether this is the process that writes and reports."""
    return not _joined or jax.process_index() == 0


def all_devices() -> list[Any]:
    """The devices of the job, process by process."""
    devices.start()
    return sorted(jax.devices(), key=lambda d: d.process_index) if _joined else jax.local_devices()


def own_part[Tree](whole: Tree) -> Tree:
    """Of arrays with an entry for each device of the job, the entries of this process's devices."""
    number = jax.process_index() if _joined else 0
    return jax.tree.map(lambda array: np.split(array, count())[number], whole)


def gather[Tree](part: Tree) -> Tree:
    """The arrays of all processes, joined along their first axis."""
    part = jax.tree.map(np.asarray, part)
    return process_allgather(part, tiled=True) if _joined else part


def greatest(number: int) -> int:
    """The greatest of each process's `number`."""
    return int(gather(np.array([number], np.int32)).max())


def on_first(action: Callable[[], object]) -> None:
    """Has the first process do `action` while the others wait. If it fails, all do."""
    greatest(0)  # nobody is still reading what it replaces
    try:
        if is_first():
            action()
    except (InputError, OSError):
        greatest(1)
        raise
    if greatest(0):
        raise InputError("the first process has failed, and says why")

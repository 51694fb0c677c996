"""Running a compiled function over any number of rows, on all devices, with few shapes.

The processes of a job all make the same call. Each works on its share, and gets all the results.
"""

import functools
from collections.abc import Callable, Iterable
from typing import Any

import jax
import numpy as np
from jaxtyping import Int

from mrctl_jax import devices, processes
from mrctl_jax.special_tokens import PAD

_FEW = 8  # up to this many rows go one by one on one device, which answers soonest
_MANY = 256  # this many make a long job
_ACCELERATOR_SCALE = 32  # an accelerator takes tiles this many times a CPU core's


class Spread[Output]:
    """Calls `function(weights, rows, count, tile)` until all rows are done.

    The function gets a fixed number of rows, of which the first `count` are in use, and should work
    on `tile` at a time. It returns arrays with one entry for each row.

    Args:
        function: The work of one device.
        weights: Its first argument, which stays on the devices.
        tile: The tile of a CPU core.
        tiles: How many tiles a device gets in one call.
        widths: Each row is cut to the least of these that holds it. By default none is cut.
    """

    def __init__(
        self,
        function: Callable[..., Output],
        weights: Any,
        tile: int,
        tiles: int,
        widths: Iterable[int] = (),
    ) -> None:
        self._function, self._weights = function, devices.for_compute(weights)
        self._widths = sorted(set(widths))
        self._tile = tile if devices.on_cpu() else tile * _ACCELERATOR_SCALE
        self._capacity = self._tile * tiles

    @property
    def rows_per_call(self) -> int:
        """How many rows fill all the devices once."""
        return self._capacity * len(processes.all_devices())

    @functools.cached_property
    def _on_one(self) -> Callable[..., Output]:
        compiled = jax.jit(functools.partial(self._function, tile=1))
        return functools.partial(compiled, jax.device_put(self._weights))

    @functools.cached_property
    def _on_all(self) -> Callable[..., Output]:
        function = functools.partial(self._function, tile=self._tile)
        compiled = jax.pmap(function, in_axes=(None, 0, 0), devices=jax.local_devices())
        return functools.partial(compiled, devices.replicate(self._weights))

    def __call__(self, rows: Int[np.ndarray, "rows width"]) -> Output:
        """The function's results for all rows, in order, as NumPy arrays."""
        if len(rows) >= _MANY:
            devices.announce()
        # Plans that differ only in their names are the same row, which is worked on once.
        # Long rows go first, so that the work that ends a call is short.
        keyed = np.column_stack([(rows == PAD).sum(axis=1), rows]).astype(">u4", order="C")
        as_bytes = keyed.view(f"S{4 * keyed.shape[1]}").ravel()  # which sort far faster than rows
        _, firsts, places = np.unique(as_bytes, return_index=True, return_inverse=True)
        distinct = keyed[firsts].astype(np.int32)
        widths = [*(width for width in self._widths if width < rows.shape[1]), rows.shape[1]]
        buckets = np.searchsorted(widths, rows.shape[1] - distinct[:, 0])
        parts = [
            self._run(distinct[buckets == bucket, 1 : 1 + widths[bucket]])
            for bucket in sorted(set(buckets.tolist()) or {0}, reverse=True)
        ]
        return jax.tree.map(lambda *xs: np.concatenate(xs)[places], *parts)

    def warm_up(self, row: Int[np.ndarray, " width"]) -> None:
        """Compiles every shape that rows as wide as this one can need."""
        for width in {*self._widths, len(row)}:
            for count in (1, _FEW + 1):
                self._run(np.tile(row[:width], (count, 1)))

    def _run(self, rows: Int[np.ndarray, "rows width"]) -> Output:
        if len(rows) <= _FEW:
            found = self._on_one(_filled(rows, _FEW), np.int32(len(rows)))
            return jax.tree.map(lambda x: x[: len(rows)], processes.gather(found))

        # Rows are dealt out like cards, so that devices finish together however they are sorted.
        hands, calls = len(processes.all_devices()), []
        for first in range(0, len(rows), self.rows_per_call):
            some = rows[first : first + self.rows_per_call]
            dealt = _filled(some, self.rows_per_call).reshape(self._capacity, hands, -1)
            counts = (len(some) + np.arange(hands, dtype=np.int32)[::-1]) // hands
            calls.append(self._on_all(*processes.own_part((dealt.swapaxes(0, 1), counts))))

        def collect(*parts: np.ndarray) -> np.ndarray:
            whole = np.concatenate([part.swapaxes(0, 1) for part in parts])
            return whole.reshape(-1, *whole.shape[2:])[: len(rows)]

        return jax.tree.map(collect, *map(processes.gather, calls))


def _filled(rows: Int[np.ndarray, "rows width"], size: int) -> Int[np.ndarray, "size width"]:
    """Repeats rows up to `size`: a search ends as soon on a real row as it does on the others."""
    return np.resize(rows, (size, rows.shape[1])).astype(np.int32)

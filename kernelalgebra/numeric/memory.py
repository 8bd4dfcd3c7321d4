"""Room for a result, or a refusal. Linux grants more than it has, and kills the process that goes on to use it."""

from __future__ import annotations

import math
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from kernelalgebra.errors import DataError
from kernelalgebra.numeric.arrays import Array

_ALWAYS_FITS_BYTES = 1 << 28
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


class TooLarge(DataError, MemoryError):
    """The result would not fit in memory."""


def allocate(shape: tuple[int, int, int], dtype: np.dtype[Any]) -> Array:
    """A stack of matrices: the kernel's, then its derivatives'."""
    count, n, m = shape
    needed, reason = math.prod(shape) * dtype.itemsize, "which the system refused"
    if needed > _ALWAYS_FITS_BYTES and needed > (free := _free_bytes()):
        reason = f"and {free / 1e9:,.1f} GB is free"
    else:
        with suppress(MemoryError):
            return np.empty(shape, dtype)
    subject = f"a {n:,} by {m:,} matrix" + (f" with {count - 1} derivative(s)" if count > 1 else "")
    raise TooLarge(
        f"{subject} needs {needed / 1e9:,.1f} GB, {reason}: "
        "operator(X) multiplies by the matrix without storing it, and Dask arrays give it in blocks"
    )


def _free_bytes() -> int:
    import psutil

    free: int = psutil.virtual_memory().available
    # psutil sees the whole machine, even from inside a container. With no limit, the file is absent or says "max".
    with suppress(OSError, ValueError):
        free = min(free, max(0, int(_CONTAINER_LIMIT.read_text()) - psutil.Process().memory_info().rss))
    return free

"""A Gram matrix as a lazy Dask array, with a task for each block."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from itertools import accumulate, product
from typing import Any

import numpy as np
from dask import array as da
from dask.base import tokenize
from dask.highlevelgraph import HighLevelGraph

from kernelalgebra.errors import DataError
from kernelalgebra.numeric.arrays import Array
from kernelalgebra.numeric.inputs import as_points

# Dask's own choice of chunk suits the points, but its square would not fit in memory.
_MAX_BLOCK_SIDE = 4096


def chunked_points(data: Any, label: str) -> Any:
    """A Dask array with whole rows in each chunk."""
    points = data if isinstance(data, da.Array) else da.from_array(as_points(data, label).copy())
    if points.ndim not in (1, 2):
        raise DataError(f"{label} must have a row for each point, but its shape is {points.shape}")
    if any(map(math.isnan, points.shape)):
        raise DataError(f"the size of {label} is not known: call {label}.compute_chunk_sizes() first")
    points = points[:, None] if points.ndim == 1 else points
    heights = [min(_MAX_BLOCK_SIDE, n - first) for n in points.chunks[0] for first in range(0, n, _MAX_BLOCK_SIDE)]
    return points.rechunk((tuple(heights) or (0,), -1))


def lazy_gram(block: Callable[..., Array], x: Any, y: Any | None, symmetric: bool, dtype: Any) -> Any:
    """`block(X, Y, offsets=...)` computes one block, where Y is None on the diagonal of K(X, X)."""
    other = x if y is None else y
    name = f"gram-{tokenize(block, x, y)}"
    starts = [list(accumulate(points.chunks[0], initial=0)) for points in (x, other)]
    tasks: dict[Any, Any] = {}
    for i, j in product(range(x.numblocks[0]), range(other.numblocks[0])):
        if y is None and symmetric and i > j:
            tasks[name, i, j] = (np.transpose, (name, j, i))
        else:
            second = None if y is None and i == j else (other.name, j, 0)
            tasks[name, i, j] = (partial(block, offsets=(starts[0][i], starts[1][j])), (x.name, i, 0), second)
    graph = HighLevelGraph.from_collections(name, tasks, dependencies=[x, other])
    return da.Array(graph, name, (x.chunks[0], other.chunks[0]), meta=np.empty((0, 0), dtype))

"""Whole matrices, one for each output of a plan."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from operator import setitem
from typing import Any

import numpy as np

from kernelalgebra.numeric import threads
from kernelalgebra.numeric.arrays import Array, surely_finite
from kernelalgebra.numeric.careful import Careful
from kernelalgebra.numeric.memory import allocate
from kernelalgebra.numeric.plan import Backend, Binding, chosen_backend
from kernelalgebra.numeric.program import TILE_SIDE
from kernelalgebra.numeric.tiles import Place, Progress, Tiling, mirror, runs, unfinished

# Up to this many entries there are no threads, one tile and no proof of symmetry.
SMALL = 10_000
_ALL = slice(0, None)
_PAGE_BYTES, _CACHE_BYTES = 4096, 1 << 24
_ROUNDING = 1e-12


class _Matrices:
    def __init__(self, block: Array, store: Callable[[Array, Place, Array], None]) -> None:
        self.block, self.store = block, store

    def target(self, rows: slice, columns: slice) -> Array | None:
        return self.block[0, rows, columns] if self.block.dtype == np.float64 else None

    # Only a store in single precision can overflow.
    @np.errstate(over="warn")
    def put(self, rows: slice, columns: slice, tiles: Sequence[Array]) -> None:
        for matrix, tile in zip(self.block, tiles, strict=True):
            self.store(matrix, (rows, columns), tile)

    def patch(self, rows: Array, columns: Array, values: Array) -> None:
        self.block[:, rows, columns] = values


@np.errstate(all="ignore")
def small(binding: Binding, x: Array, y: Array, square: bool, offsets: tuple[int, int]) -> Any:
    plan, shape = binding.plan, (len(x), len(y))
    pairs = len(x) * len(y)
    program = plan.program(pairs, chosen_backend()) if plan.pays_to_compile(pairs) else plan.plain
    fill = binding.prepare(program, x, y)
    if program.compiler:
        block = program.block()
        # A copy, so that the result does not keep the whole block alive.
        tiles: Any = np.array(fill(_ALL, _ALL, square, program.views(block, shape), block, None))
    else:
        tiles = fill(_ALL, _ALL, square, list(map(np.empty, [shape] * program.slots)), None, None)
    if not all(map(surely_finite, tiles)):
        i, j = unfinished(tiles)
        for tile, values in zip(tiles, Careful(binding, x, y, square, offsets)(i, j), strict=True):
            tile[i, j] = values
    if square:
        for tile in tiles:
            if tile.tobytes() != tile.T.tobytes():
                _symmetrise(tile)
    return tiles


def large(careful: Careful, dtype: Any, backend: Backend, progress: Progress | None) -> Array:
    shape = (len(careful.plan.outputs), len(careful.x), len(careful.y))
    block = allocate(shape, np.dtype(dtype))
    with threads.cores() as cores:
        job = Tiling(careful, backend)
        workers = min(cores, -(-job.count // 2))
        store: Any = setitem
        # Whole rows are written while their fresh pages are still in the cache. A mirror image is scattered instead.
        if job.mirrored and block.nbytes > _CACHE_BYTES:
            pages = np.array_split(block.reshape(-1)[:: _PAGE_BYTES // block.itemsize], workers)
            threads.in_parallel(lambda worker, _: pages[worker].fill(0), workers)
            if job.program.compiler and block.dtype == np.float64:
                store = job.program.compiler.stream_tile
        job.run([_Matrices(block, store)] * workers, progress=progress)
    if careful.square and not job.mirrored:
        with np.errstate(all="ignore"):
            for matrix in block:
                _symmetrise(matrix)
    return block


def _symmetrise(matrix: Array) -> None:
    """Make it exactly symmetric if it is so to rounding. A formula that is not symmetric keeps its values."""
    n = len(matrix)
    places = [(rows, columns) for rows in runs(n, TILE_SIDE) for columns in runs(n, TILE_SIDE, rows.start)]
    gap = size = 0.0
    for rows, columns in places:
        upper = matrix[rows, columns]
        gap = max(gap, np.fmax.reduce(abs(upper - matrix[columns, rows].T), axis=None))
        size = max(size, abs(upper).max(where=np.isfinite(upper), initial=0))
    if 0 < gap <= size * max(_ROUNDING, np.finfo(matrix.dtype).eps):
        for rows, columns in places:
            if rows == columns:
                mirror(matrix[rows, columns])
            else:
                matrix[columns, rows] = matrix[rows, columns].T

"""The one driver: it runs a program over the tiles of a matrix, and hands each tile to a sink."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, count, islice, takewhile
from typing import Protocol

import numpy as np

from kernelalgebra.numeric.arrays import Array, surely_finite
from kernelalgebra.numeric.careful import Careful
from kernelalgebra.numeric.plan import Backend
from kernelalgebra.numeric.program import TILE_SIDE, TILE_SIZE
from kernelalgebra.numeric.threads import in_parallel

Progress = Callable[[float], None]
Place = tuple[slice, slice]
_BELOW_DIAGONAL = np.tri(TILE_SIDE, k=-1, dtype=bool)
_WIDEST_TILE = 16  # sides
# A thread takes several tiles in a row, so that two threads seldom wait for the same fresh page.
_LONGEST_BATCH = 32


class Sink(Protocol):
    def target(self, rows: slice, columns: slice) -> Array | None:
        """Where a tile may be computed in place, to save a copy."""

    def put(self, rows: slice, columns: slice, tiles: Sequence[Array]) -> None:
        """A tile of each output. Entries that `patch` will give later are zero."""

    def patch(self, rows: Array, columns: Array, values: Array) -> None:
        """Single entries, with a row of values for each output."""


def mirror(tile: Array) -> None:
    """Copy the upper triangle of a square tile onto the lower."""
    np.copyto(tile, tile.T, where=_BELOW_DIAGONAL[: len(tile), : len(tile)])


def runs(total: int, length: int, start: int = 0) -> Iterator[slice]:
    return (slice(first, min(first + length, total)) for first in range(start, total, length))


def unfinished(tiles: Sequence[Array]) -> tuple[Array, Array]:
    """The rows and columns at which some output is not finite."""
    finite = np.isfinite(tiles[0])
    for tile in tiles[1:]:
        finite &= np.isfinite(tile)
    return np.divmod(np.flatnonzero(~finite), finite.shape[1])


class Tiling:
    """If it is `mirrored`, only the upper triangle is computed, and sinks get its transpose as well."""

    def __init__(self, careful: Careful, backend: Backend) -> None:
        self.careful, self.n, self.m = careful, len(careful.x), len(careful.y)
        self.mirrored = mirrored = careful.square and careful.plan.symmetric
        self.program = careful.plan.program(self.n * self.m, backend)
        with np.errstate(all="ignore"):
            self.tile = careful.binding.prepare(self.program, careful.x, careful.y)
        side = self.program.side
        self.width = side if careful.square else min(self.m, max(_WIDEST_TILE * side, side**2 // self.n))
        self.height = side**2 // self.width
        down, across = -(-self.n // self.height), -(-self.m // self.width)
        self.count = down * (down + 1) // 2 if mirrored else down * across

    def places(self) -> Iterator[Place]:
        for rows in runs(self.n, self.height):
            for columns in runs(self.m, self.width, rows.start * self.mirrored):
                yield rows, columns

    def run(self, sinks: Sequence[Sink], repeatable: bool = False, progress: Progress | None = None) -> None:
        """A thread for each sink. They take tiles as they come free, or in fixed turns if `repeatable`."""
        shared, lock = self.places(), threading.Lock()
        batch = 1 if self.mirrored else min(_LONGEST_BATCH, -(-self.count // (8 * len(sinks))))
        taken = count(0, batch)

        def take() -> list[Place]:
            with lock:
                places = list(islice(shared, batch))
                if places and progress:
                    progress(next(taken) / self.count)
                return places

        def work(worker: int, stop: threading.Event) -> None:
            turns = islice(self.places(), worker, None, len(sinks))
            places = turns if repeatable else chain.from_iterable(iter(take, []))
            self._work(takewhile(lambda _: not stop.is_set(), places), sinks[worker])

        in_parallel(work, len(sinks))

    def _work(self, places: Iterable[Place], sink: Sink) -> None:
        block = self.program.block()
        views: dict[tuple[int, int], list[Array]] = {}
        pending: list[Array] = []
        waiting = 0
        for rows, columns in places:
            shape = rows.stop - rows.start, columns.stop - columns.start
            if shape not in views:
                views[shape] = self.program.views(block, shape)
            on_diagonal = self.careful.square and rows == columns
            # A mirror image is read by columns, which is slow from a whole matrix.
            target = None if self.mirrored else sink.target(rows, columns)
            tiles = self.tile(rows, columns, on_diagonal, views[shape], block, target)
            if self.mirrored and on_diagonal:
                for tile in tiles:
                    mirror(tile)
            if not all(map(surely_finite, tiles)):
                i, j = unfinished(tiles)
                for tile in tiles:
                    tile[i, j] = 0
                pending.append(np.array([i + rows.start, j + columns.start]))
                waiting += len(i)
            if tiles[0] is not target:
                sink.put(rows, columns, tiles)
            if self.mirrored and not on_diagonal:
                sink.put(columns, rows, [tile.T for tile in tiles])
            if waiting > TILE_SIZE // 4:
                self._repair(pending, sink)
                pending, waiting = [], 0
        if pending:
            self._repair(pending, sink)

    def _repair(self, pending: list[Array], sink: Sink) -> None:
        pairs = np.hstack(pending)
        i, j = pairs[:, pairs[0] <= pairs[1]] if self.mirrored else pairs
        values = self.careful(i, j)
        sink.patch(i, j, values)
        if self.mirrored:
            sink.patch(j[i < j], i[i < j], values[:, i < j])

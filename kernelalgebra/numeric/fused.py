"""A run of steps as one loop that numba compiles and vectorises. Importing this module imports numba."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any

import numba
import numpy as np

from kernelalgebra.language.tree import COMPARISONS
from kernelalgebra.numeric import elementary
from kernelalgebra.numeric.arrays import TRANSCENDENTAL, Array
from kernelalgebra.numeric.guards import is_datum
from kernelalgebra.numeric.lowering import LOOPS, Step, in_order

# Anything else is left to NumPy or SciPy between two compiled loops, since a call to libm would stop the vectoriser.
_SPELLINGS = {
    "add": "{0} + {1}",
    "sub": "{0} - {1}",
    "mul": "{0} * {1}",
    "div": "{0} / {1}",
    "square": "{0} * {0}",
    "copy": "{0}",
    "abs": "abs({0})",
    "sqrt": "np.sqrt({0})",
    "floor": "np.floor({0})",
    "sign": "select({0} > 0, 1.0, select({0} < 0, -1.0, {0}))",
    "min": "select(({0} < {1}) | ({0} != {0}), {0}, {1})",
    "max": "select(({0} > {1}) | ({0} != {0}), {0}, {1})",
    "where": "select({0} != 0, {1}, {2})",
    "and": "select(({0} != 0) & ({1} != 0), 1.0, 0.0)",
    "or": "select(({0} != 0) | ({1} != 0), 1.0, 0.0)",
    "not": "select({0} == 0, 1.0, 0.0)",
    "pow": "power({0}, {1})",
    **{op: f"select({{0}} {op} {{1}}, 1.0, 0.0)" for op in COMPARISONS},
    **{op: f"{op}({{0}})" for op in TRANSCENDENTAL},
}
# One instruction, which will do where the first operand cannot be NaN.
_PICKS = {"min": "select({0} < {1}, {0}, {1})", "max": "select({0} > {1}, {0}, {1})"}
# Coordinates gathered between a load and a store of the running total, when the loop's body is short.
_RUN, _SHORT_BODY = 4, 12
_MAX_INTERLEAVED_FUNCTIONS = 8
_SIGNATURE = "void(f8[::1], f8[::1], f8[:, ::1], f8[:, ::1], intp, intp, f8[:, :])"


def can_fuse(step: Step) -> bool:
    if step.op in LOOPS:
        return all(inner.op == "leaf" or inner.op in _SPELLINGS for inner in in_order(step.args, inside=True))
    return step.op in _SPELLINGS


def _spelling(step: Step) -> tuple[str, Sequence[Step]]:
    if step.op in _PICKS:
        for args in (step.args, step.args[::-1]):
            if args[0].op == "leaf" and is_datum(args[0].leaf):
                return _PICKS[step.op], args
    return _SPELLINGS[step.op], step.args


def pack(constants: list[Array], left: list[Array], right: list[Array]) -> tuple[Array, ...]:
    """One array for each side, with a row for each coordinate of each leaf."""
    sides = (np.ascontiguousarray(np.concatenate(side, 1).T) if side else np.empty((0, 0)) for side in (left, right))
    return np.concatenate([*constants, 0.0], axis=None), *sides


def fuse(
    group: list[Step], leaves: list[list[Step]], loaded: dict[Step, int], stored: dict[Step, int | None], size: int
) -> Any:
    """`loaded` and `stored` give the slots of the values that come in and go out. A slot has `size` entries.

    The slot None is the function's last argument, which also gives the tile's shape.
    """
    writer = _Writer(leaves, loaded, size)
    lines = writer.loop(group[0], stored[group[0]]) if group[0].op in LOOPS else writer.run(group, stored)
    return _compile(
        "\n".join(
            [
                "def fused(block, constants, left, right, first_row, first_column, target):",
                "    t, c, x, y = pointer(block), pointer(constants), pointer(left), pointer(right)",
                "    n, m, (height, width) = left.shape[1], right.shape[1], target.shape",
                "    out, stride = pointer(target), target.strides[0] // 8",
                "    for i in range(height):",
                "        row, start = first_row + i, i * width",
                *(f"        {line}" for line in lines),
                "    interleave()" * _is_latency_bound(group),
            ]
        )
    )


def _is_latency_bound(group: list[Step]) -> bool:
    """Interleaving speeds up long chains by a quarter. Other loops gain nothing for the time it takes to compile."""
    steps = in_order(group[0].args, inside=True) if group[0].op in LOOPS else group
    return 0 < sum(step.op in (*TRANSCENDENTAL, "pow") for step in steps) <= _MAX_INTERLEAVED_FUNCTIONS


@lru_cache(maxsize=512)
def _compile(source: str) -> Any:
    scope = dict(vars(elementary))
    exec(source, scope)
    return numba.njit(_SIGNATURE, nogil=True, **elementary.OPTIONS)(scope["fused"])


@numba.njit(nogil=True, **elementary.OPTIONS)  # type: ignore[untyped-decorator]
def _stream_tile(matrix: Array, first_row: int, first_column: int, tile: Array) -> None:
    target = elementary.pointer(matrix)
    for i in range(tile.shape[0]):
        start = (first_row + i) * matrix.shape[1] + first_column
        for j in range(tile.shape[1]):
            elementary.stream(target, start + j, elementary.reinterpret(tile[i, j]))


def stream_tile(matrix: Array, place: tuple[slice, slice], tile: Array) -> None:
    """matrix[place] = tile, without first reading what is overwritten into the cache, as a plain store does."""
    _stream_tile(matrix, place[0].start, place[1].start, tile)


class _Writer:
    def __init__(self, leaves: list[list[Step]], loaded: dict[Step, int], size: int) -> None:
        self.loaded, self.size = loaded, size
        self.places = {
            leaf: (side, offset)
            for side in range(3)
            for leaf, offset in zip(
                leaves[side], accumulate((leaf.width for leaf in leaves[side]), initial=0), strict=False
            )
        }
        self.before: list[str] = []
        self.inside: list[str] = []

    def _slot(self, slot: int | None) -> str:
        # Slots lie a fixed distance apart, so the compiler can see that they do not overlap.
        return "out[i * stride + j]" if slot is None else f"t[start + j + {slot * self.size}]"

    def _assign(self, text: str, per_row: bool = False) -> str:
        name = f"v{len(self.before) + len(self.inside)}"
        (self.before if per_row else self.inside).append(f"{name} = {text}")
        return name

    def _load(self, step: Step, coordinate: str) -> str:
        if step in self.loaded:
            return self._assign(self._slot(self.loaded[step]))
        side, offset = self.places[step]
        line = f"({offset} + {coordinate})" if step.width > 1 else offset
        return self._assign((f"c[{line}]", f"x[{line} * n + row]", f"y[{line} * m + first_column + j]")[side], side < 2)

    def _compute(self, steps: list[Step], coordinate: str = "") -> dict[Step, str]:
        names: dict[Step, str] = {}
        for step in steps:
            names |= {arg: self._load(arg, coordinate) for arg in step.args if arg not in names}
            spelling, args = _spelling(step)
            names[step] = self._assign(spelling.format(*(names[arg] for arg in args)))
        return names

    def _across(self, stores: list[str]) -> list[str]:
        lines = [*self.before, "for j in range(width):", *(f"    {line}" for line in self.inside + stores)]
        self.before, self.inside = [], []
        return lines

    def run(self, steps: list[Step], stored: dict[Step, int | None]) -> list[str]:
        names = self._compute(steps)
        return self._across([f"{self._slot(slot)} = {names[step]}" for step, slot in stored.items()])

    def loop(self, step: Step, slot: int | None) -> list[str]:
        body = [inner for inner in in_order(step.args, inside=True) if inner.op != "leaf"]
        op, start = LOOPS[step.op]

        def gathered(total: str, coordinates: list[str]) -> list[str]:
            for coordinate in coordinates:
                total = self._assign(_SPELLINGS[op].format(total, self._compute(body, coordinate)[body[-1]]))
            return self._across([f"{self._slot(slot)} = {total}"])

        run = _RUN if len(body) <= _SHORT_BODY and not _is_latency_bound([step]) else 1
        width = body[-1].width
        return [
            *gathered(str(start), list(map(str, range(width % run)))),
            f"for k in range({width % run}, {width}, {run}):",
            *(f"    {line}" for line in gathered(self._slot(slot), [f"k + {k}" for k in range(run)])),
        ]

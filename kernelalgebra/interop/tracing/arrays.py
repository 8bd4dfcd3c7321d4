"""A symbolic array: one formula, with a label for each axis.

A function of two matrices is traced on one row of each, so only the axis of coordinates can be longer than one.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from kernelalgebra.interop.constants import exact
from kernelalgebra.interop.tracing.elementwise import ON_BOOLEANS, OPERATIONS, TESTS, condition
from kernelalgebra.interop.tracing.paths import decide, length, refuse
from kernelalgebra.language.functions import where
from kernelalgebra.language.tree import DIM, Expr, node, rebuild

ROW, COORDINATE, UNIT = "row", "coordinate", "unit"
# NumPy's functions and array methods on symbolic arrays, by name. `routines` fills it.
ROUTINES: dict[str, Callable[..., Any]] = {}
_NEEDS_DIMENSION = "it takes the coordinates one by one, which needs a fixed dimension: give a domain such as R^3"
_REDUCTIONS = {"add": "sum", "multiply": "prod", "minimum": "min", "maximum": "max"}


class Traced(NDArrayOperatorsMixin):
    """The formula is a vector exactly when an axis is labelled COORDINATE."""

    def __init__(self, expr: Expr, axes: Sequence[str] = (), boolean: bool = False) -> None:
        if axes.count(COORDINATE) > 1:
            refuse("it forms a matrix of coordinates")
        self.axes = tuple(UNIT if axis == COORDINATE and not length(expr) else axis for axis in axes)
        self._expr, self.boolean = expr, boolean
        # Views share one count of writes, so that one which another has overwritten is never read.
        self._writes, self._seen = [0], 0

    @property
    def expr(self) -> Expr:
        if self._seen != self._writes[0]:
            refuse("it writes into an array through a view")
        return self._expr

    def view_as(self, axes: Sequence[str], expr: Expr | None = None) -> Traced:
        view = Traced(self.expr if expr is None else expr, axes, self.boolean)
        if view.axes:
            view._writes, view._seen = self._writes, self._seen
        return view

    def overwrite(self, expr: Expr) -> None:
        if self.boolean or length(expr) != length(self.expr):
            refuse("it writes into an array a value of another type or length")
        self._expr = expr
        self._writes[0] = self._seen = self._seen + 1

    @property
    def size(self) -> int | Traced:
        symbol, count = length(self.expr) or (None, 1)
        return count if symbol is None else Traced(DIM + count if count else DIM)

    @property
    def shape(self) -> tuple[int | Traced, ...]:
        return tuple(self.size if axis == COORDINATE else 1 for axis in self.axes)

    @property
    def ndim(self) -> int:
        return len(self.axes)

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(bool if self.boolean else float)

    @property
    def T(self) -> Traced:
        return self.view_as(self.axes[::-1])

    def coordinates(self) -> list[Expr]:
        if not isinstance(self.size, int):
            refuse(_NEEDS_DIMENSION)
        return [_part(self.expr, "index", place) for place in range(self.size)]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return partial(_routine(name), self)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        return _routine(function.__name__)(*args, **kwargs)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, out: Any = None, **options: Any) -> Any:
        name = ufunc.__name__
        if method == "reduce" and name in _REDUCTIONS:
            result = ROUTINES[_REDUCTIONS[name]](*inputs, **{"axis": 0, **options})
        elif options or method not in ("__call__", "outer"):
            refuse(f"it calls {name}.{method} with {', '.join(options) or 'its points'}")
        elif name == "matmul":
            result = ROUTINES[name](*inputs)
        else:
            result = (outer if method == "outer" else operate)(name, *inputs)
        if out is None or np.ndim(out[0]) == 0:
            return result
        if not isinstance(out[0], Traced):
            refuse("it writes into an array of its own")
        out[0].overwrite(result.expr)
        return out[0]

    def __array__(self, *_: Any, **__: Any) -> Any:
        refuse("it passes its points to code that needs their numerical values")

    def __bool__(self) -> bool:
        if ROW in self.axes or COORDINATE in self.axes:
            refuse("it branches on a whole array")
        return decide(condition(self.expr))

    def __float__(self) -> float:
        refuse("it converts a value to a Python number in code that cannot be followed")

    def __index__(self) -> int:
        if self.expr.names == {"dim"}:
            refuse(_NEEDS_DIMENSION)
        refuse("it uses a value of its points as an index or a count")

    def __len__(self) -> int:
        return int(self.shape[0])

    def __iter__(self) -> Iterator[Traced]:
        return iter([self[place] for place in range(len(self.coordinates()) if self.axes[0] == COORDINATE else 1)])

    def __getitem__(self, key: Any) -> Traced:
        if self._is_mask(key):
            return Traced(self.expr, self.axes, self.boolean)
        expr, axes, own = self.expr, [], iter(self.axes)
        for entry in self._spelled_out(key):
            axis = UNIT if entry is None else next(own)
            if axis == COORDINATE:
                expr = self._selected(entry)
            elif entry is not None and np.size(np.arange(1)[entry]) != 1:
                refuse("it selects among the rows")
            if not isinstance(entry, int | np.integer):
                axes.append(axis)
        return self.view_as(axes, expr)

    def __setitem__(self, key: Any, value: Any) -> None:
        new = lift(value)
        if self._is_mask(key):
            self.overwrite(where(key.expr, new.expr, self.expr))
        elif self[key].expr is self.expr:
            self.overwrite(filled(self, new.expr))
        else:
            entries = [entry for entry in self._spelled_out(key) if entry is not None]
            places = np.atleast_1d(np.arange(len(self.coordinates()))[entries[self.axes.index(COORDINATE)]])
            parts, given = self.coordinates(), new.coordinates()
            for place, part in zip(places, given * (len(places) // len(given)), strict=True):
                parts[place] = part
            self.overwrite(vector(parts))

    def _is_mask(self, key: Any) -> bool:
        """A mask over pairs of rows. What it selects can only be written back under a mask."""
        return isinstance(key, Traced) and key.boolean and key.ndim == self.ndim and COORDINATE not in self.axes

    def _spelled_out(self, key: Any) -> list[Any]:
        entries = list(key) if isinstance(key, tuple) else [key]
        place = next((i for i, entry in enumerate(entries) if entry is Ellipsis), len(entries))
        missing = self.ndim - sum(entry is not None and entry is not Ellipsis for entry in entries)
        return entries[:place] + [slice(None)] * missing + entries[place + 1 :]

    def _selected(self, entry: Any) -> Expr:
        if isinstance(entry, int | np.integer):
            return _part(self.expr, "index", int(entry))
        if isinstance(entry, slice) and entry.step is None and not isinstance(self.size, int):
            ends = (int(entry.start or 0), None if entry.stop is None else int(entry.stop))
            return self.expr if ends == (0, None) else _part(self.expr, "slice", ends)
        if isinstance(self.size, int):
            return columns(self.expr, np.arange(self.size)[entry].tolist())
        if isinstance(entry, slice) or np.asarray(entry).dtype.kind != "i":
            refuse(_NEEDS_DIMENSION)
        return vector([_part(self.expr, "index", int(place)) for place in entry])


def _routine(name: str) -> Callable[..., Any]:
    return ROUTINES.get(name) or refuse(f"it uses {name}, which has no counterpart in a formula")


def _part(expr: Expr, op: str, value: Any) -> Expr:
    """An index or a slice, moved inside to the points, which is where proofs look for it."""
    if not length(expr):
        return expr
    if expr.op == "list":
        return expr.args[value] if op == "index" else vector(expr.args[slice(*value)])
    if expr.op in ("name", "slice", "matmul"):
        return node(op, expr, value=value)
    return rebuild(expr, (_part(arg, op, value) for arg in expr.args))


def columns(expr: Expr, places: list[int]) -> Expr:
    """Coordinates of a vector of fixed length."""
    if len(places) > 1 and places == list(range(places[0], places[-1] + 1)):
        is_whole = length(expr) == (None, len(places))
        return expr if is_whole else _part(expr, "slice", (places[0], places[-1] + 1))
    return vector([_part(expr, "index", place) for place in places])


def vector(parts: Sequence[Expr]) -> Expr:
    if not parts:
        refuse("it forms an empty array")
    return parts[0] if len(parts) == 1 else node("list", *parts)


def filled(like: Traced, value: Expr) -> Expr:
    """A number spread over the coordinates of `like`, or a vector as it is."""
    if length(value) or not length(like.expr):
        return value
    return vector([value] * like.size) if isinstance(like.size, int) else value * like.expr**0


def is_traced(value: Any) -> bool:
    return isinstance(value, Traced) or (isinstance(value, list | tuple) and any(map(is_traced, value)))


def lift(value: Any) -> Traced:
    """A number, an array or nested lists, as a symbolic array."""
    if isinstance(value, Traced):
        return value
    if is_traced(value):
        stacked: Traced = ROUTINES["stack"](value)
        return stacked
    array = np.asarray(value)
    if array.dtype.kind not in "biuf":
        refuse(f"it computes with values of type {array.dtype}")
    axes = [UNIT if size == 1 else COORDINATE for size in array.shape]
    return Traced(vector(list(map(exact, array.ravel().tolist()))), axes, array.dtype.kind == "b")


def combine(formula: Callable[..., Expr], *values: Any, boolean: bool = False) -> Traced:
    """Apply a formula entry by entry, with NumPy's broadcasting."""
    operands = list(map(lift, values))
    rank = max(operand.ndim for operand in operands)
    axes = []
    for labels in zip(*((UNIT,) * (rank - operand.ndim) + operand.axes for operand in operands), strict=True):
        if ROW in labels and COORDINATE in labels:
            refuse("it pairs rows with coordinates")
        axes.append(ROW if ROW in labels else COORDINATE if COORDINATE in labels else UNIT)
    return Traced(formula(*(operand.expr for operand in operands)), axes, boolean)


def operate(name: str, *values: Any) -> Traced:
    """The ufunc of that name."""
    operands = list(map(lift, values))
    if all(operand.boolean for operand in operands) and name not in TESTS:
        # True + True is 2 in Python and True in NumPy.
        name = ON_BOOLEANS.get(name) or refuse(f"it applies {name} to booleans: convert them to floats first")
    if name not in OPERATIONS:
        refuse(f"it uses {name}, which has no counterpart in a formula")
    return combine(OPERATIONS[name], *operands, boolean=name in TESTS)


def outer(name: str, left: Any, right: Any) -> Traced:
    first, second = lift(left), lift(right)
    return operate(name, first.view_as(first.axes + (UNIT,) * second.ndim), second)

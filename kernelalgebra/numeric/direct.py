"""A tree evaluated as it stands, on arrays that broadcast. The last axis holds the coordinates; a number has one."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np

from kernelalgebra.language.tree import INF, PI, Expr
from kernelalgebra.numeric.arrays import SPECIAL, TESTS, Array, matrix_root, operation

# A cosine that is 1 on paper may come out this far above it.
_ROUNDED_ONE = 1 + 2.0**-46


class Direct:
    """Call it on a tree, inside `np.errstate(all="ignore")`. Subterms are computed once and kept.

    `names` holds x, y and the parameters, and `same` says where the two points have the same index. Besides the
    language it knows the operations that `slopes` and `guards` bring in.
    """

    def __init__(self, names: Mapping[str, Any], dimension: int, same: Any = False, dtype: Any = np.float64) -> None:
        self.names, self.dimension, self.same, self.dtype = names, dimension, same, dtype
        self.known: dict[Expr, Array] = {}

    def __call__(self, expr: Expr) -> Array:
        found = self.known.get(expr)
        if found is None:
            found = self.known[expr] = self.work_out(expr)
        return found

    def array(self, value: Any) -> Array:
        return np.array(value, self.dtype, copy=None, ndmin=1)

    def number(self, value: Fraction) -> Array:
        try:
            rounded = float(value)
        except OverflowError:
            return self.array(np.inf if value > 0 else -np.inf)
        return self.array(rounded) + float(value - Fraction(rounded))

    def named(self, symbol: str) -> Array:
        match symbol:
            case "pi":
                return np.acos(self.array(-1))
            case "e":
                return np.exp(self.array(1))
        return self.array(self.dimension if symbol == "dim" else self.names[symbol])

    def apply(self, op: str, *args: Array) -> Array:
        """An operation that acts on each element."""
        if op in SPECIAL or op == "factorial":
            return self.array(operation(op)(*(arg.astype(float, copy=False) for arg in args)))
        if op in ("asin", "acos"):
            args = (np.where(abs(args[0]) < _ROUNDED_ONE, args[0].clip(-1, 1), np.nan),)
        value = self.array(operation(op)(*args))
        if op in TESTS or op in ("where", "pow"):
            # These would turn an undefined operand into a number.
            for arg in args[:1] if op == "where" else args:
                if (undefined := np.isnan(arg)).any():
                    value = np.where(undefined, np.nan, value)
        return value

    def norm(self, vector: Array, order: Expr | None) -> Array:
        if order is None:
            return self.apply("sqrt", _total(vector * vector))
        largest: Array = abs(vector).max(-1, keepdims=True)
        if order is INF:
            return largest
        # Scaled, so that a high order neither overflows nor underflows.
        scaled = abs(vector) / self.apply("where", largest, largest, self.array(1))
        p = self.apply("where", self.apply(">", self(order), self.array(0)), self(order), self.array(np.nan))
        return self.apply("mul", largest, self.apply("pow", _total(self.apply("pow", scaled, p)), 1 / p))

    def entry(self, matrix: Array, row: Array, column: Array) -> Array:
        if matrix.ndim == 2:
            return self.array(operation("entry")(matrix, row, column))
        # A written-out matrix whose entries vary with the points.
        places = np.arange(matrix.shape[-2] * matrix.shape[-1])
        place = operation("entry")(places.reshape(matrix.shape[-2:]), row, column)
        return _total(np.where(place == places, matrix.reshape(*matrix.shape[:-2], -1), 0 * place))

    def root_slope(self, root: Expr, row: int, column: int) -> Array:
        """The derivative of sqrtm(A) in A[row, column]."""
        roots, basis = matrix_root(self(root.args[0]))
        return self.array(basis @ (np.outer(basis[row], basis[column]) / np.add.outer(roots, roots)) @ basis.T)

    def phase(self, rate: Expr, position: Array) -> Array:
        """rate * position, less whole turns. A remainder is exact, so large positions keep their differences."""
        wide = Direct(self.names, self.dimension, dtype=np.longdouble)
        return self.array(wide(rate) * np.fmod(position, wide(2 * PI / rate)))

    def work_out(self, expr: Expr) -> Array:
        op, args = expr.op, expr.args
        match op:
            case "number":
                return self.number(expr.value)
            case "name":
                return self.named(expr.value)
            case "add" | "mul" | "and" | "or":
                return reduce(lambda a, b: self.apply(op, a, b), map(self, args))
            case "index":
                return self(args[0])[..., expr.value, None]
            case "slice":
                return self(args[0])[..., slice(*expr.value)]
            case "sqrtm":
                roots, basis = matrix_root(self(args[0]))
                return self.array(basis * roots @ basis.T)
            case "list" if args[0].op == "list":
                return np.stack(np.broadcast_arrays(*map(self, args)), -2)
            case "list":
                return np.concatenate(np.broadcast_arrays(*map(self, args)), -1)
            case "matmul":
                matrix, vector = map(self, args)
                return self.array(vector @ matrix.T if matrix.ndim == 2 else (matrix @ vector[..., None])[..., 0])
            case "entry":
                return self.entry(*map(self, args))
            case "epsilon":
                return self.array(np.finfo(self.dtype).eps)
            case "phase":
                return self.phase(args[0], self(args[1]))
            case "root_slope":
                return self.entry(self.root_slope(args[0].args[0], *expr.value), *map(self, args[0].args[1:]))
            case "limit":
                return self.apply("where", self(args[0]), self(args[2]), self(args[1]))
            case "noise":
                return self.apply("mul", self(args[0]), self.array(self.same))
            case "sum":
                return _total(self(args[0]))
            case "dot":
                return _total(self(args[0]) * self(args[1]))
            case "prod":
                return self.array(self(args[0]).prod(-1, keepdims=True))
            case "norm":
                return self.norm(self(args[0]), args[1] if args[1:] else None)
            case "delta":
                return self.array(self.apply("==", *map(self, args)).prod(-1, keepdims=True))
        return self.apply(op, *map(self, args))


def _total(vector: Array) -> Array:
    total: Array = vector.sum(-1, keepdims=True)
    return total

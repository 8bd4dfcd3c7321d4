"""The entries that the fast program leaves NaN or infinite: again in extended precision, then in ball arithmetic."""

from __future__ import annotations

import math
import warnings
from fractions import Fraction
from functools import cached_property

import numpy as np
from flint import fmpq

from kernelalgebra.algebra.balls import PRECISIONS, Evaluation, Value, vector
from kernelalgebra.algebra.precision import precision
from kernelalgebra.algebra.scalars import Arithmetic, Ball, Gap, Scalar, enclose
from kernelalgebra.errors import DataError
from kernelalgebra.language.functions import norm
from kernelalgebra.language.tree import Expr, X, Y, contains, name, node, number, substitute, subterms
from kernelalgebra.numeric.arrays import SPECIAL, Array
from kernelalgebra.numeric.direct import Direct
from kernelalgebra.numeric.inputs import on_domain
from kernelalgebra.numeric.plan import Binding
from kernelalgebra.numeric.products import UNDEFINED

_ARITHMETIC = Arithmetic(presume_real=True)
_GOOD_BITS = 56
# A ball this narrow, at the second precision or later, is taken for its midpoint even if that is about zero.
_NEGLIGIBLE = 2.0**-100
_NUMBERS_AT_ONCE = 1 << 15


class UndefinedEntry(DataError):
    """The kernel has no real value at a pair of the points."""


class Careful:
    """`square` says that y is x. `offsets` are the rows at which they start in the user's data."""

    def __init__(self, binding: Binding, x: Array, y: Array, square: bool, offsets: tuple[int, int] = (0, 0)) -> None:
        self.binding, self.plan = binding, binding.plan
        self.x, self.y, self.square, self.offsets = x, y, square, offsets
        self._overflowed = False

    def __call__(self, rows: Array, columns: Array) -> Array:
        """Each output at each pair (rows[k], columns[k])."""
        found = np.empty((len(self.plan.outputs), len(rows)))
        batch = max(1, _NUMBERS_AT_ONCE // self.plan.dimension)
        for start in range(0, len(rows), batch):
            part = slice(start, start + batch)
            self._extended(rows[part], columns[part], found[:, part])
        self._settle(rows, columns, found)
        return found

    def _extended(self, rows: Array, columns: Array, found: Array) -> None:
        plan = self.plan
        dtype = np.float64 if any(contains(output, *SPECIAL) for output in plan.outputs) else np.longdouble
        equal = (self.x[rows] == self.y[columns]).all(axis=1)
        for chosen, equal_points in ((equal, True), (~equal, False)):
            if chosen.any():
                i, j = rows[chosen], columns[chosen]
                x, y = (on_domain(plan.claim.domain, points.astype(dtype)) for points in (self.x[i], self.y[j]))
                same = self.square & (i == j)[:, None]
                direct = Direct({**self.binding.values, "x": x, "y": y}, plan.dimension, same, dtype)
                for place, output in enumerate(plan.guarded_at_equal_points if equal_points else plan.guarded):
                    found[place, chosen] = direct(output)[..., 0]

    def _settle(self, rows: Array, columns: Array, found: Array) -> None:
        settled: dict[tuple[object, ...], float] = {}
        for place, k in np.argwhere(~np.isfinite(found)).tolist():
            # Once one entry is seen to overflow, the other infinities are believed.
            if self._overflowed and math.isinf(found[place, k]):
                continue
            i, j = int(rows[k]), int(columns[k])
            key = (place, self.x[i].tobytes(), self.y[j].tobytes(), i == j)
            if key not in settled:
                settled[key] = self._exactly(place, i, j)
            found[place, k] = settled[key]
            if math.isinf(settled[key]) and not self._overflowed:
                self._overflowed = True
                warnings.warn(f"{self._subject(place)} overflows at {self._pair(i, j)}", RuntimeWarning, stacklevel=2)

    def _subject(self, place: int) -> str:
        return f"the derivative in {self.plan.variables[place - 1][0]}" if place else "the kernel"

    def _pair(self, i: int, j: int) -> str:
        i, j = i + self.offsets[0], j + self.offsets[1]
        return f"rows {i} and {j} of X" if self.square else f"row {i} of X and row {j} of Y"

    @cached_property
    def _trees(self) -> list[Expr]:
        """The outputs, with arrays and what only floating point knows of them written out as numbers."""
        direct = Direct(self.binding.values, self.plan.dimension)
        arrays = {name(symbol) for symbol, array in self.binding.values.items() if array.ndim}

        def written(term: Expr) -> Expr:
            if term.op == "root_slope":
                root, *indices = term.args[0].args
                return node("entry", _written(direct.root_slope(root, *term.value)), *map(written_out, indices))
            return _written(direct(term))

        def written_out(expr: Expr) -> Expr:
            found = (term for term in subterms(expr) if term in arrays or term.op in ("sqrtm", "root_slope"))
            return substitute(expr, {term: written(term) for term in found})

        return list(map(written_out, self.plan.outputs))

    def _exactly(self, place: int, i: int, j: int) -> float:
        known = {name(s): _rational(float(array)) for s, array in self.binding.values.items() if not array.ndim}
        for bits in PRECISIONS[1:]:
            with precision(bits):
                points = {X: self._point(self.x[i]), Y: self._point(self.y[j])}
                value: Scalar = _WithDigamma(_ARITHMETIC, known | points, self.square and i == j)(self._trees[place])
                if not isinstance(value, Gap):
                    ball = enclose(value)
                    if ball.rel_accuracy_bits() > _GOOD_BITS or (ball.rad() < _NEGLIGIBLE and bits > PRECISIONS[1]):
                        return float(ball.mid())
                    value = Gap.IMPRECISE
            if value is not Gap.IMPRECISE:
                break
        message = f"{self._subject(place)} is undefined at {self._pair(i, j)}, where it has {Gap(value).value}"
        if value is Gap.UNRESOLVED:
            message += f"; no limit was found on {self.plan.claim.domain}, but one may be on a smaller domain"
        raise UndefinedEntry(message)

    def _point(self, row: Array) -> Value:
        parts = list(map(_rational, row.tolist()))
        for block, start, stop in self.plan.claim.domain.spans():
            if block.kind == "sphere":
                parts[start:stop] = Evaluation(_ARITHMETIC, {X: tuple(parts[start:stop])})(X / norm(X))
        return vector(parts)


class _WithDigamma(Evaluation):
    def _work_out(self, term: Expr) -> Value:
        if term.op != "digamma":
            return super()._work_out(term)
        argument = self(term.args[0])
        if isinstance(argument, Gap | tuple) or not (ball := enclose(argument).digamma()).is_finite():
            return Gap.UNRESOLVED
        return Ball(ball, term.op, [argument])


def _rational(value: float) -> fmpq:
    return fmpq(*value.as_integer_ratio())


def _written(array: Array) -> Expr:
    if array.ndim:
        return node("list", *map(_written, array))
    return number(Fraction(float(array))) if np.isfinite(array) else UNDEFINED

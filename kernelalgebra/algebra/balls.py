"""The value of a tree at exact points. The arithmetic is a parameter: `scalars` for numbers, `germs` along a path."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import Any, Protocol

from flint import fmpq

from kernelalgebra.algebra.budget import checkpoint
from kernelalgebra.algebra.scalars import NO, Gap
from kernelalgebra.language.tree import INF, Expr

# A scalar of the arithmetic, or a tuple of two or more.
Value = Any
PRECISIONS = (64, 256, 1024, 4096)


class Calculator(Protocol):
    def leaf(self, term: Expr) -> Any:
        """A number, pi or e."""

    def truth(self, value: Any) -> bool | Gap:
        """Whether the test of a `where` is nonzero."""

    def calculate(self, op: str, args: Sequence[Any]) -> Any:
        """One operation on scalars. Rationals and Gaps are scalars of every arithmetic."""


def vector(parts: Iterable[Any]) -> Value:
    """A vector with one coordinate is a number."""
    found = tuple(parts)
    return found[0] if len(found) == 1 else found


def coordinates(value: Value) -> tuple[Any, ...]:
    return value if isinstance(value, tuple) else (value,)


def _aligned(values: Sequence[Value]) -> Iterable[tuple[Any, ...]]:
    """The arguments for each coordinate. Shapes were checked, so vectors have one length."""
    if tuple not in map(type, values):
        return [tuple(values)]
    return zip(*(value if isinstance(value, tuple) else repeat(value) for value in values), strict=False)


def _rational_vectors(values: Sequence[Value]) -> bool:
    return all(isinstance(value, tuple) and set(map(type, value)) == {fmpq} for value in values)


class Evaluation:
    """`known` holds x, y and dim, and collects every subterm. `same_index` is what `noise` goes by."""

    def __init__(self, calculator: Calculator, known: dict[Expr, Value], same_index: bool = True) -> None:
        self.calculator, self.calculate = calculator, calculator.calculate
        self.known, self.same_index = known, same_index

    def __call__(self, term: Expr) -> Value:
        value = self.known.get(term)
        if value is None:
            value = self.known[term] = self._work_out(term)
        return value

    def _work_out(self, term: Expr) -> Value:
        op, args = term.op, term.args
        match op:
            case "number" | "name":
                return self.calculator.leaf(term)
            case "where":
                return self._choice(self(args[0]), args[1], args[2])
            case "limit":
                return self._choice(self(args[0]), args[2], args[1])
            case "noise":
                return self(args[0]) if self.same_index else NO
            case "index":
                return coordinates(self(args[0]))[term.value]
            case "slice":
                return vector(coordinates(self(args[0]))[slice(*term.value)])
            case "list":
                return vector(map(self, args))
            case "matmul":
                return vector(self._dot(self(row), self(args[1])) for row in args[0].args)
            case "entry":
                return self._entry(args[0], self(args[1]), self(args[2]))
            case "norm":
                return self._norm(self(args[0]), *args[1:])
        values = list(map(self, args))
        match op:
            case "dot":
                return self._dot(*values)
            case "sum" | "prod":
                return self.calculate("add" if op == "sum" else "mul", coordinates(values[0]))
            case "delta":
                return self.calculate("and", coordinates(self._each("==", values)))
        return self._each(op, values)

    def _each(self, op: str, values: Sequence[Value]) -> Value:
        if tuple not in map(type, values):
            return self.calculate(op, values)
        if op == "add" and len(values) == 2 and _rational_vectors(values):  # x - y, where large witnesses spend most
            return tuple(map(operator.add, *values))
        checkpoint()
        return tuple(self.calculate(op, parts) for parts in _aligned(values))

    def _dot(self, left: Value, right: Value) -> Value:
        if _rational_vectors((left, right)):
            return self.calculate("add", tuple(map(operator.mul, left, right)))
        return self.calculate("add", coordinates(self._each("mul", (left, right))))

    def _norm(self, value: Value, order: Expr | None = None) -> Value:
        if order is None:
            return self.calculate("sqrt", [self._dot(value, value)])
        sizes = self._each("abs", [value])
        if order is INF:
            largest = NO
            for size in coordinates(sizes):
                largest = self.calculate("max", (largest, size))
            return largest
        power = self(order)
        if self.calculator.truth(self.calculate(">", (power, NO))) is not True:
            return Gap.UNRESOLVED
        total = self.calculate("add", coordinates(self._each("pow", (sizes, power))))
        return self.calculate("pow", (total, self.calculate("div", (fmpq(1), power))))

    def _choice(self, test: Value, yes: Expr, no: Expr) -> Value:
        """A Gap is a value, so one in the branch that is not chosen does no harm."""
        truth = self.calculator.truth
        return vector(
            chosen if isinstance(chosen := truth(condition), Gap) else first if chosen else second
            for condition, first, second in _aligned((test, self(yes), self(no)))
        )

    def _entry(self, matrix: Expr, *places: Value) -> Value:
        for place in places:
            if not isinstance(place, fmpq) or place.q != 1 or not 0 <= place < len(matrix.args):
                return Gap.UNRESOLVED
            matrix = matrix.args[int(place.p)]
        return self(matrix)

"""An instance of a claim at exact points: whether it admits them, and its values there. Use inside `precision`."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache

from kernelalgebra.algebra.balls import Calculator, Evaluation, Value, coordinates, vector
from kernelalgebra.algebra.budget import Undecided, checkpoint
from kernelalgebra.algebra.context import Context
from kernelalgebra.algebra.germs import GermArithmetic
from kernelalgebra.algebra.scalars import Arithmetic, Gap, Real, Scalar
from kernelalgebra.algebra.singularities import with_limits
from kernelalgebra.language.assumptions import Assumptions
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.domains import REALS
from kernelalgebra.language.tree import ZERO, Expr, X, Y

Point = Sequence[Real]


@lru_cache(maxsize=4096)
def _exactly(constant: Expr) -> Fraction | None:
    try:
        return Context.of(Claim(ZERO, REALS, Assumptions())).form(constant).rational
    except Undecided:
        return None


@lru_cache(maxsize=64)
def completed(instance: Claim) -> Expr:
    """The formula with its limits at removable singularities."""
    return with_limits(instance.formula, Context.of(instance))


STRICT, LENIENT = Arithmetic(_exactly), Arithmetic(_exactly, presume_real=True)


def constant(expr: Expr) -> Scalar:
    value: Scalar = Evaluation(STRICT, {})(expr)
    return value


def unmet(conditions: Sequence[Expr], point: Sequence[Value], calculator: Calculator = STRICT) -> Expr | None:
    """The first condition that is not proved in every coordinate."""
    evaluate = Evaluation(calculator, {X: vector(point)})
    for condition in conditions:
        if any(calculator.truth(part) is not True for part in coordinates(evaluate(condition))):
            return condition
    return None


def requirements(instance: Claim) -> list[Expr]:
    return [*instance.domain.conditions(X), *instance.assumptions.conditions]


class Entries:
    """The Gram matrix, entry by entry. What depends on one point alone is worked out once."""

    def __init__(self, instance: Claim, points: Sequence[Point]) -> None:
        self.instance = instance
        self.rows: list[dict[Expr, Value]] = []
        self.columns: list[dict[Expr, Value]] = []
        self.diagonal: list[Scalar] = []
        for point in points:
            checkpoint()
            known = {X: vector(point), Y: vector(point)}
            self.diagonal.append(self._value(known, True))
            self.rows.append({term: value for term, value in known.items() if "y" not in term.names})
            self.columns.append({term: value for term, value in known.items() if "x" not in term.names})

    def __call__(self, row: int, column: int) -> Scalar:
        checkpoint()
        return self.diagonal[row] if row == column else self._value(self.rows[row] | self.columns[column], False)

    def _value(self, known: dict[Expr, Value], same_index: bool) -> Scalar:
        evaluate = Evaluation(LENIENT, known, same_index)
        value: Scalar = evaluate(self.instance.formula)
        if value is Gap.UNRESOLVED:
            # A limit is a number. Whatever else the completed formula gives proves nothing.
            limit: Scalar = evaluate(completed(self.instance))
            return value if limit in (Gap.POLE, Gap.NOT_REAL) else limit
        return value


def limit_along(instance: Claim, ends: Sequence[Point], directions: Sequence[Point], same_index: bool) -> Scalar:
    """Of k(p + t*u, q + t*v) as t falls to 0. UNRESOLVED unless both lines are proved to start out in the domain."""
    inside, kernel = GermArithmetic(STRICT, frozen=False), GermArithmetic(STRICT, frozen=True)
    lines = [list(map(inside.line, end, direction)) for end, direction in zip(ends, directions, strict=True)]
    if any(unmet(requirements(instance), line, inside) is not None for line in lines):
        return Gap.UNRESOLVED
    return kernel.limit(Evaluation(kernel, {X: vector(lines[0]), Y: vector(lines[1])}, same_index)(instance.formula))

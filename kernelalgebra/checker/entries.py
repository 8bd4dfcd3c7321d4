"""An instance of a claim at exact points: whether it admits them, and its values there. Use inside `precision`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

from flint import fmpq, fmpz_mat

from kernelalgebra.algebra.balls import Calculator, Evaluation, Value, coordinates, vector
from kernelalgebra.algebra.budget import Undecided, checkpoint
from kernelalgebra.algebra.context import Context
from kernelalgebra.algebra.germs import GermArithmetic
from kernelalgebra.algebra.scalars import Arithmetic, Gap, Real, Scalar, enclose
from kernelalgebra.algebra.singularities import with_limits
from kernelalgebra.algebra.special import linearised
from kernelalgebra.language.assumptions import Assumptions
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.domains import REALS
from kernelalgebra.language.functions import FUNCTIONS, dot, total
from kernelalgebra.language.tree import ZERO, Expr, X, Y

Point = Sequence[Real]
_FEW_NUMBERS, _MAX_REPEATS, _SHORT_BITS = 40, 20_000, 128
_INNER_PRODUCTS = {dot(X, Y), dot(Y, X), total(X * Y)}
_SQUARED_DISTANCES = {dot(X - Y, X - Y), dot(Y - X, Y - X), total((X - Y) ** 2)}


@lru_cache(maxsize=4096)
def _exactly(constant: Expr) -> Fraction | int | None:
    context = Context.of(Claim(ZERO, REALS, Assumptions()))
    try:
        return linearised(context, context.form(constant)).rational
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


def written_value(instance: Claim, x: Point, y: Point, same_index: bool) -> Scalar:
    """With no limit taken."""
    value: Scalar = Evaluation(LENIENT, {X: vector(x), Y: vector(y)}, same_index)(instance.formula)
    return value


def _inputs(term: Expr) -> list[Expr]:
    """Subterms whose values determine that of `term`, such as the squared distance in a radial kernel."""
    if term.op == "norm" and len(term.args) == 1:
        return [dot(term.args[0], term.args[0])]
    reads_vectors = term.op in ("index", "slice", "list", "matmul", "entry") or (
        term.op in FUNCTIONS and FUNCTIONS[term.op].reduces
    )
    if reads_vectors or not any(len(arg.points) == 2 for arg in term.args):
        return [term]
    return list(dict.fromkeys(found for arg in term.args if arg.points for found in _inputs(arg)))


def _scaled_products(points: Sequence[Sequence[Any]]) -> Any:
    """A multiple of the matrix of inner products, in whole numbers. None unless the points are short fractions."""
    scale = 1
    for value in (value for point in points for value in point):
        if not isinstance(value, fmpq) or max(value.height_bits(), scale.bit_length()) > _SHORT_BITS:
            return None
        scale = math.lcm(scale, int(value.q))
    whole = fmpz_mat([[int(value * scale) for value in point] for point in points])
    return whole * whole.transpose()


class Entries:
    """The Gram matrix, entry by entry. What depends on one point alone, or repeats on a lattice, is worked out once."""

    def __init__(self, instance: Claim, points: Sequence[Point]) -> None:
        self.instance, self.inputs = instance, _inputs(instance.formula)
        self.few = sum(map(len, points)) <= _FEW_NUMBERS
        self.by_distance = _SQUARED_DISTANCES.issuperset(self.inputs)
        quick = not self.few and (self.by_distance or _INNER_PRODUCTS.issuperset(self.inputs))
        self.products = _scaled_products(points) if quick else None
        self.rows: list[dict[Expr, Value]] = []
        self.columns: list[dict[Expr, Value]] = []
        self.diagonal: list[Scalar] = []
        self.repeats: dict[object, Scalar] = {}
        for point in points:
            checkpoint()
            evaluate = Evaluation(LENIENT, {X: vector(point), Y: vector(point)})
            self.diagonal.append(self._or_limit(evaluate(instance.formula), evaluate))
            self.rows.append({term: value for term, value in evaluate.known.items() if "y" not in term.names})
            self.columns.append({term: value for term, value in evaluate.known.items() if "x" not in term.names})

    def __call__(self, row: int, column: int) -> Scalar:
        if row == column:
            return self.diagonal[row]
        checkpoint()
        key: object = None
        if (products := self.products) is not None:
            inner = products[row, column]
            key = int(products[row, row] + products[column, column] - 2 * inner if self.by_distance else inner)
            if (seen := self.repeats.get(key, Gap.UNRESOLVED)) is not Gap.UNRESOLVED:
                return seen
        evaluate = Evaluation(LENIENT, self.rows[row] | self.columns[column], same_index=False)
        if key is None:
            # A Ball is equal only to itself. A pair of integers hashes faster than a fraction.
            key = tuple([(part.p, part.q) if isinstance(part, fmpq) else part for part in map(evaluate, self.inputs)])
        value = self.repeats.get(key)
        if value is None:
            value = evaluate(self.instance.formula)
            if len(self.repeats) < _MAX_REPEATS:
                self.repeats[key] = value
        return self._or_limit(value, evaluate)

    def _or_limit(self, value: Scalar, evaluate: Evaluation) -> Scalar:
        """If there is a joint limit, every path gives it. If there is none, the kernel is invalid for that reason."""
        if value is not Gap.UNRESOLVED:
            return value
        ends = [coordinates(evaluate.known[point]) for point in (X, Y)]

        def by_path() -> Scalar:
            paths = ([inward(ends[0], side), inward(ends[1], 2 * side)] for side in (1, -1))
            found = (limit_along(self.instance, ends, path, evaluate.same_index) for path in paths)
            return next((limit for limit in found if not isinstance(limit, Gap)), value)

        def by_table() -> Scalar:
            limit: Scalar = evaluate(completed(self.instance))
            return limit

        # A path is quick for a few points, and the table's one slow rewrite pays for many.
        limits = (find() for find in ((by_path, by_table) if self.few else (by_table, by_path)))
        return next((limit for limit in limits if not isinstance(limit, Gap)), value)


def inward(point: Point, speed: int) -> list[fmpq]:
    """A direction in which every coordinate falls if it is positive, and rises if it is not."""
    return [fmpq(-speed if enclose(value) > 0 else speed) for value in point]


def limit_along(instance: Claim, ends: Sequence[Point], directions: Sequence[Point], same_index: bool) -> Scalar:
    """Of k(p + t*u, q + t*v) as t falls to 0. UNRESOLVED unless both lines are proved to start out in the domain."""
    inside, kernel = GermArithmetic(STRICT, frozen=False), GermArithmetic(STRICT, frozen=True)
    lines = [list(map(inside.line, end, direction)) for end, direction in zip(ends, directions, strict=True)]
    if any(unmet(requirements(instance), line, inside) is not None for line in lines):
        return Gap.UNRESOLVED
    return kernel.limit(Evaluation(kernel, {X: vector(lines[0]), Y: vector(lines[1])}, same_index)(instance.formula))

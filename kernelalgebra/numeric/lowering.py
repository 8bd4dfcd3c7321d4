"""A simplified tree as a straight-line program over tiles. What needs at most one point is computed beforehand."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce

from kernelalgebra.language.functions import FUNCTIONS
from kernelalgebra.language.tree import ONE, ZERO, Expr, node, subterms
from kernelalgebra.numeric.arrays import TESTS
from kernelalgebra.numeric.guards import tolerant_exponents
from kernelalgebra.numeric.products import (
    base_and_exponent,
    by_points,
    difference,
    factors,
    is_pair,
    is_subtracted,
    split,
    times,
    without_one,
)
from kernelalgebra.numeric.signs import literal
from kernelalgebra.numeric.simplify import JUMPS, Simplifier

# Each loop over coordinates, with the operation that gathers them and the value that it starts from.
LOOPS = {"sum": ("add", 0.0), "prod": ("mul", 1.0), "norm": ("max", 0.0)}
# In compiled code, so few coordinates are best written out, and up to so many, a loop beats a matrix product.
_FEW_COORDINATES, _MANY_COORDINATES = 4, 8
_MAX_MULTIPLIED_POWER = 64
_PARTIAL = {"div", "entry", "log", "log1p", "asin", "acos", "gcd", "lcm", "gamma", "beta", "binomial"} | {
    op for op in FUNCTIONS if op.startswith("bessel")
}


@dataclass(frozen=True, eq=False)
class Step:
    """`op` is an operation of `arrays`, of `LOOPS` or of `pairwise`, or "leaf" for the tree `leaf`.

    A step with a `width` above 1 has a value for each coordinate, and runs inside a loop.
    """

    op: str
    args: tuple[Step, ...] = ()
    width: int = 1
    leaf: Expr = ONE


def in_order(roots: Iterable[Step], inside: bool = False) -> list[Step]:
    """Each step once, after its arguments. With `inside`, only a loop's own steps."""
    done: dict[Step, None] = {}
    # Long sums make chains too deep for recursion.
    pending = list(roots)[::-1]
    while pending:
        step = pending[-1]
        waiting = [arg for arg in step.args if arg not in done and not (inside and arg.width == 1)]
        if waiting:
            pending += reversed(waiting)
        else:
            done[pending.pop()] = None
    return list(done)


class Lowering:
    """`compiled` says that loops over coordinates are cheap, as they are under numba.

    `kernel` is the formula before its guards, whose own comparisons do not need the last bit. `steps` has the step
    that gives each of the guarded `outputs`.
    """

    def __init__(self, simplify: Simplifier, kernel: Expr, outputs: list[Expr], compiled: bool) -> None:
        self.simplify, self.compiled = simplify, compiled
        self._under_jumps = {term for jump in subterms(kernel) if jump.op in JUMPS for term in subterms(jump)}
        self._steps: dict[tuple[object, ...], Step] = {}
        self._lowered: dict[Expr, Step] = {}
        self._tolerant = tolerant_exponents(outputs)
        self.steps = [self(output) if is_pair(output) else self._step("copy", self(output)) for output in outputs]

    def __call__(self, expr: Expr) -> Step:
        if expr not in self._lowered:
            self._lowered[expr] = self._lower(expr) if is_pair(expr) else self._leaf(expr)
        return self._lowered[expr]

    def _leaf(self, expr: Expr) -> Step:
        return Step("leaf", (), self.simplify.width(expr), expr)

    def _step(self, op: str, *args: Step, reduces: bool = False) -> Step:
        width = 1 if reduces else max(arg.width for arg in args)
        return self._steps.setdefault((op, args), Step(op, args, width))

    def _whole(self, op: str, *operands: Expr) -> Step:
        """A step of `pairwise`, which takes its operands for all the points at once."""
        args = tuple(self._steps.setdefault((operand,), Step("leaf", leaf=operand)) for operand in operands)
        return self._step(op, *args, reduces=True)

    def _lower(self, expr: Expr) -> Step:
        op, args = expr.op, expr.args
        if expr in self._tolerant:
            rate, total = split(expr)
            if (step := self._reduction("sum", total.args[0])).op == "squared_distance":
                return self._whole("exponent", *(arg.leaf for arg in step.args), rate)
        match op:
            case "add":
                return self._sum(args)
            case "mul":
                return self._product(args)
            case "pow":
                return self._power(*args)
            case "sum" | "prod" | "norm":
                return self._reduction(op, args[0])
            case "noise":
                return self._step("same", reduces=True)
            case "list":
                return self(args[0])
            case "limit":
                return self._step("where", self(args[0]), self(args[2]), self(args[1]))
            case "besselj" | "besseli" | "besselk" if args[0] in (ZERO, ONE):
                # SciPy has faster routines for these orders.
                return self._step(f"{op}{args[0]}", self(args[1]))
            case "entry":
                matrix = self._steps.setdefault((args[0],), Step("leaf", leaf=args[0]))
                return self._step(op, matrix, *map(self, args[1:]))
        steps = list(map(self, args))
        result = reduce(lambda a, b: self._step(op, a, b), steps) if op in ("and", "or") else self._step(op, *steps)
        for arg in args if op in TESTS else args[:1] if op == "where" else ():
            if self._may_be_undefined(arg):
                # A test would turn NaN into a number.
                result = self._step("add", result, self._step("mul", self(ZERO), self(arg)))
        return result

    def _may_be_undefined(self, expr: Expr) -> bool:
        def partial(term: Expr) -> bool:
            if term.op != "pow":
                return term.op in _PARTIAL
            return not literal(term.args[1]) and not self.simplify.signs.nonnegative(term.args[0])

        return any(map(partial, subterms(expr)))

    def _sum(self, terms: tuple[Expr, ...]) -> Step:
        count = next(count for count in range(len(terms)) if is_pair(node("add", *terms[: count + 1]))) or 1
        total = self(node("add", *terms[:count]) if count > 1 else terms[0])
        for term in terms[count:]:
            subtracted = is_subtracted(term)
            total = self._step("sub" if subtracted else "add", total, self(times(-1, term) if subtracted else term))
        return total

    def _product(self, parts: tuple[Expr, ...]) -> Step:
        constant, left, right, pairs = by_points(parts)
        below = [base**-exponent for base, exponent in map(base_and_exponent, pairs) if exponent < 0]
        above = [factor for factor in pairs if base_and_exponent(factor)[1] >= 0]
        # The constant joins a factor of one point, where it costs nothing.
        singles = (times(constant, left), right) if left is not ONE else (times(constant, right),)
        product = self._multiplied([*above, *without_one(*singles)] or [ONE])
        return self._step("div", product, self._multiplied(below)) if below else product

    def _multiplied(self, parts: list[Expr]) -> Step:
        return reduce(lambda a, b: self._step("mul", a, b), map(self, parts))

    def _power(self, base: Expr, exponent: Expr) -> Step:
        if not literal(exponent, 4) or not 0 < abs(exponent.value) <= _MAX_MULTIPLIED_POWER:
            return self._general_power(base, exponent)
        raised = self._raised(self(base), abs(exponent.value))
        return raised if exponent.value > 0 else self._step("div", self(ONE), raised)

    def _general_power(self, base: Expr, exponent: Expr) -> Step:
        if node("pow", base, exponent) in self._under_jumps:
            return self._step("exact_pow", self(base), self(exponent))
        if exponent is not ZERO and self.simplify.signs.nonnegative(base):
            return self(node("exp", times(exponent, node("log", base))))
        return self._step("pow", self(base), self(exponent))

    def _raised(self, base: Step, exponent: Fraction) -> Step:
        if exponent == 1:
            return base
        if exponent < 1:
            return self._raised(self._step("sqrt", base), 2 * exponent)
        if exponent % 2 == 0:
            return self._step("square", self._raised(base, exponent / 2))
        rest = exponent % 1 or Fraction(1)
        return self._step("mul", self._raised(base, exponent - rest), self._raised(base, rest))

    def _reduction(self, op: str, vector: Expr) -> Step:
        width = self.simplify.width(vector)
        mixed = self.simplify.mixes_coordinates(vector)
        if not self.compiled or width > (_FEW_COORDINATES if mixed else _MANY_COORDINATES):
            routine = self._quadratic(vector) if op == "sum" else None
            if routine := routine or (None if self.compiled else self._distance(op, vector)):
                return routine
        if mixed or (self.compiled and width <= _FEW_COORDINATES):
            return self(self.simplify.written_out(op, vector))
        return self._step(op, self(self.simplify.size(vector) if op == "norm" else vector), reduces=True)

    def _quadratic(self, vector: Expr) -> Step | None:
        """A sum that a matrix product can give."""
        weights, left, right, pairs = by_points(factors(vector))
        if not pairs:
            return self._whole("inner", times(weights, left), right)
        if without_one(left, right):
            return None
        base, exponent = base_and_exponent(pairs[0])
        mapping, gap = ONE, None
        if len(pairs) == 1 and exponent == 2:
            mapping, gap = base.args if base.op == "matmul" else (ONE, base)
        elif len(pairs) == 2 and weights is ONE:
            plain, mapped = sorted(pairs, key=lambda factor: factor.op == "matmul")
            if mapped.op == "matmul" and mapped.args[1] is plain:
                weights, gap = mapped.args
        if gap is None or mapping.points or weights.points or (ends := _ends(gap, self.simplify)) is None:
            return None
        return self._whole("squared_distance", *ends, mapping, weights)

    def _distance(self, op: str, vector: Expr) -> Step | None:
        """A sum or a largest size of differences, which SciPy has in one pass."""
        gap = vector if op == "norm" else vector.args[0] if (op, vector.op) == ("sum", "abs") else None
        ends = None if gap is None else _ends(gap, self.simplify)
        return ends and self._whole("chebyshev" if op == "norm" else "cityblock", *ends)


def _ends(gap: Expr, simplify: Simplifier) -> tuple[Expr, Expr] | None:
    """The vectors u(x) and v(y), if the gap is u - v or v - u."""
    ends = difference(gap)
    if ends is None or simplify.width(ends[0]) != simplify.width(ends[1]):
        return None
    return ends if "x" in ends[0].names else (ends[1], ends[0])

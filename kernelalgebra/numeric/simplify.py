"""A tree rewritten over fewer operations, for one dimension, so that equal work is shared and constants gather."""

from __future__ import annotations

from fractions import Fraction
from math import factorial

from kernelalgebra.language.functions import FUNCTIONS
from kernelalgebra.language.shapes import Shapes
from kernelalgebra.language.tree import (
    COMPARISONS,
    DIM,
    HALF,
    INF,
    ONE,
    PI,
    ZERO,
    E,
    Expr,
    Operand,
    equals,
    lift,
    node,
    number,
    subterms,
)
from kernelalgebra.numeric.products import UNDEFINED, factors, is_pair, plus, times
from kernelalgebra.numeric.signs import Signs, is_even, literal

# Here the last bit of an argument matters, so a quotient is not turned into a product with a reciprocal.
JUMPS = {*COMPARISONS, "entry", "gcd", "lcm", "sign", "floor", "integer", "delta"}
_MAX_FOLDED_BITS = 4096
_MAX_PLAIN_NORM = 8
_MAX_ELEMENTARY_ORDER = 12


class Simplifier:
    """Afterwards there is no neg, sqrt, dot, delta or factorial, the only norm is the largest size, and
    `div` is left only under a jump. Reductions that mention a name in `unrolled` are written out."""

    def __init__(self, shapes: Shapes, signs: Signs, dimension: int, unrolled: frozenset[str] = frozenset()) -> None:
        self.shapes, self.signs, self.dimension, self.unrolled = shapes, signs, dimension, unrolled
        self._done: dict[tuple[Expr, bool], Expr] = {}
        self._coordinates: dict[tuple[Expr, int], Expr] = {}

    def width(self, expr: Expr) -> int:
        length = self.shapes(expr)
        return length.offset if length else 1

    def __call__(self, expr: Expr, exact: bool = False) -> Expr:
        if (expr, exact) not in self._done:
            result = self._done[expr, exact] = self._rewrite(expr, exact)
            self._done.setdefault((result, exact), result)
        return self._done[expr, exact]

    def _rewrite(self, expr: Expr, exact: bool) -> Expr:
        op = expr.op
        reduces = op in FUNCTIONS and FUNCTIONS[op].reduces
        args = [self(arg, op in JUMPS or (exact and not reduces)) for arg in expr.args]
        if reduces:
            return self._reduction(op, args, max(self.width(arg) for arg in expr.args if arg is not INF))
        match op:
            case "name":
                return number(self.dimension) if expr is DIM else expr
            case "div" if exact:
                return node(op, *args)
            case "pow" if expr.args[0].op == "number" and expr.args[0].value < 0:
                return self.power(args[0], self(expr.args[1], exact=True))
            case "index":
                return self.coordinate(args[0], expr.value % self.width(expr.args[0]))
            case "slice":
                return self._slice(args[0], range(self.width(expr.args[0]))[slice(*expr.value)])
            case "matmul" if self.width(expr) == 1 or self.width(expr.args[1]) == 1:
                rows = [self.coordinate(node(op, *args), row) for row in range(self.width(expr))]
                return node("list", *rows) if rows[1:] else rows[0]
        return self.build(op, args, expr.value)

    def build(self, op: str, args: list[Expr], value: object = None) -> Expr:
        """An operation on arguments that are already simplified."""
        match op:
            case "add":
                return plus(*args)
            case "mul":
                return times(*args)
            case "neg":
                return times(-1, *args)
            case "div":
                return times(args[0], self.power(args[1], -1))
            case "pow":
                return self.power(*args)
            case "sqrt":
                return self.power(args[0], HALF)
            case "abs":
                return self.size(args[0])
            case "cos":
                return node(op, _without_abs(args[0]))
            case "noise":
                return times(args[0], node(op, ONE))
            case "factorial":
                return node("gamma", plus(args[0], 1))
            case "entry" if args[0].op == "list" and args[0].names - {"pi", "e"}:
                return _written_entry(*args)
            case "besselk" if literal(args[0], 2) and not literal(args[0]):
                if abs(args[0].value) < _MAX_ELEMENTARY_ORDER:
                    return self._elementary_besselk(int(abs(args[0].value)), args[1])
        return node(op, *args, value=value)

    def size(self, expr: Expr) -> Expr:
        if expr.op == "number":
            return number(abs(expr.value))
        if expr.op == "mul":
            return times(*map(self.size, expr.args))
        return expr if self.signs.nonnegative(expr) else node("abs", _up_to_sign(expr))

    def power(self, base: Expr, operand: Operand) -> Expr:
        exponent = lift(operand)
        if exponent is ONE:
            return base
        if base is E:
            return node("exp", exponent)
        if base.op == "exp":
            return node("exp", times(base.args[0], exponent))
        if is_even(exponent):
            base = _up_to_sign(base)
        if base.op == "number" and literal(exponent) and (base.value or exponent.value >= 0):
            bits = max(abs(base.value.numerator), base.value.denominator).bit_length()
            if bits * abs(exponent.value) < _MAX_FOLDED_BITS:
                return number(base.value**exponent.value)
        # Higher powers of the separate factors might overflow where the whole does not.
        if base.op == "mul" and literal(exponent) and 0 < abs(exponent.value) <= 2:
            return times(*(self.power(factor, exponent) for factor in base.args))
        if base.op == "pow":
            inner, first = base.args
            if self.signs.nonnegative(inner) or (literal(first) and literal(exponent) and exponent.value > 0):
                return self.power(inner, times(first, exponent))
        return node("pow", base, exponent)

    def _elementary_besselk(self, whole: int, t: Expr) -> Expr:
        """K of order whole + 1/2, by Horner's rule in 1/t."""
        series, reciprocal = ZERO, self.power(t, -1)
        for k in range(whole, -1, -1):
            coefficient = Fraction(factorial(whole + k), factorial(k) * factorial(whole - k) * 2**k)
            series = plus(ZERO if series is ZERO else times(series, reciprocal), coefficient)
        return times(self.power(times(HALF, PI), HALF), self.power(t, -HALF), node("exp", times(-1, t)), series)

    def _reduction(self, op: str, args: list[Expr], width: int) -> Expr:
        match op, args[1:]:
            case "dot", _:
                return self.reduce("sum", times(*args), width)
            case "delta", _:
                gap = plus(args[0], times(-1, args[1]))
                return equals(*args) if width == 1 else equals(self.reduce("norm", gap, width), 0)
            case "norm", orders if orders != [INF]:
                return self._norm(args[0], orders[0] if orders else number(2), width)
        return self.reduce(op, args[0], width)

    def _norm(self, vector: Expr, order: Expr, width: int) -> Expr:
        if not self.signs.positive(order):
            order = node("where", order > 0, order, UNDEFINED)
        elif width == 1:
            return self.size(vector)
        scale = ONE
        if order.op != "number" or order.value > _MAX_PLAIN_NORM:
            largest = self.reduce("norm", vector, width)
            scale = node("where", largest, largest, ONE)
        powers = self.power(times(self.size(vector), self.power(scale, -1)), order)
        return times(scale, self.power(self.reduce("sum", powers, width), self.power(order, -1)))

    def reduce(self, op: str, vector: Expr, width: int) -> Expr:
        """The sum, the product or (as "norm") the largest size of `width` coordinates."""
        if self.width(vector) == 1:
            return {"sum": times(width, vector), "prod": self.power(vector, width), "norm": self.size(vector)}[op]
        if op == "sum" and (numbers := [factor for factor in factors(vector) if self.width(factor) == 1]):
            rest = times(*(factor for factor in factors(vector) if factor not in numbers))
            return times(*numbers, self.reduce(op, rest, width))
        if op == "prod" and (found := [factor for factor in factors(vector) if factor.op == "exp"]):
            rest = times(*(factor for factor in factors(vector) if factor is not found[0]))
            return times(node("exp", self.reduce("sum", found[0].args[0], width)), self.reduce(op, rest, width))
        if vector.names & self.unrolled:
            return self.written_out(op, vector)
        return node(op, vector, INF) if op == "norm" else node(op, vector)

    def written_out(self, op: str, vector: Expr) -> Expr:
        parts = [self.coordinate(vector, place) for place in range(self.width(vector))]
        if op != "norm":
            return plus(*parts) if op == "sum" else times(*parts)
        while len(parts) > 1:
            parts = [*parts[2:], node("max", *map(self.size, parts[:2]))]
        return parts[0]

    def mixes_coordinates(self, vector: Expr) -> bool:
        """Whether a coordinate's value for a pair needs more than that coordinate of each operand."""
        return any(term.op in ("list", "matmul") and is_pair(term) for term in subterms(vector))

    def coordinate(self, vector: Expr, place: int) -> Expr:
        if (vector, place) not in self._coordinates:
            self._coordinates[vector, place] = self._coordinate(vector, place)
        return self._coordinates[vector, place]

    def _coordinate(self, vector: Expr, place: int) -> Expr:
        args = vector.args
        if vector.op == "list":
            return args[place]
        if vector.op == "matmul":
            columns = range(self.width(args[1]))
            return plus(*(times(_entry(args[0], place, j), self.coordinate(args[1], j)) for j in columns))
        if self.width(vector) == 1:
            return vector
        if vector.op == "name":
            return node("index", vector, value=place)
        if vector.op == "slice":
            return node("index", args[0], value=vector.value[0] + place)
        return self._like(vector, [self.coordinate(arg, place) for arg in args])

    def _slice(self, vector: Expr, places: range) -> Expr:
        if len(places) == 1 or self.width(vector) == 1:
            return self.coordinate(vector, places[0])
        if vector.op == "name":
            return node("slice", vector, value=(places.start, places.stop))
        if vector.op in ("list", "matmul", "slice"):
            return node("list", *(self.coordinate(vector, place) for place in places))
        return self._like(vector, [self._slice(arg, places) for arg in vector.args])

    def _like(self, expr: Expr, args: list[Expr]) -> Expr:
        return node("div", *args) if expr.op == "div" else self.build(expr.op, args, expr.value)


def _entry(matrix: Expr, row: int, column: int) -> Expr:
    return matrix.args[row].args[column] if matrix.op == "list" else node("entry", matrix, row, column)


def _written_entry(matrix: Expr, row: Expr, column: Expr) -> Expr:
    def choose(index: Expr, options: list[Expr]) -> Expr:
        chosen = UNDEFINED
        for place, option in enumerate(options):
            chosen = node("where", equals(index, place), option, chosen)
        return chosen

    return choose(row, [choose(column, list(line.args)) for line in matrix.args])


def _without_abs(expr: Expr) -> Expr:
    return times(*(factor.args[0] if factor.op == "abs" else factor for factor in factors(expr)))


def _up_to_sign(expr: Expr) -> Expr:
    """Something of the same size that is no dearer."""
    return node("sin", _without_abs(expr.args[0])) if expr.op == "sin" else _without_abs(expr)

"""The derivative of a simplified tree in a parameter, or in one entry of an array parameter.

Unlike `algebra.derivative` it serves the whole language, and keeps a value where a root's argument is stuck at zero.
"""

from __future__ import annotations

from fractions import Fraction

from kernelalgebra.language.functions import FUNCTIONS, log, where
from kernelalgebra.language.tree import CONNECTIVES, ONE, ZERO, Expr, Operand, equals, node
from kernelalgebra.numeric.products import plus, times
from kernelalgebra.numeric.simplify import JUMPS, Simplifier

# No library differentiates a Bessel function in its order. This central difference is good to about 1e-11.
_ORDER_STEP = Fraction(1, 256)
_ORDER_WEIGHTS = {1: Fraction(3, 4), 2: Fraction(-3, 20), 3: Fraction(1, 60)}


def _scaled(slope: Expr, *operands: Operand) -> Expr:
    return ZERO if slope is ZERO else times(*operands, slope)


def _choice(test: Expr, chosen: Expr, otherwise: Expr) -> Expr:
    return chosen if chosen is otherwise else where(test, chosen, otherwise)


def _digamma(*terms: Operand) -> Expr:
    return node("digamma", plus(*terms))


class Slopes:
    """`index` picks the entry of an array, whose reductions the simplifier must have written out."""

    def __init__(self, simplify: Simplifier, symbol: str, index: tuple[int, ...]) -> None:
        self.simplify, self.symbol, self.index = simplify, symbol, index
        self._done: dict[Expr, Expr] = {}

    def __call__(self, expr: Expr) -> Expr:
        if self.symbol not in expr.names:
            return ZERO
        if expr not in self._done:
            self._done[expr] = self._work_out(expr)
        return self._done[expr]

    def _work_out(self, expr: Expr) -> Expr:
        op, args = expr.op, expr.args
        match op:
            case "name":
                return ONE
            case "index":
                return ONE if (expr.value,) == self.index else ZERO
            case "entry":
                return self._entry(expr)
        slopes = [] if op in JUMPS or op in CONNECTIVES else [self(arg) for arg in args]
        if all(slope is ZERO for slope in slopes):
            return ZERO
        match op:
            case "add":
                return plus(*slopes)
            case "mul":
                return plus(*(_scaled(slope, *args[:i], *args[i + 1 :]) for i, slope in enumerate(slopes)))
            case "pow":
                return self._power(expr, *slopes)
            case "sum" | "prod" | "norm":
                return self._reduction(expr, slopes[0])
            case "list":
                return node(op, *slopes)
            case "matmul":
                return node(
                    "list", *(self(self.simplify.coordinate(expr, i)) for i in range(self.simplify.width(expr)))
                )
            case "where":
                return _choice(args[0], *slopes[1:])
            case "limit":
                return node(op, args[0], *slopes[1:])
            case "min" | "max":
                return _choice(node("<" if op == "min" else ">", *args), *slopes)
            case "asin" | "acos":
                return _choice(slopes[0], times(self._partial(expr, 0), slopes[0]), ZERO)
        return plus(*(times(self._partial(expr, i), slope) for i, slope in enumerate(slopes) if slope is not ZERO))

    def _entry(self, expr: Expr) -> Expr:
        matrix, *indices = expr.args
        if self.symbol not in matrix.names:
            return ZERO
        if matrix.op == "sqrtm":
            return node("root_slope", expr, value=self.index)
        tests = list(zip(indices, self.index, strict=True))
        if any(given.op == "number" and given.value != wanted for given, wanted in tests):
            return ZERO
        return times(*(equals(given, wanted) for given, wanted in tests if given.op != "number"))

    def _power(self, expr: Expr, of_base: Expr, of_exponent: Expr) -> Expr:
        base, exponent = expr.args
        power = self.simplify.power
        if self.simplify.signs.positive(base):
            return plus(_scaled(of_base, expr, exponent, power(base, -1)), _scaled(of_exponent, expr, log(base)))
        first = _scaled(of_base, exponent, power(base, plus(exponent, -1)))
        if exponent.op != "number" or 0 <= exponent.value < 1:
            first = _choice(of_base, first, ZERO)
        return plus(first, _choice(base, _scaled(of_exponent, expr, log(base)), ZERO))

    def _reduction(self, expr: Expr, slope: Expr) -> Expr:
        vector = expr.args[0]
        simplify = self.simplify

        def total(terms: Expr) -> Expr:
            return simplify.reduce("sum", terms, simplify.width(vector))

        if expr.op == "sum":
            return total(slope)
        if expr.op == "norm":
            largest = equals(simplify.size(vector), expr)
            return times(total(times(largest, node("sign", vector), slope)), simplify.power(total(largest), -1))
        # A factor may be zero: with one such, only its own slope counts, and with more, none does.
        zero, nonzero = equals(vector, 0), where(vector, vector, ONE)
        ratios = total(times(slope, simplify.power(nonzero, -1), equals(total(zero), zero)))
        return times(simplify.reduce("prod", nonzero, simplify.width(vector)), ratios)

    def _partial(self, expr: Expr, place: int) -> Expr:
        """The derivative of a function in one of its arguments."""
        op, args = expr.op, expr.args
        match op:
            case "abs":
                return node("sign", args[0])
            case "gamma":
                return times(expr, _digamma(args[0]))
            case "beta":
                return self.simplify(expr * (_digamma(args[place]) - _digamma(*args)))
            case "binomial":
                part = times(expr, _digamma(args[place], 1) - _digamma(args[0], times(-1, args[1]), 1))
                return self.simplify(-part if place else part)
        rule = FUNCTIONS[op].derivative
        if rule and place == len(args) - 1:
            return self.simplify(rule(*args))
        steps = [(sign * k * _ORDER_STEP, sign * weight) for k, weight in _ORDER_WEIGHTS.items() for sign in (1, -1)]
        return plus(*(times(weight / _ORDER_STEP, node(op, plus(args[0], step), args[1])) for step, weight in steps))

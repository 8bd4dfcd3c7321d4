"""Arithmetic on quantities that depend on t as t falls to 0: the behaviour of a formula along a path."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from itertools import accumulate
from typing import Any

from flint import fmpq

from kernelalgebra.algebra.balls import Evaluation
from kernelalgebra.algebra.budget import checkpoint
from kernelalgebra.algebra.derivative import derivative
from kernelalgebra.algebra.scalars import NO, SIGNS, YES, Arithmetic, Gap, Real, Scalar, tree_of
from kernelalgebra.language.functions import FUNCTIONS
from kernelalgebra.language.tree import CONNECTIVES, Expr, X, node

TERMS = 4
HALF = fmpq(1, 2)
# A logarithm grows more slowly than any power.
_SLOWLY = fmpq(1, 1000)
# Wherever these are defined, they move by at most a multiple of the square root of the step.
_HALF_HOELDER = ("asin", "acos", "gamma", "factorial")


@dataclass(frozen=True)
class Germ:
    """The sum of coefficient * t^power over `terms`, by rising power, plus O(t^error) unless that is None."""

    terms: tuple[tuple[fmpq, Real], ...]
    error: fmpq | None = None

    @property
    def order(self) -> fmpq | None:
        """The germ is O(t^order). None for zero."""
        return self.terms[0][0] if self.terms else self.error


class _Unresolved(Exception):
    """The terms at hand do not determine the result."""


def _known(value: Any) -> Any:
    if isinstance(value, Gap):
        raise _Unresolved
    return value


@lru_cache(maxsize=64)
def _taylor_trees(function: Expr) -> list[Expr]:
    """The Taylor coefficients after the first, as functions of x."""
    return list(accumulate(range(1, TERMS + 1), lambda tree, k: derivative(tree) / k, initial=function))[1:]


def _lift(value: Germ | Real) -> Germ:
    return value if isinstance(value, Germ) else Germ(() if value == NO else ((NO, value),))


@dataclass(frozen=True)
class GermArithmetic:
    """In a kernel, comparisons and the other steps keep their values at the end of the path: they are `frozen`.

    A root or an arc sine at the edge of its domain is then presumed real, since the kernel is invalid if it is not.

    Otherwise a comparison says what holds for all small t > 0, which is how a path is shown to lie in a domain.
    Nothing is presumed then, since a point at which a condition is not real does not meet it.
    """

    numbers: Arithmetic
    frozen: bool

    def line(self, start: Real, direction: Real) -> Germ:
        return self._germ([(NO, start), (YES, direction)], [])

    def limit(self, value: Germ | Scalar) -> Scalar:
        if isinstance(value, Gap):
            return Gap.UNRESOLVED
        germ = _lift(value)
        if germ.order is None or germ.order > 0:
            return NO
        if not germ.terms:
            return Gap.UNRESOLVED
        power, coefficient = germ.terms[0]
        if power == 0:
            return coefficient
        return Gap.POLE if self.numbers.truth(coefficient) is True else Gap.UNRESOLVED

    def leaf(self, term: Expr) -> Scalar:
        return self.numbers.leaf(term)

    def truth(self, value: Germ | Scalar) -> bool | Gap:
        return self.numbers.truth(self.calculate("!=", (value, NO)))

    def calculate(self, op: str, args: Sequence[Any]) -> Germ | Scalar:
        try:
            if Germ not in map(type, args):
                return self._number(op, *args)
            return self._calculate(op, [_lift(_known(arg)) for arg in args])
        except _Unresolved:
            return Gap.UNRESOLVED

    def _number(self, op: str, *args: Scalar) -> Real:
        found: Real = _known(self.numbers.calculate(op, args))
        return found

    def _calculate(self, op: str, args: list[Germ]) -> Germ | Real:
        first, last = args[0], args[-1]
        match op:
            case "add":
                return self._sum(*args)
            case "mul":
                return reduce(self._product, args)
            case "neg":
                return self._scaled(first, -YES)
            case "div":
                return self._product(first, self._power(last, -YES))
            case "sqrt":
                return self._power(first, HALF)
            case "pow" if (exponent := self._constant(last)) is not None:
                return self._power(first, exponent)
            case "pow":
                return self._smooth("exp", [self._product(last, self._smooth("log", [first]))])
            case "abs":
                return self._size(first)
            case "min" | "max":
                distance = self._size(self._sum(first, self._scaled(last, -YES)))
                return self._scaled(self._sum(first, last, self._scaled(distance, YES if op == "max" else -YES)), HALF)
        if op in FUNCTIONS and FUNCTIONS[op].continuous:
            return self._smooth(op, args)
        if self.frozen:
            return self._number(op, *(_known(self.limit(arg)) for arg in args))
        if op in SIGNS:
            return self._number(op, fmpq(self._sign(self._sum(first, self._scaled(last, -YES)))), NO)
        if op in CONNECTIVES:
            return self._number(op, *(fmpq(self._sign(arg)) for arg in args))
        return self._number(op, *map(self._fixed, args))

    def _germ(self, terms: Iterable[tuple[fmpq, Real]], errors: Iterable[fmpq | None]) -> Germ:
        checkpoint()
        error = min((bound for bound in errors if bound is not None), default=None)
        merged: dict[fmpq, Real] = {}
        for power, coefficient in terms:
            if error is None or power < error:
                merged[power] = self._number("add", merged[power], coefficient) if power in merged else coefficient
        kept = [(power, merged[power]) for power in sorted(merged) if self.numbers.sign(merged[power]) != 0]
        return Germ(tuple(kept[:TERMS]), kept[TERMS][0] if len(kept) > TERMS else error)

    def _sum(self, *germs: Germ) -> Germ:
        return self._germ((term for germ in germs for term in germ.terms), (germ.error for germ in germs))

    def _product(self, left: Germ, right: Germ) -> Germ:
        terms = ((p + q, self._number("mul", a, b)) for p, a in left.terms for q, b in right.terms)
        pairs = ((left.error, right.order), (right.error, left.order))
        return self._germ(terms, (error + order for error, order in pairs if error is not None and order is not None))

    def _scaled(self, germ: Germ, factor: Real, power: fmpq = NO) -> Germ:
        return self._product(germ, self._germ([(power, factor)], []))

    def _sign(self, germ: Germ) -> int:
        if not germ.terms and germ.error is not None:
            raise _Unresolved
        return int(_known(self.numbers.sign(germ.terms[0][1]))) if germ.terms else 0

    def _size(self, germ: Germ) -> Germ:
        return self._scaled(germ, fmpq(self._sign(germ))) if germ.terms else germ

    def _constant(self, germ: Germ) -> Real | None:
        if germ.error is not None or any(power != 0 for power, _ in germ.terms):
            return None
        return germ.terms[0][1] if germ.terms else NO

    def _fixed(self, germ: Germ) -> Real:
        if (value := self._constant(germ)) is None:
            raise _Unresolved
        return value

    def _series(self, coefficients: Sequence[Real], step: Germ) -> Germ:
        """Taylor's polynomial with its remainder, for a step that tends to 0."""
        total = Germ((), NO)
        for coefficient in reversed(coefficients):
            total = self._sum(_lift(coefficient), self._product(total, step))
        return total

    def _power(self, base: Germ, exponent: Real) -> Germ:
        if exponent == NO:
            return _lift(YES)
        if not base.terms and isinstance(exponent, fmpq) and exponent > 0:
            if not (self.frozen or base.error is None or exponent.q == 1):
                raise _Unresolved
            return Germ((), None if base.error is None else base.error * exponent)
        if self._sign(base) == 0:
            raise _Unresolved
        power, leading = base.terms[0]
        if power != 0 and not isinstance(exponent, fmpq):
            raise _Unresolved
        step = self._scaled(Germ(base.terms[1:], base.error), self._number("div", YES, leading), -power)
        binomials: list[Real] = [YES]
        for k in range(1, TERMS):
            binomials.append(self._number("mul", binomials[-1], self._number("add", exponent, fmpq(1 - k)), fmpq(1, k)))
        shift = power * exponent if isinstance(exponent, fmpq) else NO
        return self._scaled(self._series(binomials, step), self._number("pow", leading, exponent), shift)

    def _at_zero(self, op: str, orders: list[Real], step: Germ) -> Germ:
        """The logarithm and the Bessel functions of an argument that tends to 0."""
        if op == "log" and self._sign(step) > 0:
            return Germ((), -_SLOWLY)
        order = orders[0] if orders else None
        if not isinstance(order, fmpq) or not (order > 0 if op == "besselk" else order > -1):
            raise _Unresolved
        half = self._scaled(step, HALF)
        if op == "besselk" and self._sign(step) > 0:
            leading = self._scaled(self._power(half, -order), self._number("mul", HALF, self._number("gamma", order)))
            return self._product(leading, Germ(((NO, YES),), step.terms[0][0] * min(order, YES)))
        if op == "besselk":
            raise _Unresolved
        square = self._scaled(self._product(half, half), -YES if op == "besselj" else YES)
        divisors = [[self._number("gamma", k + shift) for shift in (YES, order + 1)] for k in range(TERMS)]
        coefficients = [self._number("div", YES, self._number("mul", *pair)) for pair in divisors]
        return self._product(self._power(half, order), self._series(coefficients, square))

    def _smooth(self, op: str, args: list[Germ]) -> Germ:
        """A function from the table, of which only the last argument moves."""
        others, centre = [self._fixed(arg) for arg in args[:-1]], _known(self.limit(args[-1]))
        step = Germ(tuple(term for term in args[-1].terms if term[0] > 0), args[-1].error)
        if centre == NO and step.order is not None and (op == "log" or op.startswith("bessel")):
            return self._at_zero(op, others, step)
        value = self._number(op, *others, centre)
        if step.order is None:
            return _lift(value)
        trees = _taylor_trees(node(op, *map(tree_of, others), X)) if FUNCTIONS[op].derivative else []
        slopes: list[Scalar] = [value, *map(Evaluation(self.numbers, {X: centre}), trees)]
        if len(slopes) > 1 and Gap not in map(type, slopes):  # The last one only bounds the remainder.
            return self._series(list(map(_known, slopes[:-1])), step)
        if op not in _HALF_HOELDER or not self.frozen:
            raise _Unresolved
        return self._germ([(NO, value)], [step.order / 2])

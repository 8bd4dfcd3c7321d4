"""The exponential series, as students write it out: as an infinite sum, or as a feature for each n."""

from __future__ import annotations

import re
from fractions import Fraction
from typing import NamedTuple

from kernelalgebra.grading.faults import Fault
from kernelalgebra.language.functions import exp, sqrt
from kernelalgebra.language.tree import ONE, Expr, mul, name, number

INFINITE_SUM = re.compile(
    r"(?:\\?sum|[Σ∑])(?:\\limits)?_[{(]\s*(?P<index>[a-z])\s*"
    r"(?:=\s*0\s*[})]\^[{(]?\+?(?:\\?inf(?:ty|inity)?|∞|oo)[})]?|(?:>=|≥|\\geq?)\s*0\s*[})])"
)
_UNKNOWN = "the only infinite sums that can be checked are exponential series, the sum of c*t^n/n! from n = 0"


class Term(NamedTuple):
    """first * ratio^n * factorial(n)^order"""

    first: Expr = ONE
    ratio: Expr = ONE
    order: Fraction = Fraction(0)

    def raised(self, power: Fraction) -> Term:
        first, ratio = (_power(part, power) for part in self[:2])
        return Term(first, ratio, self.order * power)


def summed(term: Expr, index: str) -> Expr:
    first, ratio = _parts(term, index, Fraction(-1))
    return exp(ratio) if first is ONE else first * exp(ratio)


def weight_and_base(feature: Expr, index: str) -> tuple[Expr, Expr]:
    """The f and g of the features f*g^n/sqrt(n!), whose inner product is f(x)*exp(g(x)*g(y))*f(y)."""
    return _parts(feature, index, Fraction(-1, 2))


def _parts(expr: Expr, index: str, order: Fraction) -> tuple[Expr, Expr]:
    term = _term(expr, name(index))
    if term.order != order:
        raise Fault(_UNKNOWN, "undecided")
    return term.first, term.ratio


def _power(base: Expr, power: Fraction) -> Expr:
    if base is ONE or power == 1:
        return base
    return 1 / _power(base, -power) if power < 0 else sqrt(base) if 2 * power == 1 else base ** number(power)


def _product(*terms: Term) -> Term:
    first, ratio = (mul(*(term[place] for term in terms if term[place] is not ONE)) for place in (0, 1))
    return Term(first, ratio, sum((term.order for term in terms), Fraction(0)))


def _term(expr: Expr, n: Expr) -> Term:
    """A root is taken factor by factor, which is right wherever the checker then finds each root defined."""
    if n.value not in expr.names:
        return Term(expr)
    match expr.op, expr.args:
        case "factorial", (argument,) if argument is n:
            return Term(order=Fraction(1))
        case "mul", factors:
            return _product(*(_term(factor, n) for factor in factors))
        case "div", (above, below):
            return _product(_term(above, n), _term(below, n).raised(Fraction(-1)))
        case "sqrt", (inside,):
            return _term(inside, n).raised(Fraction(1, 2))
        case "pow", (base, power) if power.op == "number":
            return _term(base, n).raised(Fraction(power.value))
        case "pow", (base, power) if n.value not in base.names:
            return Term(ratio=_power(base, _slope(power, n)))
    raise Fault(_UNKNOWN, "undecided")


def _slope(expr: Expr, n: Expr) -> Fraction:
    """Of n, -n, 2*n or n/2."""
    match expr.op, expr.args:
        case _ if expr is n:
            return Fraction(1)
        case "neg", (inside,):
            return -_slope(inside, n)
        case "mul", (size, inside) if size.op == "number":
            return Fraction(size.value) * _slope(inside, n)
        case "div", (inside, size) if size.op == "number" and size.value:
            return _slope(inside, n) / Fraction(size.value)
    raise Fault(_UNKNOWN, "undecided")

"""The exact number that a float stands for."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction

from kernelalgebra.errors import FormulaError
from kernelalgebra.language.functions import sqrt
from kernelalgebra.language.tree import ONE, PI, E, Expr, number

_ROUNDINGS = 4
_TYPED_DIGITS = 12
# Each family as: the rational that would give a value, that rational's value, its formula, and the largest
# numerator times denominator that is unlikely to match by chance.
_FAMILIES: tuple[tuple[Callable[[float], float], Callable[[float], float], Callable[[Expr], Expr], float], ...] = (
    (lambda v: v, lambda q: q, lambda q: q, 1e11),
    (lambda v: v / math.pi, lambda q: q * math.pi, lambda q: PI if q is ONE else q * PI, 1e9),
    (lambda v: v * math.pi, lambda q: q / math.pi, lambda q: q / PI, 1e9),
    (lambda v: v * v, math.sqrt, sqrt, 1e9),
    (lambda v: v / math.pi**2, lambda q: q * math.pi**2, lambda q: q * PI**2, 1e9),
    (lambda v: v * v / math.pi, lambda q: math.sqrt(q * math.pi), lambda q: sqrt(q * PI), 1e6),
    (lambda v: v * v * math.pi, lambda q: math.sqrt(q / math.pi), lambda q: sqrt(q / PI), 1e6),
    (lambda v: v / math.e, lambda q: q * math.e, lambda _: E, 1),
)


def exact(value: float) -> Expr:
    """0.1 is 1/10, and a float within four roundings of 5/3, sqrt(5) or 2*pi is that number.

    Rounded constants would turn a Matérn kernel into a neighbour that may not be valid. A float next to a whole
    number stays as it is, since whole numbers are where validity tends to end.
    """
    if isinstance(value, int):
        return number(int(value))
    value = float(value)
    if not math.isfinite(value):
        raise FormulaError(f"{value} is not a finite number")
    if value < 0:
        return -exact(-value)
    slack = _ROUNDINGS * math.ulp(value)
    if float(f"{value:.{_TYPED_DIGITS}g}") != value and 1e-9 < value < 1e9 and abs(value - round(value)) > slack:
        for rational_of, value_of, formula_of, height in _FAMILIES:
            rational = Fraction(rational_of(value)).limit_denominator(10**6)
            if rational.numerator * rational.denominator <= height and abs(value_of(float(rational)) - value) <= slack:
                return formula_of(number(rational))
    return number(Fraction(repr(value)))

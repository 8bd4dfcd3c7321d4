"""Intervals with rational ends that may be open, and that may exclude zero."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

from flint import arb, fmpq

from kernelalgebra.algebra.forms import MAX_BITS, Rational
from kernelalgebra.algebra.precision import precision

# The only floats are the two infinities.
End = int | Fraction | float
_BITS = 100
_HUGE = 2**400


class Interval(NamedTuple):
    low: End = -math.inf
    high: End = math.inf
    low_open: bool = True
    high_open: bool = True
    skips_zero: bool = False

    @property
    def positive(self) -> bool:
        return self.low >= 0 and self.nonzero

    @property
    def negative(self) -> bool:
        return self.high <= 0 and self.nonzero

    @property
    def nonzero(self) -> bool:
        above = self.low > 0 or (self.low == 0 and self.low_open)
        return self.skips_zero or above or self.high < 0 or (self.high == 0 and self.high_open)

    def meets(self, relation: str) -> bool:
        """Whether every value stands in that relation to zero."""
        if relation == "==":
            return self.low == self.high == 0
        return self.positive if relation == ">" else self.low >= 0 if relation == ">=" else self.nonzero

    def __and__(self, other: Interval) -> Interval:
        low, low_open = max((self.low, self.low_open), (other.low, other.low_open))
        high, high_closed = min((self.high, not self.high_open), (other.high, not other.high_open))
        return Interval(low, high, low_open, not high_closed, self.skips_zero or other.skips_zero)

    def hull(self, other: Interval) -> Interval:
        low, low_open = min((self.low, self.low_open), (other.low, other.low_open))
        high, high_closed = max((self.high, not self.high_open), (other.high, not other.high_open))
        return Interval(low, high, low_open, not high_closed, self.nonzero and other.nonzero)

    def larger(self, other: Interval) -> Interval:
        """Of the larger of two values."""
        return (
            self.hull(other)
            & Interval(self.low, low_open=self._ends()[0][1])
            & Interval(other.low, low_open=other._ends()[0][1])
        )

    def __neg__(self) -> Interval:
        return Interval(-self.high, -self.low, self.high_open, self.low_open, self.skips_zero)

    def plus(self, other: Interval) -> Interval:
        (a, a_open), (b, b_open) = self._ends()
        (c, c_open), (d, d_open) = other._ends()
        low = -math.inf if isinstance(a, float) or isinstance(c, float) else a + c
        high = math.inf if isinstance(b, float) or isinstance(d, float) else b + d
        return Interval(low, high, a_open or c_open, b_open or d_open)._shortened()

    def _ends(self) -> tuple[tuple[End, bool], tuple[End, bool]]:
        gap = self.skips_zero
        return (self.low, self.low_open or (gap and not self.low)), (
            self.high,
            self.high_open or (gap and not self.high),
        )

    def times(self, other: Interval) -> Interval:
        corners = [_corner(a, b) for a in self._ends() for b in other._ends()]
        low, low_open = min(corners)
        high, high_closed = max((value, not is_open) for value, is_open in corners)
        return Interval(low, high, low_open, not high_closed, self.nonzero and other.nonzero)._shortened()

    def _shortened(self) -> Interval:
        """Rounded outwards if its ends have grown too long to compute with."""
        if _bits(self.low) <= MAX_BITS >= _bits(self.high):
            return self
        return self.image(lambda t: t)._replace(skips_zero=self.nonzero)

    def __abs__(self) -> Interval:
        folded = self.hull(-self) & AT_LEAST_ZERO
        return self if self.low >= 0 else -self if self.high <= 0 else folded

    def power(self, exponent: Rational) -> Interval:
        """Of the values at which the power is defined."""
        if exponent == 1:
            return self
        if exponent < 0:
            return self.power(-exponent)._reciprocal()
        if exponent == 0:
            return point(1)
        odd = exponent % 2 == 1
        base = self if odd else abs(self) if exponent.denominator == 1 else self & AT_LEAST_ZERO
        if exponent.denominator == 1 and exponent <= 20 and max(map(_bits, base[:2])) < 400:
            return Interval(base.low ** int(exponent), base.high ** int(exponent), *base[2:])
        order = fmpq(exponent.numerator, exponent.denominator)
        image = base.image(lambda t: t**order)._replace(skips_zero=base.nonzero)
        return image & AT_LEAST_ZERO if base.low >= 0 else image

    def _reciprocal(self) -> Interval:
        if self.low < 0 < self.high or self.low == self.high == 0:
            return Interval(skips_zero=True)
        if self.low < 0:
            return -(-self)._reciprocal()
        low = 0 if isinstance(self.high, float) or self.high <= 0 else 1 / Fraction(self.high)
        high = 1 / Fraction(self.low) if self.low else math.inf
        return Interval(low, high, self.high_open, self.low_open or not self.low, True)

    def image(self, function: Callable[[Any], Any], slope: int = 1) -> Interval:
        """Under a strictly monotone function on balls."""
        (start, start_open), (stop, stop_open) = self._ends()[::slope]
        low, high = _enclosure(function, start), _enclosure(function, stop)
        return Interval(low.low, high.high, start_open or low.low_open, stop_open or high.high_open)

    def whole(self) -> Interval:
        """The whole numbers in it."""
        (low, low_open), (high, high_open) = self._ends()
        if not isinstance(low, float):
            low, low_open = math.floor(low) + 1 if low_open else math.ceil(low), False
        if not isinstance(high, float):
            high, high_open = math.ceil(high) - 1 if high_open else math.floor(high), False
        return Interval(low, high, low_open, high_open, self.skips_zero)


def point(value: Rational) -> Interval:
    return Interval(value, value, False, False)


def _bits(end: End) -> int:
    return 0 if isinstance(end, float) else max(end.numerator.bit_length(), end.denominator.bit_length())


def _corner(left: tuple[End, bool], right: tuple[End, bool]) -> tuple[End, bool]:
    (a, a_open), (b, b_open) = left, right
    if not a or not b:
        return 0, not ((not a and not a_open) or (not b and not b_open))
    if isinstance(a, float) or isinstance(b, float):
        return math.inf if (a > 0) == (b > 0) else -math.inf, True
    return a * b, a_open or b_open


def _enclosure(function: Callable[[Any], Any], end: End) -> Interval:
    return EVERYTHING if isinstance(end, float) else evaluated(function, point(end))


def evaluated(function: Callable[..., Any], *arguments: Interval) -> Interval:
    """Encloses a function on balls over bounded intervals."""
    if any(isinstance(end, float) for argument in arguments for end in argument[:2]):
        return EVERYTHING
    with precision(_BITS):
        ends = [[arb(fmpq(*end.as_integer_ratio())) for end in argument[:2]] for argument in arguments]
        value = function(*(low.union(high) for low, high in ends))
        if not value.is_finite():
            return EVERYTHING
        if not abs(value) < _HUGE:
            return Interval(1) if value > 1 else Interval(high=-1) if value < -1 else EVERYTHING
        if not value.is_zero() and abs(value) * _HUGE < 1:
            return Interval(0 if value > 0 else -Fraction(1, _HUGE), 0 if value < 0 else Fraction(1, _HUGE))
        low, high = (Fraction(int(q.p), int(q.q)) for q in (value.lower().fmpq(), value.upper().fmpq()))
        return Interval(low, high, False, False)


EVERYTHING = Interval()
AT_LEAST_ZERO = Interval(0, math.inf, False)
# The values that stand in each relation to zero.
RELATED = {">": Interval(0), ">=": AT_LEAST_ZERO, "==": point(0), "!=": Interval(skips_zero=True)}

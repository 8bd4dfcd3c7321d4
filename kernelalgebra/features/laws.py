"""The measures that a `Mixture` integrates against: how each is stated, and how to draw from it."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from kernelalgebra.numeric.arrays import Array

# Draws stay within exp(±this), so that their powers stay finite.
_LOG_RANGE = 150
# A product of more random factors than this is cut short.
MAX_FACTORS = 2_000
_EDGE = 2.0**-53


class Source:
    """Random numbers for `count` columns. If `spread`, the columns are stratified and so not independent."""

    def __init__(self, generator: np.random.Generator, count: int, spread: bool) -> None:
        self.generator, self.count, self.spread = generator, count, spread

    def uniform(self) -> Array:
        jitter = self.generator.random(self.count)
        values = (self.generator.permutation(self.count) + jitter) / self.count if self.spread else jitter
        return inside_unit(values)

    def signs(self, *shape: int) -> Array:
        return self.generator.integers(2, size=(*shape, self.count)) * 2.0 - 1

    def gamma(self, shape: Array | float) -> Array:
        from scipy.special import gammaincinv

        values: Array = np.where(shape > 0, gammaincinv(shape, self.uniform()), 0)
        return values


def inside_unit(values: Array) -> Array:
    return values.clip(_EDGE, 1 - _EDGE)


# The values, and for each the density of the measure over that of the draws.
Drawn = tuple[Array, Array | float]


class Law(NamedTuple):
    statement: str  # with {} for each parameter that it shows
    draw: Callable[..., Drawn]
    # Of a measure on 1, 2, ..., given the number and the parameters.
    mass: Callable[..., float] | None = None


def _exp(logarithm: Array) -> Array:
    values: Array = np.exp(logarithm.clip(-_LOG_RANGE, _LOG_RANGE))
    return values


def _uniform(source: Source, low: Array, high: Array) -> Drawn:
    return low + (high - low) * source.uniform(), 1.0


def _interval(source: Source, low: Array, high: Array) -> Drawn:
    return _uniform(source, low, high)[0], high - low


def _half_line(source: Source, tail: Array) -> Drawn:
    """log(t) is logistic, and falls off like exp(-tail*|log(t)|)."""
    u, tail = source.uniform(), np.maximum(tail, 0.01)
    logarithm = np.log(u / (1 - u)) / tail
    values = _exp(logarithm)
    return values, (abs(logarithm) < _LOG_RANGE) * values / (tail * u * (1 - u))


def _power(source: Source, a: Array) -> Drawn:
    """The density is t^(a - 1)/gamma(a). The draws are beta prime, which is alike at 0 and has a heavy tail."""
    from scipy.special import gammaln

    values = source.gamma(a) / source.gamma(0.5)
    return values, np.exp((a + 0.5) * np.log1p(values) + gammaln(0.5) - gammaln(a + 0.5))


def _stable(source: Source, a: Array) -> Drawn:
    """Kanter's formula, for the law whose Laplace transform is exp(-s^a)."""
    angle, exponential = np.pi * source.uniform(), -np.log(source.uniform())
    rest = (1 - a) * np.log(np.sin((1 - a) * angle) / exponential)
    logarithm = np.log(np.sin(a * angle)) + (rest - np.log(np.sin(angle))) / a
    return np.where((a > 0) & (a < 1), _exp(logarithm), 1), 1.0


def _poisson(source: Source, rate: Array) -> Drawn:
    return source.generator.poisson(np.minimum(rate, MAX_FACTORS), source.count).astype(float), 1.0


def _counting(mass: Callable[..., float]) -> tuple[Callable[..., Drawn], Callable[..., float]]:
    def draw(source: Source, *parameters: Array) -> Drawn:
        """The chance of j or more is 1/sqrt(j)."""
        j = np.floor(np.minimum(source.uniform() ** -2, 1e15))
        low, high = np.sqrt(j), np.sqrt(j + 1)
        return j, np.vectorize(mass, otypes=[float])(j.astype(int), *parameters) * low * high * (low + high)

    return draw, mass


def _primes_of(j: int) -> list[int]:
    from flint import fmpz

    return [int(prime) for prime, _ in fmpz(int(j)).factor()]


def _jordan(j: int, a: float) -> float:
    return float(j) ** a * math.prod(1 - float(prime) ** -a for prime in _primes_of(j))  # type: ignore[no-any-return]


def _mangoldt(j: int) -> float:
    primes = _primes_of(j)
    return math.log(primes[0]) if len(primes) == 1 else 0.0


LAWS = {
    "Uniform": Law("~ Uniform({}, {})", _uniform),
    "Gamma": Law("~ Gamma({})", lambda source, shape: (source.gamma(shape), 1.0)),
    "Stable": Law("~ PositiveStable({})", _stable),
    "Poisson": Law("~ Poisson({})", _poisson),
    "Interval": Law("in ({}, {})", _interval),
    "HalfLine": Law("in (0, inf)", _half_line),
    "Power": Law("in (0, inf), under the measure whose Laplace transform in z is 1/z to the power {}", _power),
    "Counting": Law("= 1, 2, ...", *_counting(lambda j: 1.0)),
    "Jordan": Law("= 1, 2, ..., weighted by Jordan's totient of order {}", *_counting(_jordan)),
    "Mangoldt": Law("= 1, 2, ..., weighted by von Mangoldt's function", *_counting(_mangoldt)),
}
# A measure known only by its Laplace transform. Its value is the rule that left it so.
UNKNOWN_LAW = "Laplace"

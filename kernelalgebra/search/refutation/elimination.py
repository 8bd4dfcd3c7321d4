"""Negative directions of small symmetric matrices, in floats or in Arb numbers of any precision."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from operator import mul
from typing import Any

from flint import arb

from kernelalgebra.algebra.budget import checkpoint

# A float, or an arb that stands for its midpoint.
Number = Any
Matrix = Sequence[Sequence[Number]]


def _plain(value: Number) -> Number:
    return value.mid() if isinstance(value, arb) else value


def balanced(matrix: Matrix) -> tuple[list[list[Number]], list[Number]]:
    """The lower triangle scaled to a unit diagonal where that is not zero, and the factor for each row."""
    fallback = max(abs(value) for row in matrix for value in row)
    sizes = [abs(row[i]) if abs(row[i]) > fallback * 1e-200 else fallback for i, row in enumerate(matrix)]
    factors = [_plain(size**-0.5) if size > 0 else size + 1 for size in sizes]
    return [[row[j] * factors[i] * factors[j] for j in range(i + 1)] for i, row in enumerate(matrix)], factors


def negative_direction(lower: Matrix, places: Sequence[int], margin: float) -> list[Number] | None:
    """Weights w for the first few of the rising `places` with w'Kw < -margin * w'w, by Cholesky's method."""
    factor: list[list[Number]] = []
    for i in places:
        checkpoint()
        row: list[Number] = []
        for j, earlier in zip(places, factor, strict=False):
            row.append(_plain((lower[i][j] - sum(map(mul, row, earlier))) / earlier[-1]))
        pivot = _plain(lower[i][i] + margin - sum(map(mul, row, row)))
        if not pivot > 0:
            weights = [pivot * 0 + 1]
            for j in reversed(range(len(factor))):
                column = [later[j] for later in (*factor[j + 1 :], row)]
                weights.insert(0, _plain(-sum(map(mul, column, weights)) / factor[j][j]))
            return weights
        factor.append([*row, _plain(pivot**0.5)])
    return None


def fewest_places(lower: Matrix, places: Sequence[int], margin: float) -> list[int]:
    """Drop places, the last first, for as long as a negative direction remains."""
    kept = list(places)
    for place in reversed(places):
        rest = [other for other in kept if other != place]
        if place in kept and (found := negative_direction(lower, rest, margin)):
            kept = rest[: len(found)]
    return kept


def clearest_direction(lower: Matrix, places: Sequence[int], margin: float) -> list[Number] | None:
    """Close to the eigenvector of the least eigenvalue, which best survives rounding."""
    best, low, high = negative_direction(lower, places, margin), margin, 4.0
    while best and high > 1.5 * low:
        middle = (low * high) ** 0.5
        if found := negative_direction(lower, places, middle):
            best, low = found, middle
        else:
            high = middle
    return best


def whole_weights(direction: Sequence[Number], works: Callable[[list[int]], bool]) -> list[int] | None:
    """The smallest whole numbers in about that direction that work."""
    largest = max(direction, key=abs)
    shares = [arb(weight / largest) for weight in direction]
    top = 1
    while top < 10**120:
        checkpoint()
        weights = [int((share * top + 0.5).mid().floor().unique_fmpz()) for share in shares]
        if works(weights):
            return [-weight for weight in weights] if next(filter(None, weights)) < 0 else weights
        top = top + 1 if top < 10 else top + 10 if top < 100 else 10 * top
    return None
